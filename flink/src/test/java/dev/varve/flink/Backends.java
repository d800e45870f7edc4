package dev.varve.flink;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.streaming.api.operators.StreamOperatorStateHandler;
import org.apache.flink.util.concurrent.FutureUtils;

final class Backends {
  private Backends() {}

  static Configuration settings(boolean incremental) {
    return new Configuration()
        .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, incremental)
        .set(VarveOptions.MEMORY, MemorySize.ofMebiBytes(16));
  }

  static <K> KeyedStateHandle savepoint(
      CheckpointableKeyedStateBackend<K> backend, CheckpointStreamFactory streams)
      throws Exception {
    var upload =
        StreamOperatorStateHandler.prepareCanonicalSavepoint(backend, new CloseableRegistry())
            .snapshot(0, 0, streams, CheckpointOptions.forCheckpointWithDefaultLocation());
    return FutureUtils.runIfNotDoneAndGet(upload).getJobManagerOwnedSnapshot();
  }

  /** The command for another JVM with the tests' classes. */
  static List<String> java(String heap, Class<?> main, Object... args) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                heap,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()),
            Stream.of(args))
        .map(String::valueOf)
        .toList();
  }

  static VarveStateBackend varve(boolean incremental) {
    return new VarveStateBackendFactory()
        .createFromConfig(settings(incremental), Backends.class.getClassLoader());
  }
}
