package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.util.LongSummaryStatistics;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Appends to random lists until background work stops, and then one scan of them all. */
@BenchmarkMode(Mode.SingleShotTime)
public class AppendBenchmark extends Subject {
  static final int APPENDS_PER_LIST = 20;
  private static final int ITEM_BYTES = 24;

  public AppendBenchmark() {}

  @Setup
  public void create() {
    open();
  }

  @Benchmark
  public void appends(Client client) {
    byte[] item = new byte[ITEM_BYTES];
    for (int i = 0; i < APPENDS_PER_LIST * data.entries(); i++) {
      lsm().append(client.key(data, client.any(data.entries())), Dataset.value(i, item));
    }
    engine.settle();
  }

  @TearDown
  public void scanAndCheck() throws IOException {
    LongSummaryStatistics lengths = new LongSummaryStatistics();
    long start = System.nanoTime();
    engine.scan(
        new Client().key(data, 0), data.entries(), (key, value) -> lengths.accept(value.length));
    Notes.put("scan", (double) (System.nanoTime() - start));
    engine.close();
    if (lengths.getSum() != (long) APPENDS_PER_LIST * ITEM_BYTES * data.entries()) {
      throw new IllegalStateException("wrong lengths: " + lengths);
    }
  }
}
