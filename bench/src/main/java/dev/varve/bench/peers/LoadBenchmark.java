package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import dev.varve.cli.io.ScratchDirectory;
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

/** Single puts in random order into an empty store, timed until background work stops. */
@BenchmarkMode(Mode.SingleShotTime)
public class LoadBenchmark extends Subject {
  private static final long WARM_UP_BYTES = 250_000_000;

  private double writtenBefore;

  public LoadBenchmark() {}

  @Setup(Level.Iteration)
  public void create(IterationParams iteration) throws IOException {
    ScratchDirectory.deleteTree(Path.of(directory));
    open(false);
    if (iteration.getType() == IterationType.WARMUP) {
      // Enough to flush and compact, so that the JIT compiler is done with those too.
      data =
          new Dataset(
              data.shape(),
              (int) Math.min(data.entries(), WARM_UP_BYTES * data.entries() / data.bytes()),
              data.valueBytes());
    }
    writtenBefore = Kernel.bytesWritten();
  }

  @Benchmark
  public void load(Client client) {
    for (int i = 0; i < data.entries(); i++) {
      client.put(this, Mix.shuffled(i, data.entries()));
    }
    engine.settle();
  }

  @TearDown(Level.Iteration)
  public void check() throws IOException {
    Notes.put("written", Kernel.bytesWritten() - writtenBefore);
    Notes.put("disk", (double) engine.diskBytes());
    Notes.put("runs", engine.sortedRuns());
    warm();
    engine.close();
  }
}
