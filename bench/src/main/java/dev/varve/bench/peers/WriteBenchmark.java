package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Notes;
import dev.varve.cli.io.DirectoryProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Ways to fill an empty store. Each is timed once in a fresh JVM, compilation included, until
 * background work stops. What it wrote is checked afterwards.
 */
@BenchmarkMode(Mode.SingleShotTime)
public class WriteBenchmark extends Subject {
  static final int BATCH = 1000;
  static final int PUTS_PER_KEY = 3;
  static final int INCREMENTS_PER_COUNTER = 2;
  static final int WRITES_PER_LARGE_VALUE = 2;

  private static final long SLOW_PUT_NANOS = 10_000_000;
  private static final long DISK_SAMPLE_MILLIS = 50;

  private double writtenBefore;

  public WriteBenchmark() {}

  @Setup
  public void create() throws IOException {
    open();
    writtenBefore = Kernel.bytesWritten();
  }

  @Benchmark
  public void puts(Client client) {
    for (int i = 0; i < data.entries(); i++) {
      client.put(this, Mix.shuffled(i, data.entries()));
    }
    engine.settle();
  }

  /** The same, and then gets of the store as it has settled. Each part notes its own time. */
  @Benchmark
  public void putsAndGets(Client client) throws IOException {
    long start = System.nanoTime();
    puts(client);
    Notes.put("put", (double) (System.nanoTime() - start) / data.entries());
    int gets = Math.max(1, data.entries() / 15);
    noteTime("present", gets, i -> client.get(this, client.any(data.entries())));
    noteTime("absent", gets, i -> client.getAbsent(this, client.any(data.entries() - 1)));
  }

  private static void noteTime(String name, int count, IntConsumer call) throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      call.accept(i);
    }
    Notes.put(name, (double) (System.nanoTime() - start) / count);
  }

  @Benchmark
  public void batches(Client client) {
    inBatches(client, lsm().batch(), BATCH, i -> Mix.shuffled(i, data.entries()));
  }

  @Benchmark
  public void ascending(Client client) {
    inBatches(client, lsm().batch(), BATCH, i -> i);
  }

  @Benchmark
  public void ingestion(Client client) {
    inBatches(client, lsm().ingestion(), data.entries(), i -> i);
  }

  private void inBatches(Client client, Engine.Batch batch, int size, IntUnaryOperator order) {
    for (int from = 0; from < data.entries(); from += size) {
      for (int i = from; i < Math.min(from + size, data.entries()); i++) {
        client.put(batch, data, order.applyAsInt(i));
      }
      batch.commit();
    }
    engine.settle();
  }

  @Benchmark
  public void counters(Client client) {
    for (int i = 0; i < INCREMENTS_PER_COUNTER * data.entries(); i++) {
      lsm().increment(client.key(data, counterOf(i)));
    }
    engine.settle();
  }

  private int counterOf(int increment) {
    return (int) ((Mix.of(increment) >>> 1) % data.entries());
  }

  /**
   * Each key once, and then random ones. It also notes the slowest puts, and the most disk in use.
   */
  @Benchmark
  public void overwrites(Client client) throws IOException {
    AtomicLong peakBytes = new AtomicLong();
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    var unused =
        watcher.scheduleAtFixedRate(
            () ->
                peakBytes.accumulateAndGet(
                    DirectoryProgress.bytesIn(Path.of(directory)), Math::max),
            0,
            DISK_SAMPLE_MILLIS,
            TimeUnit.MILLISECONDS);
    long longest = 0;
    int slow = 0;
    long before = System.nanoTime();
    for (int i = 0; i < PUTS_PER_KEY * data.entries(); i++) {
      client.put(
          this, i < data.entries() ? Mix.shuffled(i, data.entries()) : client.any(data.entries()));
      long after = System.nanoTime();
      longest = Math.max(longest, after - before);
      slow += after - before > SLOW_PUT_NANOS ? 1 : 0;
      before = after;
    }
    engine.settle();
    watcher.shutdown();
    Notes.put("peak", (double) Math.max(peakBytes.get(), engine.diskBytes()));
    Notes.put("longest", (double) longest);
    Notes.put("slow", slow);
  }

  @Benchmark
  public void large() {
    putTwice(Dataset::value);
  }

  @Benchmark
  public void incompressible() {
    putTwice(Dataset::incompressibleValue);
  }

  private void putTwice(BiFunction<Integer, byte[], byte[]> values) {
    byte[] key = data.shape().blank();
    byte[] value = new byte[data.valueBytes()];
    int count = WRITES_PER_LARGE_VALUE * data.entries();
    for (int i = 0; i < count; i++) {
      // The second pass has another order, so that the old values do not die file by file.
      int entry =
          Mix.shuffled(
              i < data.entries() ? i : Mix.shuffled(i - data.entries(), data.entries()),
              data.entries());
      engine.put(data.key(entry, key), values.apply(entry, value));
    }
    engine.settle();
  }

  @TearDown
  public void check() throws IOException {
    Notes.put("written", Kernel.bytesWritten() - writtenBefore);
    Notes.put("disk", (double) engine.diskBytes());
    if (feature == Feature.COUNTERS) {
      readCounters();
    } else {
      warm();
    }
    if (feature == Feature.LARGE_VALUES) {
      Client client = new Client();
      noteTime("read", data.entries(), i -> client.get(this, Mix.shuffled(i, data.entries())));
    }
    engine.close();
  }

  /** A fifth of them, each once, so that no row cache helps. */
  private void readCounters() throws IOException {
    int[] expected = new int[data.entries()];
    IntStream.range(0, INCREMENTS_PER_COUNTER * data.entries())
        .forEach(i -> expected[counterOf(i)]++);
    Client client = new Client();
    noteTime(
        "read",
        data.entries() / 5,
        i -> {
          int counter = Mix.shuffled(i, data.entries());
          if (lsm().counter(client.key(data, counter)) != expected[counter]) {
            throw new IllegalStateException("a wrong count for counter " + counter);
          }
        });
  }
}
