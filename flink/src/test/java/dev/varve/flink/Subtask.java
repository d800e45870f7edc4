package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStreamFactory;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.FutureUtils;

/**
 * One subtask's backend with no cluster round it. Its store and its checkpoints lie in a directory.
 */
final class Subtask implements AutoCloseable {
  static final int GROUPS = 16;

  final VarveKeyedStateBackend<Integer> backend;
  final Map<String, Gauge<?>> gauges = new HashMap<>();

  /** What the subtasks of one test have in common. */
  static final class TaskManager implements AutoCloseable {
    final MockEnvironment env = MockEnvironment.builder().build();
    final AtomicLong clock = new AtomicLong();
    TtlTimeProvider time = clock::get;
    final Configuration settings = Backends.settings(true);
    final Path local;
    final Path remote;

    TaskManager(Path directory) throws IOException {
      local = Files.createDirectories(directory.resolve("local"));
      remote = Files.createDirectories(directory.resolve("remote"));
      settings.set(VarveOptions.LOCAL_DIRECTORY, local.toString());
    }

    /** It puts even the smallest upload in a file. */
    CheckpointStreamFactory storage() {
      var directory = new org.apache.flink.core.fs.Path(remote.toUri());
      return new FsCheckpointStreamFactory(
          org.apache.flink.core.fs.FileSystem.getLocalFileSystem(), directory, directory, 0, 4096);
    }

    @Override
    public void close() throws IOException {
      IOUtils.closeQuietly(env);
      assertThat(local).isEmptyDirectory();
    }
  }

  Subtask(TaskManager host, KeyedStateHandle... restored) throws IOException {
    MetricGroup metrics =
        new UnregisteredMetricsGroup() {
          @Override
          public MetricGroup addGroup(String name) {
            return this;
          }

          @Override
          public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            gauges.put(name, gauge);
            return gauge;
          }
        };
    backend =
        (VarveKeyedStateBackend<Integer>)
            new VarveStateBackendFactory()
                .createFromConfig(host.settings, getClass().getClassLoader())
                .createKeyedStateBackend(
                    new KeyedStateBackendParametersImpl<>(
                        host.env,
                        new JobID(),
                        "test",
                        IntSerializer.INSTANCE,
                        GROUPS,
                        new KeyGroupRange(0, GROUPS - 1),
                        host.env.getTaskKvStateRegistry(),
                        host.time,
                        metrics,
                        List.of(restored),
                        new CloseableRegistry()));
  }

  <S extends State> S state(int key, StateDescriptor<S, ?> descriptor) throws Exception {
    backend.setCurrentKey(key);
    return backend.getPartitionedState(
        VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
  }

  RunnableFuture<SnapshotResult<KeyedStateHandle>> begin(long id, CheckpointStreamFactory storage)
      throws Exception {
    return backend.snapshot(id, 0, storage, CheckpointOptions.forCheckpointWithDefaultLocation());
  }

  IncrementalRemoteKeyedStateHandle checkpoint(long id, CheckpointStreamFactory storage)
      throws Exception {
    return (IncrementalRemoteKeyedStateHandle)
        FutureUtils.runIfNotDoneAndGet(begin(id, storage)).getJobManagerOwnedSnapshot();
  }

  @Override
  public void close() {
    backend.dispose();
  }
}
