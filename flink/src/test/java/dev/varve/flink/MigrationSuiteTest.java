package dev.varve.flink;

import java.util.List;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.StateBackendMigrationTestBase;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;

/** Flink's own tests of upgrading serializers. */
@ExtendWith(ParameterizedTestExtension.class)
public class MigrationSuiteTest extends StateBackendMigrationTestBase<VarveStateBackend> {
  @Parameter public boolean incremental;

  @Parameters(name = "incremental {0}")
  public static List<Boolean> modes() {
    return List.of(true, false);
  }

  @Override
  protected VarveStateBackend getStateBackend() {
    return Backends.varve(incremental);
  }

  @Override
  protected CheckpointStorage getCheckpointStorage() {
    return new FileSystemCheckpointStorage(tempFolder.toUri());
  }
}
