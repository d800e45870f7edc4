package dev.varve.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.util.FileUtils;

/**
 * Times jobs on Varve and on the RocksDB backend that Flink ships. Each run has a fresh JVM, as
 * have its restores, and the two backends take turns. Its arguments are the rounds and the jobs.
 */
public final class FlinkBenchmark {
  /** For Flink and the job. Varve's budget is added to it, and RocksDB's is managed memory. */
  private static final int HEAP_MIB = 512;

  private static final List<String> FIGURES =
      List.of(
          "us a record",
          "checkpoint MiB",
          "uploaded MiB",
          "longest pause ms",
          "restore in a new JVM ms",
          "restore again ms",
          "scale up ms",
          "scale down ms",
          "savepoint ms",
          "restore of it ms");

  private enum Work {
    KEYED_1GIB(new Job(Job.Kind.KEYED, 1_000_000, 16, 0, 4_000_000), 1024),
    KEYED(new Job(Job.Kind.KEYED, 2_000_000, 200, 0, 3_000_000), 128),
    WINDOW(new Job(Job.Kind.WINDOW, 4_000_000, 200, 1_750_000, 3_400_000), 128),
    JOIN(new Job(Job.Kind.JOIN, 2_000_000, 200, 2_000_000, 3_000_000), 128);

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Job job;

    final int budgetMib;

    Work(Job job, int budgetMib) {
      this.job = job;
      this.budgetMib = budgetMib;
    }
  }

  private FlinkBenchmark() {}

  public static void main(String[] args) throws Exception {
    for (String name : args[1].split(",", -1)) {
      Work work = Work.valueOf(name.toUpperCase(Locale.ROOT));
      Map<String, List<double[]>> runs = new HashMap<>();
      Set<String> results = new HashSet<>();
      for (int round = 0; round < Integer.parseInt(args[0]); round++) {
        for (String backend : List.of(RunningJob.ROCKSDB, RunningJob.VARVE)) {
          Path directory = Files.createTempDirectory("flink-bench");
          try {
            List<String> run = fork(work, backend, directory, "");
            results.add(run.get(0));
            String figures = run.get(2) + " " + fork(work, backend, directory, run.get(1)).get(0);
            System.err.println(name + " on " + backend + ": " + figures);
            runs.computeIfAbsent(backend, unused -> new ArrayList<>())
                .add(
                    Arrays.stream(figures.split(" ", -1))
                        .mapToDouble(Double::parseDouble)
                        .toArray());
          } finally {
            FileUtils.deleteDirectory(directory.toFile());
          }
        }
      }
      if (results.size() != 1) {
        throw new IllegalStateException("the outputs differ: " + results);
      }
      for (int i = 0; i < FIGURES.size(); i++) {
        Mean rocks = Mean.of(runs.get(RunningJob.ROCKSDB), i);
        Mean varve = Mean.of(runs.get(RunningJob.VARVE), i);
        System.out.printf(
            "| %s | %s | %s | %s | %s |%n", name, FIGURES.get(i), rocks, varve, rocks.over(varve));
      }
    }
  }

  /** A mean, and the standard deviation of the runs. */
  private record Mean(double value, double error) {
    static Mean of(List<double[]> runs, int figure) {
      double mean = runs.stream().mapToDouble(run -> run[figure]).average().orElseThrow();
      double squares = runs.stream().mapToDouble(run -> Math.pow(run[figure] - mean, 2)).sum();
      return new Mean(mean, Math.sqrt(squares / (runs.size() - 1)));
    }

    Mean over(Mean other) {
      double ratio = value / other.value;
      return new Mean(ratio, ratio * Math.hypot(error / value, other.error / other.value));
    }

    @Override
    public String toString() {
      return String.format(
          Locale.ROOT, value < 100 ? "%.2f +- %.2f" : "%.0f +- %.0f", value, error);
    }
  }

  private static List<String> fork(Work work, String backend, Path directory, String checkpoint)
      throws Exception {
    int heap = HEAP_MIB + (backend.equals(RunningJob.VARVE) ? work.budgetMib : 0);
    Process process =
        new ProcessBuilder(
                Backends.java("-Xmx" + heap + "m", Run.class, work, backend, directory, checkpoint))
            .redirectError(directory.resolve("errors").toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(Files.readString(directory.resolve("errors")));
    }
    return output.lines().toList();
  }

  /** Runs a job up to its last checkpoint, or restores it from that. */
  public static final class Run {
    private Run() {}

    public static void main(String[] args) throws Exception {
      Work work = Work.valueOf(args[0]);
      MemorySize budget = MemorySize.ofMebiBytes(work.budgetMib);
      Configuration config =
          RunningJob.config(args[1], Path.of(args[2]))
              .set(VarveOptions.MEMORY, budget)
              .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, budget)
              .set(RocksDBConfigurableOptions.USE_BLOOM_FILTER, true)
              // Whole filters and indexes keep pushing each other out of a small budget.
              .set(RocksDBOptions.USE_PARTITIONED_INDEX_FILTERS, work.budgetMib < 1024);
      if (args[3].isEmpty()) {
        run(work.job, config);
      } else {
        restore(work.job, config, args[3]);
      }
    }

    private static void run(Job job, Configuration config) throws Exception {
      try (RunningJob running =
          new RunningJob(job, config.set(WebOptions.CHECKPOINTS_HISTORY_SIZE, 1000), job.end())) {
        List<String> result = running.await(Job.RESULT).lines().toList();
        long millis = Long.parseLong(result.get(1)) - Long.parseLong(running.await(Job.STARTED));
        CompletedCheckpointStats last = running.checkpointAndCancel();
        long pause =
            running.checkpoints().getHistory().getCheckpoints().stream()
                .flatMap(checkpoint -> checkpoint.getAllTaskStateStats().stream())
                .mapToLong(
                    task -> task.getSummaryStats().getSyncCheckpointDurationStats().getMaximum())
                .max()
                .orElseThrow();
        long uploaded =
            running.checkpoints().getHistory().getCheckpoints().stream()
                .mapToLong(AbstractCheckpointStats::getCheckpointedSize)
                .sum();
        System.out.println(result.get(0));
        System.out.println(last.getExternalPath());
        System.out.println(
            1e3 * millis / job.until()
                + " "
                + (last.getStateSize() >> 20)
                + " "
                + (uploaded >> 20)
                + " "
                + pause);
      }
    }

    /** Prints the times of the figures from the first restore on. */
    private static void restore(Job job, Configuration config, String checkpoint) throws Exception {
      List<Long> millis = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        restored(job, config, checkpoint, 1, millis).close();
      }
      String halves;
      try (RunningJob running = restored(job, config, checkpoint, 2, millis)) {
        halves = running.checkpointAndCancel().getExternalPath();
      }
      String savepoint;
      try (RunningJob running = restored(job, config, halves, 1, millis)) {
        long start = System.nanoTime();
        savepoint = running.savepoint(SavepointFormatType.CANONICAL);
        millis.add((System.nanoTime() - start) / 1_000_000);
      }
      restored(job, config, savepoint, 1, millis).close();
      System.out.println(String.join(" ", millis.stream().map(String::valueOf).toList()));
    }

    /** Starts the job from {@code path}, and adds the time that its slowest task took for that. */
    private static RunningJob restored(
        Job job, Configuration config, String path, int parallelism, List<Long> millis)
        throws Exception {
      Configuration from =
          new Configuration(config)
              .set(StateRecoveryOptions.SAVEPOINT_PATH, path)
              .set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
      RunningJob running = new RunningJob(job, from, job.end()).held();
      millis.add(
          running
              .tasks()
              .mapToLong(
                  task ->
                      task.getStateTimestamp(ExecutionState.RUNNING)
                          - task.getStateTimestamp(ExecutionState.INITIALIZING))
              .max()
              .orElseThrow());
      return running;
    }
  }
}
