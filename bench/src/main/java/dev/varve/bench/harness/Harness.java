package dev.varve.bench.harness;

import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs one JMH benchmark at a time, each in a fresh JVM, and shows progress. */
public final class Harness {
  private static final int WARM_UP_ITERATIONS = 5;

  /** The time of one measured iteration, for each call of the benchmark. */
  public record Sample(String step, int fork, int iteration, double nanos) {}

  private final List<Sample> samples = new ArrayList<>();
  private Runnable beforeEachStep = () -> {};

  private final Pace pace;
  private final List<String> heapOptions;
  private final Path notes;
  private final Path log;
  private final PrintWriter progress;
  private final long startNanos = System.nanoTime();

  /**
   * Its JVMs touch their heaps first, or a short run would time the page faults of a growing heap.
   */
  public Harness(Pace pace, Path scratch, PrintWriter progress) {
    this(
        pace,
        scratch,
        progress,
        List.of(
            "-Xms" + Math.min(2048, Runtime.getRuntime().maxMemory() >> 21) + "m",
            "-XX:+AlwaysPreTouch"));
  }

  public Harness(Pace pace, Path scratch, PrintWriter progress, List<String> heapOptions) {
    this.heapOptions = heapOptions;
    this.pace = pace;
    this.notes = scratch.resolve("notes");
    this.log = scratch.resolve("jmh.log");
    this.progress = progress;
  }

  /** Options for a benchmark that repeats for the time that the user chose. */
  public ChainedOptionsBuilder timed(Class<?> type, String method) {
    return timed(type, method, 1);
  }

  /** The same with iterations that are {@code stretch} times as long. */
  public ChainedOptionsBuilder timed(Class<?> type, String method, int stretch) {
    return options(type, method)
        .forks(pace.forks)
        .warmupIterations(WARM_UP_ITERATIONS)
        .warmupTime(TimeValue.milliseconds(pace.iterationMillis))
        .measurementIterations(pace.iterations)
        .measurementTime(TimeValue.milliseconds((long) stretch * pace.iterationMillis));
  }

  /** Options for a benchmark that is one piece of work. */
  public ChainedOptionsBuilder shots(Class<?> type, String method, int warmUps, int shots) {
    return options(type, method).warmupIterations(warmUps).measurementIterations(shots);
  }

  public int iterations() {
    return pace.iterations;
  }

  public int forks() {
    return pace.forks;
  }

  public List<Sample> samples() {
    return samples;
  }

  public void beforeEachStep(Runnable action) {
    beforeEachStep = action;
  }

  private ChainedOptionsBuilder options(Class<?> type, String method) {
    return new OptionsBuilder()
        .include(Pattern.quote(type.getName() + "." + method) + "$")
        .forks(1)
        .timeUnit(TimeUnit.NANOSECONDS)
        .timeout(TimeValue.hours(24))
        .shouldFailOnError(true)
        .output(log.toString())
        .jvmArgsPrepend(jvmOptions().toArray(String[]::new));
  }

  private List<String> jvmOptions() {
    return Stream.concat(
            heapOptions.stream(),
            Stream.of(
                "-D" + Notes.PROPERTY + "=" + notes,
                "--enable-native-access=ALL-UNNAMED",
                // LMDB's binding needs these two.
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"))
        .toList();
  }

  /** Runs a class's {@code main} in a fresh JVM without JMH, and returns one of its notes. */
  public double runProgram(Class<?> type, String note, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(jvmOptions());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), type.getName()));
    command.addAll(List.of(arguments));
    Files.writeString(notes, "");
    int status =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .waitFor();
    UserError.check(status == 0, type.getSimpleName() + " failed: " + Files.readString(log));
    return Objects.requireNonNull(Notes.read(notes).get(note), note);
  }

  public void say(String step) {
    beforeEachStep.run();
    long seconds = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
    progress.printf(Locale.ROOT, "[%d:%02d] %s%n", seconds / 60, seconds % 60, step);
  }

  /** Runs the benchmark. In sampling mode its 99th percentile becomes the note {@code p99}. */
  public Measurement run(String step, ChainedOptionsBuilder options) {
    say(step);
    try {
      Files.writeString(notes, "");
      var run = new Runner(options.build()).runSingle();
      Result<?> result = run.getPrimaryResult();
      Map<String, Double> figures = Notes.read(notes);
      figures.putIfAbsent("p99", result.getStatistics().getPercentile(99));
      var allocation = run.getSecondaryResults().get("gc.alloc.rate.norm");
      if (allocation != null) {
        figures.put("allocated", allocation.getScore());
      }
      // Iterations of one JVM share its compiled code and memory layout, so they vary less than
      // JVMs do.
      double[] forkMeans = keepSamples(step, run);
      double error =
          forkMeans.length >= 3
              ? Measurement.ofSamples(forkMeans).error()
              : result.getStatistics().getMeanErrorAt(Measurement.CONFIDENCE);
      return new Measurement(result.getScore(), error, figures);
    } catch (RunnerException e) {
      throw new UserError(step + " failed: " + rootCause(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private double[] keepSamples(String step, RunResult run) {
    List<BenchmarkResult> forks = List.copyOf(run.getBenchmarkResults());
    for (int fork = 0; fork < forks.size(); fork++) {
      int iteration = 0;
      for (IterationResult each : forks.get(fork).getIterationResults()) {
        samples.add(new Sample(step, fork + 1, ++iteration, each.getPrimaryResult().getScore()));
      }
    }
    return forks.stream().mapToDouble(fork -> fork.getPrimaryResult().getScore()).toArray();
  }

  /** JMH hands a fork's exception over as a suppressed one, and has none for a fork that died. */
  private static String rootCause(Throwable failure) {
    if (failure.getSuppressed().length > 0) {
      return rootCause(failure.getSuppressed()[0]);
    } else if (failure instanceof RunnerException && failure.getCause() != null) {
      return rootCause(failure.getCause());
    } else if (failure instanceof OutOfMemoryError) {
      return "its JVM ran out of memory; give Java more, as in JAVA_OPTS=-Xmx8g";
    }
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return message.startsWith("Forked VM failed")
        ? "its JVM was killed, crashed or could not start ("
            + message.replace("Forked VM failed with ", "")
            + ")"
        : message;
  }
}
