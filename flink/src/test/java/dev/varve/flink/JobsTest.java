package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.changelog.fs.FsStateChangelogOptions;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Windows, joins and timers give the output that they give on RocksDB, whatever befalls the job.
 */
@Tag("full")
class JobsTest {
  static final Job JOB = new Job(Job.Kind.ALL, 4_000, 80, 5_000, 50_000);

  private static String expected;

  @TempDir Path temp;

  @BeforeAll
  static void runOnRocksDb(@TempDir Path directory) throws Exception {
    try (RunningJob job =
        new RunningJob(JOB, RunningJob.config(RunningJob.ROCKSDB, directory), JOB.end())) {
      expected = job.result();
    }
    assertThat(Long.parseLong(expected.replaceFirst(" .*", ""))).isGreaterThan(2 * JOB.until());
  }

  /** The budget is so small that the stores flush and compact all the time. */
  private Configuration varve(int parallelism) {
    return RunningJob.config(RunningJob.VARVE, temp)
        .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1))
        .set(VarveOptions.MEMORY, MemorySize.ofMebiBytes(16));
  }

  private static Configuration from(String path, Configuration config) {
    return config.set(StateRecoveryOptions.SAVEPOINT_PATH, path);
  }

  private static String checkpointAt(long time, Configuration config) throws Exception {
    try (RunningJob job = new RunningJob(JOB, config, time).held()) {
      job.checkpoint();
      return job.checkpointAndCancel().getExternalPath();
    }
  }

  private static String savepointAt(long time, Configuration config, SavepointFormatType format)
      throws Exception {
    try (RunningJob job = new RunningJob(JOB, config, time).held()) {
      return job.savepoint(format);
    }
  }

  private static void assertFinishes(Configuration config) throws Exception {
    try (RunningJob job = new RunningJob(JOB, config, JOB.end())) {
      assertThat(job.result()).isEqualTo(expected);
      assertThat(job.checkpoints().getCounts().getNumberOfRestoredCheckpoints()).isOne();
    }
  }

  @AfterEach
  void noStoreIsLeft() throws IOException {
    try (Stream<Path> files = Files.walk(temp)) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("varve-"));
    }
  }

  @ParameterizedTest
  @CsvSource({"true,false", "false,false", "true,true"})
  void acrossAFailure(boolean incremental, boolean changelog) throws Exception {
    Configuration config =
        varve(2)
            .set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, changelog)
            .set(StateChangelogOptions.STATE_CHANGE_LOG_STORAGE, "filesystem")
            .set(StateChangelogOptions.PERIODIC_MATERIALIZATION_INTERVAL, Duration.ofSeconds(2))
            .set(FsStateChangelogOptions.BASE_PATH, temp.resolve("changes").toUri().toString())
            .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, incremental)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
    try (RunningJob job = new RunningJob(JOB, config, 22_000).held()) {
      job.checkpoint();
      job.checkpoint();
      job.signal(Job.FAIL);
      RunningJob.await(() -> job.checkpoints().getCounts().getNumberOfRestoredCheckpoints() == 1);
      assertThat(job.result()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"true,CLAIM", "true,NO_CLAIM", "false,NO_CLAIM"})
  void acrossRescalings(boolean incremental, RecoveryClaimMode claim) throws Exception {
    String path = null;
    long time = 0;
    for (int parallelism : new int[] {2, 3, 3, 1}) {
      Configuration config =
          varve(parallelism)
              .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, incremental)
              .set(StateRecoveryOptions.RESTORE_MODE, claim);
      time += 9_000;
      String before = path;
      path = checkpointAt(time, before == null ? config : from(before, config));
      if (before != null && claim == RecoveryClaimMode.NO_CLAIM) {
        // The files of the job before are the user's, who may now delete them.
        FileUtils.deleteDirectory(new File(URI.create(before)).getParentFile());
      }
    }
    assertFinishes(from(path, varve(2)));
  }

  @Test
  void fromRocksDbAndBack() throws Exception {
    String first =
        savepointAt(
            12_000, RunningJob.config(RunningJob.ROCKSDB, temp), SavepointFormatType.CANONICAL);
    String second = savepointAt(27_000, from(first, varve(2)), SavepointFormatType.CANONICAL);
    assertFinishes(
        from(
            second,
            RunningJob.config(RunningJob.ROCKSDB, temp).set(CoreOptions.DEFAULT_PARALLELISM, 3)));
  }

  @Test
  void fromTheHeapThroughANativeSavepoint() throws Exception {
    String first =
        savepointAt(12_000, RunningJob.config("hashmap", temp), SavepointFormatType.CANONICAL);
    String second = savepointAt(27_000, from(first, varve(1)), SavepointFormatType.NATIVE);
    FileUtils.deleteDirectory(temp.resolve("checkpoints").toFile());
    assertFinishes(from(second, varve(2)));
  }

  @Test
  void aCheckpointOfTheOtherBackendIsRefused() throws Exception {
    for (String other : List.of(RunningJob.ROCKSDB, "hashmap")) {
      String foreign = checkpointAt(5_000, RunningJob.config(other, temp));
      try (RunningJob job = new RunningJob(JOB, from(foreign, varve(1)), JOB.end())) {
        assertThatThrownBy(job::result)
            .hasStackTraceContaining("take a savepoint in the canonical format");
      }
    }
    String ofVarve = checkpointAt(5_000, varve(1));
    try (RunningJob job =
        new RunningJob(
            JOB, from(ofVarve, RunningJob.config(RunningJob.ROCKSDB, temp)), JOB.end())) {
      assertThatThrownBy(job::result)
          .hasStackTraceContaining("Could not restore keyed state backend");
    }
  }

  @Test
  void aKilledTaskManagerCostsNoCount(@TempDir Path directory) throws Exception {
    Configuration config =
        varve(2)
            .set(CoreOptions.TMP_DIRS, directory.toString())
            .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
            .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500));
    try (ProcessCluster cluster = new ProcessCluster(config, directory)) {
      Process first = cluster.startTaskManager();
      RestClusterClient<String> client = cluster.client();
      JobID id = client.submitJob(JOB.graph(config, directory, 22_000)).get();
      cluster.await(id, Job.HELD);
      // Until every task runs, a checkpoint is declined.
      RunningJob.await(
          () ->
              client
                  .triggerCheckpoint(id, CheckpointType.CONFIGURED)
                  .handle((done, failure) -> failure == null)
                  .get());
      client.triggerCheckpoint(id, CheckpointType.CONFIGURED).get();

      first.destroyForcibly().waitFor();
      Files.delete(directory.resolve(Job.STARTED));
      Files.createFile(directory.resolve(Job.GO));
      cluster.startTaskManager();
      cluster.await(id, Job.RESULT);
      assertThat(directory.resolve(Job.RESULT)).content().startsWith(expected + "\n");
      assertThat(directory.resolve(Job.STARTED)).as("a start from the first event").doesNotExist();
    }
  }
}
