package dev.varve.bench.peers;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Reads of a loaded store whose data is all in memory. */
@BenchmarkMode(Mode.AverageTime)
public class ReadBenchmark extends Subject {
  static final int SHORT_SCAN = 10;

  public ReadBenchmark() {}

  @Setup
  public void openWarm() {
    open(false);
    warm();
  }

  @Benchmark
  public byte[] present(Client client) {
    return client.get(this, client.any(data.entries()));
  }

  @Benchmark
  public void absent(Client client) {
    client.getAbsent(this, client.any(data.entries() - 1));
  }

  @Benchmark
  public byte[] skewed(Client client) {
    return client.get(this, client.skewed(data.entries()));
  }

  @Benchmark
  public void seek(Client client) {
    client.scan(this, client.any(data.entries() - SHORT_SCAN), SHORT_SCAN);
  }

  @Benchmark
  public void scan(Client client) {
    client.scan(this, 0, data.entries());
  }

  @TearDown
  public void close() {
    engine.close();
  }
}
