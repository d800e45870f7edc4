package dev.varve.bench.peers;

import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Gets while another thread overwrites random keys at a fixed rate, with the compactions that
 * follow.
 */
@BenchmarkMode(Mode.SampleTime)
@SuppressWarnings("NullAway.Init") // JMH runs the set-up.
public class OverwriteBenchmark extends Subject {
  @Param("0")
  public int putsPerSecond;

  private volatile boolean stopped;
  private CompletableFuture<Double> achievedRate;

  public OverwriteBenchmark() {}

  @Setup
  public void startWriting() {
    open();
    warm();
    achievedRate = CompletableFuture.supplyAsync(this::overwrite, task -> new Thread(task).start());
  }

  private double overwrite() {
    Client writer = new Client();
    long start = System.nanoTime();
    long puts = 0;
    while (!stopped) {
      if (puts < (System.nanoTime() - start) / 1e9 * putsPerSecond) {
        writer.put(this, writer.any(data.entries()));
        puts++;
      } else {
        LockSupport.parkNanos(1_000_000);
      }
    }
    return puts * 1e9 / (System.nanoTime() - start);
  }

  @Benchmark
  public byte[] get(Client client) {
    return client.get(this, client.any(data.entries()));
  }

  @TearDown
  public void stopWriting() throws IOException {
    stopped = true;
    Notes.put("rate", achievedRate.join());
    engine.close();
  }
}
