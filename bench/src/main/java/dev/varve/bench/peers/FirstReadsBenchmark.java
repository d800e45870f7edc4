package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The first uniform gets of a fresh JVM, for half as many keys as there are. The data is in memory,
 * but a row cache is empty, and is filled meanwhile.
 */
@BenchmarkMode(Mode.SingleShotTime)
public class FirstReadsBenchmark extends Subject {
  public FirstReadsBenchmark() {}

  static int gets(Dataset data) {
    return data.entries() / 2 / ReadBenchmark.GETS_AT_ONCE * ReadBenchmark.GETS_AT_ONCE;
  }

  @Setup
  public void openWarm() {
    open();
    warm();
  }

  @Benchmark
  public void present(Client client) {
    for (int i = gets(data); i > 0; i--) {
      client.get(this, client.any(data.entries()));
    }
  }

  @Benchmark
  public void many(Client client) {
    for (int i = gets(data); i > 0; i -= ReadBenchmark.GETS_AT_ONCE) {
      client.getAny(this, ReadBenchmark.GETS_AT_ONCE);
    }
  }

  @TearDown
  public void close() {
    engine.close();
  }
}
