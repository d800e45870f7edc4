package dev.varve.bench.peers;

import dev.varve.bench.data.Mix;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;

/** Puts from eight threads, each durable when it returns. */
@BenchmarkMode(Mode.AverageTime)
@Threads(SyncedPutBenchmark.THREADS)
public class SyncedPutBenchmark extends Subject {
  static final int THREADS = 8;

  private final AtomicLong puts = new AtomicLong();

  public SyncedPutBenchmark() {}

  @Setup
  public void create() {
    open();
  }

  @Benchmark
  public void put(Client client) {
    client.put(this, entry(puts.getAndIncrement()));
  }

  private int entry(long put) {
    return Mix.shuffled((int) (put % data.entries()), data.entries());
  }

  @TearDown
  public void check() {
    Client client = new Client();
    LongStream.range(0, puts.get()).forEach(put -> client.get(this, entry(put)));
    engine.close();
  }
}
