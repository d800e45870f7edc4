package dev.varve.flink;

import java.nio.file.Path;
import java.util.List;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.StateBackendTestBase;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own tests of a state backend. */
@ExtendWith(ParameterizedTestExtension.class)
public class BackendSuiteTest extends StateBackendTestBase<VarveStateBackend> {
  @TempDir static Path temp;

  @Parameter public boolean incremental;

  @Parameters(name = "incremental {0}")
  public static List<Boolean> modes() {
    return List.of(true, false);
  }

  @Override
  protected ConfigurableStateBackend getStateBackend() {
    return Backends.varve(incremental);
  }

  @Override
  protected CheckpointStorage getCheckpointStorage() {
    return incremental
        ? new FileSystemCheckpointStorage(temp.toUri())
        : new JobManagerCheckpointStorage();
  }

  @Override
  protected boolean isSerializerPresenceRequiredOnRestore() {
    return false;
  }

  @Override
  protected boolean supportsAsynchronousSnapshots() {
    return true;
  }

  @Override
  protected boolean isSafeToReuseKVState() {
    return true;
  }
}
