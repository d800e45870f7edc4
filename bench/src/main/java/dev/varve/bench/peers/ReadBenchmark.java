package dev.varve.bench.peers;

import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Reads of a loaded store whose data is all in memory. */
@BenchmarkMode(Mode.AverageTime)
public class ReadBenchmark extends Subject {
  static final int SHORT_SCAN = 10;
  static final int GETS_AT_ONCE = 32;

  public ReadBenchmark() {}

  @Setup
  public void openWarm(BenchmarkParams benchmark) {
    open();
    warm();
    // Only gets fill a row cache.
    if ((peer == Peer.VARVE || peer == Peer.ROCKS_ROWS)
        && benchmark.getBenchmark().matches(".*(present|skewed|many)")) {
      Client client = new Client();
      // The first gets make Varve merge its runs, and the rows of the old tables are then of no
      // use.
      for (int pass = 0; pass < 3; pass++) {
        IntStream.range(0, data.entries()).forEach(entry -> client.get(this, entry));
        engine.settle();
      }
    }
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
  @OperationsPerInvocation(GETS_AT_ONCE)
  public void many(Client client) {
    client.getAny(this, GETS_AT_ONCE);
  }

  /** Half gets, 45% puts and 5% short scans, of skewed keys. It changes the store. */
  @Benchmark
  public void mixed(Client client) {
    int choice = client.any(100);
    int entry = client.skewed(data.entries());
    if (choice < 50) {
      client.get(this, entry);
    } else if (choice < 95) {
      client.put(this, entry);
    } else {
      client.scan(this, Math.min(entry, data.entries() - SHORT_SCAN), SHORT_SCAN);
    }
  }

  @Benchmark
  public void cursor(Client client) {
    client.seek(this, client.any(data.entries()));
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
