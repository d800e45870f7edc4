package dev.varve.bench.filters;

import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Times checked lookups of a list of probes. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters and runs the set-up.
public class FilterBenchmark {
  private static final int TIMED_ONE_BY_ONE = 100_000;

  @Param("")
  public String directory;

  @Param("")
  public String probeFile;

  @Param("true")
  public boolean filters;

  @Param("false")
  public boolean rocksDb;

  @Param("0")
  public int prefixBytes;

  @Param("false")
  public boolean scans;

  /** The gets after each eviction; 0 for warm reads. */
  @Param("0")
  public int coldGets;

  private Probe[] probes;
  private int position;
  private Subject subject;
  private long[] coldNanos = {};

  public FilterBenchmark() {}

  @Setup
  public void readProbes() throws IOException {
    probes = Probe.read(Path.of(probeFile));
    if (coldGets == 0) {
      open();
      subject.readAll();
    }
  }

  @Setup(Level.Iteration)
  public void evict() throws IOException, InterruptedException {
    if (coldGets > 0) {
      Kernel.evict(Path.of(directory));
      open();
    }
  }

  private void open() {
    subject =
        new Subject.Access(Path.of(directory), rocksDb, filters, prefixBytes, scans)
            .open(coldGets > 0, false);
  }

  private Probe nextProbe() {
    position = position + 1 == probes.length ? 0 : position + 1;
    return probes[position];
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  public void warm() {
    subject.ask(nextProbe());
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

    Arrays.sort(nanos);
    Notes.put("p99", (double) nanos[(int) (nanos.length * 0.99)]);
    subject.close();
  }
}
