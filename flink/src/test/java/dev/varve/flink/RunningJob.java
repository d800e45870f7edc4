package dev.varve.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** A {@link Job} on a cluster of its own in this JVM. Its checkpoints outlast it. */
final class RunningJob implements AutoCloseable {
  static final String VARVE = "dev.varve.flink.VarveStateBackendFactory";
  static final String ROCKSDB = "rocksdb";

  private static final Duration PATIENCE = Duration.ofMinutes(10);

  final Path control;
  private final MiniCluster cluster;
  private final JobID id;

  static Configuration config(String backend, Path directory) {
    return new Configuration()
        .set(StateBackendOptions.STATE_BACKEND, backend)
        .set(CoreOptions.DEFAULT_PARALLELISM, 1)
        .set(CoreOptions.TMP_DIRS, directory.toString())
        .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(5))
        .set(
            CheckpointingOptions.CHECKPOINTS_DIRECTORY,
            directory.resolve("checkpoints").toUri().toString())
        .set(
            CheckpointingOptions.SAVEPOINT_DIRECTORY,
            directory.resolve("savepoints").toUri().toString())
        .set(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
        .set(JobManagerOptions.ADDRESS, "127.0.0.1")
        .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
        .set(TaskManagerOptions.HOST, "127.0.0.1")
        .set(TaskManagerOptions.BIND_HOST, "127.0.0.1")
        .set(RestOptions.ADDRESS, "127.0.0.1")
        .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
        .set(RestOptions.BIND_PORT, "0");
  }

  RunningJob(Job job, Configuration config, long holdAt) throws Exception {
    control = Files.createTempDirectory(Path.of(config.get(CoreOptions.TMP_DIRS)), "control");
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(config.get(CoreOptions.DEFAULT_PARALLELISM))
                .build());
    cluster.start();
    id = cluster.submitJob(job.graph(config, control, holdAt)).get().getJobID();
  }

  /** Waits for one of the job's files, and returns its text. */
  String await(String file) throws Exception {
    await(
        () -> {
          if (cluster.getJobStatus(id).get().isGloballyTerminalState()) {
            cluster.requestJobResult(id).get().toJobExecutionResult(getClass().getClassLoader());
          }
          return Files.exists(control.resolve(file));
        });
    return Files.readString(control.resolve(file));
  }

  static void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException();
      }
      Thread.sleep(100);
    }
  }

  /** Waits until the source is held and every task runs, so that a checkpoint can be taken. */
  RunningJob held() throws Exception {
    await(Job.HELD);
    await(
        () -> {
          await(Job.HELD);
          return tasks().allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
        });
    return this;
  }

  void signal(String file) throws IOException {
    Files.writeString(control.resolve(file), "");
  }

  /** The number of outputs and their checksum. */
  String result() throws Exception {
    signal(Job.GO);
    return await(Job.RESULT).lines().findFirst().orElseThrow();
  }

  String savepoint(SavepointFormatType format) throws Exception {
    return cluster.triggerSavepoint(id, null, false, format).get();
  }

  void checkpoint() throws Exception {
    cluster.triggerCheckpoint(id).get();
  }

  /** Takes a checkpoint, ends the job, and returns the checkpoint that is kept. */
  CompletedCheckpointStats checkpointAndCancel() throws Exception {
    checkpoint();
    cluster.cancelJob(id).get();
    cluster.requestJobResult(id).get();
    return checkpoints().getHistory().getLatestCompletedCheckpoint();
  }

  CheckpointStatsSnapshot checkpoints() throws Exception {
    return cluster.getArchivedExecutionGraph(id).get().getCheckpointStatsSnapshot();
  }

  Stream<? extends AccessExecutionVertex> tasks() throws Exception {
    return StreamSupport.stream(
        cluster.getArchivedExecutionGraph(id).get().getAllExecutionVertices().spliterator(), false);
  }

  @Override
  public void close() {
    cluster.closeAsync().join();
  }
}
