package dev.varve.bench.peers;

import dev.varve.util.Bytes;
import java.util.LongSummaryStatistics;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Transactions that each move 1 between two random accounts, as many as there are accounts. */
@BenchmarkMode(Mode.SingleShotTime)
public class TransferBenchmark extends Subject {
  public TransferBenchmark() {}

  @Setup
  public void openAccounts() {
    open();
    Client client = new Client();
    for (int account = 0; account < data.entries(); account++) {
      engine.put(client.key(data, account), new byte[Long.BYTES]);
    }
    engine.settle();
  }

  @Benchmark
  public void transfers(Client client) {
    byte[] other = data.shape().blank();
    for (int i = 0; i < data.entries(); i++) {
      int from = client.any(data.entries());
      int to = (from + 1 + client.any(data.entries() - 1)) % data.entries();
      lsm()
          .update(
              client.key(data, from),
              data.key(to, other),
              (a, b) -> {
                Bytes.putLong(a, 0, Bytes.getLong(a, 0) - 1);
                Bytes.putLong(b, 0, Bytes.getLong(b, 0) + 1);
              });
    }
  }

  @TearDown
  public void check() {
    LongSummaryStatistics balances = new LongSummaryStatistics();
    engine.scan(
        new Client().key(data, 0),
        data.entries(),
        (key, value) -> balances.accept(Bytes.getLong(value, 0)));
    engine.close();
    if (balances.getSum() != 0 || balances.getCount() != data.entries() || balances.getMax() == 0) {
      throw new IllegalStateException("wrong balances: " + balances);
    }
  }
}
