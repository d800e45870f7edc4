package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.kafka.TimedApplication.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs each {@link TimedApplication} over one input topic on each store in turn, in a fresh JVM
 * each time.
 */
public final class StreamsBenchmark {
  /**
   * What one built-in store may take for each partition: a 50 MiB cache and three 16 MiB memtables.
   */
  private static final long ROCKSDB_BYTES = 98L << 20;

  private final Path directory;
  private final Broker broker;
  private final int records;
  private final String varveSettings;

  /** For each row, the records a second of the built-in store and of Varve. */
  private final Map<String, List<List<Double>>> rates = new LinkedHashMap<>();

  private final Map<String, String> checksums = new HashMap<>();

  private StreamsBenchmark(Path directory, Broker broker, int records, int partitions) {
    this.directory = directory;
    this.broker = broker;
    this.records = records;
    this.varveSettings =
        "dsl.store.suppliers.class="
            + VarveStores.class.getName()
            + "\n"
            + VarveStores.MEMORY_BUDGET_CONFIG
            + "="
            + partitions * ROCKSDB_BYTES;
  }

  /** The arguments are the numbers of keys, records, partitions and rounds, and then the works. */
  public static void main(String[] args) throws Exception {
    int[] numbers = Stream.of(args).limit(4).mapToInt(Integer::parseInt).toArray();
    Path directory = Files.createTempDirectory("varve-kafka-");
    try (Broker broker = new Broker(directory.resolve("broker"))) {
      broker.createTopics(numbers[2], TimedApplication.INPUT);
      StreamsBenchmark benchmark = new StreamsBenchmark(directory, broker, numbers[1], numbers[2]);
      benchmark.produce(numbers[0]);
      benchmark.warmUpBroker();
      for (int round = 0; round < numbers[3]; round++) {
        for (String work : args[4].split(",", -1)) {
          benchmark.measure(Work.valueOf(work.toUpperCase(Locale.ROOT)), round, round % 2 == 0);
          benchmark.measure(Work.valueOf(work.toUpperCase(Locale.ROOT)), round, round % 2 != 0);
        }
      }
      System.out.printf(
          Locale.ROOT,
          "%n%,d records of %,d keys in %d partitions; records a second%n",
          numbers[1],
          numbers[0],
          numbers[2]);
      benchmark.rates.forEach(
          (row, both) ->
              System.out.printf(
                  Locale.ROOT,
                  "%-17s built-in %s, Varve %s, ratio %.2f%n",
                  row,
                  describe(both.get(0)),
                  describe(both.get(1)),
                  median(both.get(1)) / median(both.get(0))));
    } finally {
      Utils.delete(directory.toFile());
    }
  }

  private static double median(List<Double> figures) {
    return figures.stream().sorted().toList().get(figures.size() / 2);
  }

  private static String describe(List<Double> figures) {
    return String.format(
        Locale.ROOT,
        "%,.0f (%,.0f to %,.0f)",
        median(figures),
        Collections.min(figures),
        Collections.max(figures));
  }

  /** Or whichever store went first would share its cores with the broker's JIT compiler. */
  private void warmUpBroker() throws IOException {
    try (Child app =
        new Child(
            directory.resolve("run.out"),
            List.of(),
            TimedApplication.class.getName(),
            broker.address,
            directory.resolve("warm-up"),
            Work.SUM,
            records / 4,
            varveSettings)) {
      app.awaitLine("result");
    }
  }

  private void measure(Work work, int round, boolean varve) throws IOException {
    Path state = directory.resolve(work + "-" + round + "-" + varve);
    run(work.name(), work, records, state, varve);
    if (work == Work.SUM) {
      run("RESTORE", work, 0, state, varve);
    }
  }

  private void run(String row, Work work, int input, Path state, boolean varve) throws IOException {
    try (Child app =
        new Child(
            directory.resolve("run.out"),
            List.of("-Xmx4g"),
            TimedApplication.class.getName(),
            broker.address,
            state,
            work,
            input,
            varve ? varveSettings : "")) {
      String[] result = app.awaitLine("result").split(" ", -1);
      assertThat(result[1])
          .as("the checksum of every result of %s:%n%s", row, app.output())
          .isEqualTo(checksums.computeIfAbsent(row, unused -> result[1]));
      double rate = records * 1e9 / Long.parseLong(result[0]);
      rates
          .computeIfAbsent(row, unused -> List.of(new ArrayList<>(), new ArrayList<>()))
          .get(varve ? 1 : 0)
          .add(rate);
      System.err.printf(
          Locale.ROOT, "%s, %s: %,.0f records a second%n", row, varve ? "Varve" : "built-in", rate);
    }
    Utils.delete(state.toFile());
  }

  /**
   * Keys of 16 bytes, drawn evenly, a millisecond apart. It works out the checksums that need no
   * second opinion.
   */
  private void produce(int keys) {
    long[] sums = new long[keys];
    long checksum = 0;
    long firstMillis = System.currentTimeMillis() - records;
    SplittableRandom random = new SplittableRandom(1);
    try (var producer =
        new KafkaProducer<>(
            broker.client(Map.of("batch.size", 256 << 10, "linger.ms", 100)),
            new StringSerializer(),
            new LongSerializer())) {
      for (int i = 0; i < records; i++) {
        int index = random.nextInt(keys);
        long amount = random.nextInt(1000);
        String key = "user-" + (10_000_000_000L + index);
        sums[index] += amount;
        checksum += sums[index] * key.hashCode();
        var unused =
            producer.send(
                new ProducerRecord<>(TimedApplication.INPUT, null, firstMillis + i, key, amount));
      }
    }
    checksums.putAll(
        Map.of(
            Work.SUM.name(),
            String.valueOf(checksum),
            Work.SUM_EXACTLY_ONCE.name(),
            String.valueOf(checksum),
            "RESTORE",
            String.valueOf(records)));
  }
}
