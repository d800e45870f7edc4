package dev.varve.bench.library;

import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Queries of one filter. Keys are scrambled numbers: those from 0 up are present, negative ones
 * absent.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters and runs the set-up.
public class QueryBenchmark {
  @Param("BLOOM")
  public Contender contender;

  @Param("1")
  public int keys;

  @Param("0.01")
  public double rate;

  private Contender.Built built;
  private LongPredicate filter;
  private long asked;
  private long maybes;
  private int next;

  public QueryBenchmark() {}

  static long[] keys(int count) {
    return LongStream.range(0, count).map(Mix::of).toArray();
  }

  @Setup
  public void build() {
    built = contender.build(keys(keys), rate);
    filter = built.mightContain();
  }

  @Benchmark
  public void absent() {
    asked++;
    maybes += filter.test(Mix.of(-asked)) ? 1 : 0;
  }

  @Benchmark
  public void present() {
    next = next + 1 == keys ? 0 : next + 1;
    if (!filter.test(Mix.of(next))) {
      throw new IllegalStateException("a false negative");
    }
  }

  @TearDown
  public void note() throws IOException {
    Notes.put("bitsPerKey", (double) built.bits() / keys);
    Notes.put("rate", (double) maybes / asked);
  }
}
