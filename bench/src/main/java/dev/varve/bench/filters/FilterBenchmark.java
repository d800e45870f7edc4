package dev.varve.bench.filters;

import dev.varve.Varve;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Checked gets of a list of probes. Besides the time, it notes what the gets did. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters and runs the set-up.
public class FilterBenchmark {
  private static final int TIMED_ONE_BY_ONE = 100_000;
  private static final int EXPLAINED = 5_000;

  @Param("")
  public String directory;

  @Param("")
  public String probeFile;

  @Param("true")
  public boolean filters;

  /** The gets after each eviction; 0 for warm reads. */
  @Param("0")
  public int coldGets;

  private Probe[] probes;
  private int position;
  private Varve db;
  private StoreReader reader;
  private long[] coldNanos = {};
  private long hits;

  public FilterBenchmark() {}

  @Setup
  public void readProbes() throws IOException {
    probes = Probe.read(Path.of(probeFile));
    if (coldGets == 0) {
      open(FileAccess.AUTO);
      db.scan(KeyRange.all()).forEach(entry -> {});
    }
  }

  @Setup(Level.Iteration)
  public void evict() throws IOException, InterruptedException {
    if (coldGets > 0) {
      Kernel.evict(Path.of(directory));
      open(FileAccess.POSITIONAL);
    }
  }

  private void open(FileAccess access) {
    db =
        Varve.builder()
            .manualCompaction()
            .withoutRowCache()
            .fileAccess(access)
            .open(Path.of(directory));
    reader = filters ? db : db.withoutFilters();
    hits = 0;
  }

  private Probe nextProbe() {
    position = position + 1 == probes.length ? 0 : position + 1;
    return probes[position];
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  public void warm() {
    Probe probe = nextProbe();
    byte[] value = reader.get(probe.key());
    probe.check(value);
    hits += value != null ? 1 : 0;
  }

  @Benchmark
  @BenchmarkMode(Mode.SingleShotTime)
  public void cold() {
    coldNanos = timeEach(coldGets);
  }

  private long[] timeEach(int gets) {
    long[] nanos = new long[gets];
    for (int i = 0; i < gets; i++) {
      long start = System.nanoTime();
      warm();
      nanos[i] = System.nanoTime() - start;
    }
    return nanos;
  }

  @TearDown(Level.Iteration)
  public void closeCold() throws IOException {
    if (coldGets > 0) {
      noteAndClose(coldNanos);
    }
  }

  @TearDown
  public void closeWarm() throws IOException {
    if (coldGets == 0) {
      noteAndClose(timeEach(TIMED_ONE_BY_ONE));
    }
  }

  private void noteAndClose(long[] nanos) throws IOException {
    Stats stats = db.stats();
    Arrays.sort(nanos);
    Notes.put("p99", (double) nanos[(int) (nanos.length * 0.99)]);
    Notes.put("hits", (double) hits / stats.lookups());
    Notes.put("blocks", (double) (stats.blocksRead() - stats.scanBlocksRead()) / stats.lookups());
    Notes.put("runs", stats.sortedRuns());
    Notes.put("filterBytes", filters ? (double) stats.filterBytes() : Double.NaN);
    Notes.put(
        "measured",
        stats.filterSkips() + stats.falsePositives() > 0 ? stats.falsePositiveRate() : Double.NaN);
    Notes.put("predicted", predictedRate());
    db.close();
  }

  /** The mean over the filters that the probes really ask about a key that they lack. */
  private double predictedRate() {
    return Arrays.stream(probes)
        .limit(EXPLAINED)
        .flatMap(probe -> reader.explain(probe.key()).steps().stream())
        .filter(
            step -> step.verdict() == Verdict.FILTERED || step.verdict() == Verdict.FALSE_POSITIVE)
        .flatMap(step -> step instanceof Step.InTable in ? Stream.of(in.table()) : Stream.empty())
        .mapToDouble(TableInfo::predictedRate)
        .average()
        .orElse(Double.NaN);
  }
}
