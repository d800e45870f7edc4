package dev.varve.bench.peers;

import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import dev.varve.bench.harness.Stores;
import java.io.IOException;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Gets in a store that is larger than the memory that another process has left free. */
@BenchmarkMode(Mode.AverageTime)
public class PressureBenchmark extends Subject {
  private double fetchedBefore;
  private long gets;
  private boolean measuring;

  public PressureBenchmark() {}

  /** Reading the files fills the page cache with as much of this store as fits. */
  @Setup
  public void openWarm() throws IOException {
    Stores.readAll(Path.of(directory));
    open();
  }

  /** The count covers all the measured iterations. */
  @Setup(Level.Iteration)
  public void startCounting(IterationParams iteration) throws IOException {
    if (!measuring) {
      fetchedBefore = Kernel.bytesFetched();
      gets = 0;
    }
    measuring = iteration.getType() == IterationType.MEASUREMENT;
  }

  @Benchmark
  public byte[] get(Client client) {
    gets++;
    return client.get(this, client.any(data.entries()));
  }

  @TearDown(Level.Iteration)
  public void count() throws IOException {
    Notes.put("fetched", (Kernel.bytesFetched() - fetchedBefore) / (double) gets);
  }

  @TearDown
  public void close() {
    engine.close();
  }
}
