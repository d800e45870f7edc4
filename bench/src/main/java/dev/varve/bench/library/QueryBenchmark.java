package dev.varve.bench.library;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.data.Mix;
import dev.varve.filter.Filter;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Queries of one filter. Keys are scrambled numbers: those from 0 up are present, negative ones
 * absent.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters and runs the set-up.
public class QueryBenchmark {
  static final int BATCH = 256;

  @Param("BLOOM")
  public Contender contender;

  @Param("1")
  public int keys;

  @Param("0.01")
  public double rate;

  private LongPredicate filter;
  private @Nullable Filter ours;
  private long asked;
  private final long[] batch = new long[BATCH];
  private int next;

  public QueryBenchmark() {}

  static long[] keys(int count) {
    return LongStream.range(0, count).map(Mix::of).toArray();
  }

  @Setup
  public void build() {
    Contender.Built built = contender.build(keys(keys), rate);
    ours = built.ours();
    filter = built.mightContain();
  }

  @Benchmark
  public boolean absent() {
    return filter.test(Mix.of(--asked));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public boolean[] many() {
    for (int i = 0; i < BATCH; i++) {
      batch[i] = Mix.of(--asked);
    }
    return requireNonNull(ours).mightContainEach(batch);
  }

  @Benchmark
  public void present() {
    next = next + 1 == keys ? 0 : next + 1;
    if (!filter.test(Mix.of(next))) {
      throw new IllegalStateException("a false negative");
    }
  }
}
