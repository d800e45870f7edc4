package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Gets from a store with no page in memory. Opening is timed too, because RocksDB reads its filters
 * and indexes then, and Varve when it first needs them.
 */
@BenchmarkMode(Mode.SingleShotTime)
public class ColdBenchmark extends Subject {
  private double fetchedBefore;

  public ColdBenchmark() {}

  /** Few enough that most gets go to a page that none before has touched. */
  static int gets(Dataset data) {
    return Math.max(1, Math.min(20_000, data.entries() / 250));
  }

  @Setup(Level.Iteration)
  public void evict() throws IOException, InterruptedException {
    Kernel.evict(Path.of(directory));
    fetchedBefore = Kernel.bytesFetched();
  }

  @Benchmark
  public void get(Client client) {
    open();
    for (int i = gets(data); i > 0; i--) {
      client.get(this, client.any(data.entries()));
    }
  }

  @TearDown(Level.Iteration)
  public void close() throws IOException {
    Notes.put("fetched", (Kernel.bytesFetched() - fetchedBefore) / gets(data));
    engine.close();
  }
}
