package dev.varve.bench.peers;

import dev.varve.bench.data.Mix;
import dev.varve.bench.data.Records;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Work on a user's records. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters.
public class RecordsBenchmark {
  @Param("VARVE")
  public Peer peer;

  @Param("")
  public String directory;

  @Param("")
  public String file;

  @Param("UTF-8")
  public String encoding;

  @Param("NONE")
  public Feature feature;

  private Records records;
  private Engine.Lsm engine;
  private int scanned;

  public RecordsBenchmark() {}

  /** Compares every record that is there in full, which also fills the caches. */
  @Setup
  public void open(BenchmarkParams benchmark) {
    records = Records.read(Path.of(file), Charset.forName(encoding));
    engine = peer.openLsm(Path.of(directory), feature);
    for (int i = 0; benchmark.getMode() != Mode.SingleShotTime && i < records.count(); i++) {
      if (!Arrays.equals(engine.get(records.key(i)), records.value(i))) {
        throw new IllegalStateException("a wrong value for record " + i);
      }
    }
  }

  @Benchmark
  @BenchmarkMode(Mode.SingleShotTime)
  public void puts() {
    for (int i = 0; i < records.count(); i++) {
      int record = Mix.shuffled(i, records.count());
      engine.put(records.key(record), records.value(record));
    }
    engine.settle();
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  public byte[] get(Client client) {
    int record = client.any(records.count());
    return records.checked(record, engine.get(records.key(record)));
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  public void scan() {
    scanned = 0;
    engine.scan(records.key(0), records.count(), (key, value) -> records.checked(scanned++, value));
    if (scanned != records.count()) {
      throw new IllegalStateException("a scan ended after " + scanned + " records");
    }
  }

  @TearDown
  public void close() {
    engine.close();
  }
}
