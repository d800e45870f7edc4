package dev.varve.bench.peers;

import dev.varve.bench.data.Mix;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Puts that are durable when they return. */
@BenchmarkMode(Mode.AverageTime)
public class SyncedPutBenchmark extends Subject {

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

  /** In a store that does not sync every write. */
  @Benchmark
  public void putAndSync(Client client) {
    int entry = entry(puts.getAndIncrement());
    lsm().putDurably(client.key(data, entry), client.value(data, entry));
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
