package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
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
 * Runs {@link Aggregation} over one input topic on each store in turn, in a fresh JVM each time.
 */
public final class AggregationBenchmark {
  /**
   * What the built-in store may take for each partition: a 50 MiB cache and three 16 MiB memtables.
   */
  private static final long ROCKSDB_BYTES = 98L << 20;

  private static final String VARVE = "dsl.store.suppliers.class=" + VarveStores.class.getName();

  private record Contender(String name, String settings, List<Double> rates) {
    double median() {
      return rates.stream().sorted().toList().get(rates.size() / 2);
    }
  }

  private AggregationBenchmark() {}

  /** The arguments are the numbers of keys, records, partitions and rounds. */
  public static void main(String[] args) throws Exception {
    int[] numbers = Stream.of(args).mapToInt(Integer::parseInt).toArray();
    Path directory = Files.createTempDirectory("varve-kafka-");
    try {
      run(directory, numbers[0], numbers[1], numbers[2], numbers[3]);
    } finally {
      Utils.delete(directory.toFile());
    }
  }

  private static void run(Path directory, int keys, int records, int partitions, int rounds)
      throws Exception {
    List<Contender> contenders =
        List.of(
            new Contender("RocksDB", "", new ArrayList<>()),
            new Contender("Varve", VARVE, new ArrayList<>()),
            new Contender(
                "Varve, same memory",
                VARVE + "\n" + VarveStores.MEMORY_BUDGET_CONFIG + "=" + partitions * ROCKSDB_BYTES,
                new ArrayList<>()));
    try (Broker broker = new Broker(directory.resolve("broker"))) {
      broker.createTopics(partitions, Aggregation.INPUT);
      long checksum = produce(broker, keys, records);
      for (int run = 0; run < rounds * contenders.size(); run++) {
        // Each round starts with another one.
        Contender contender = contenders.get((run + run / contenders.size()) % contenders.size());
        Path state = directory.resolve("run" + run);
        try (Child app =
            new Child(
                directory.resolve("run.out"),
                List.of("-Xmx4g"),
                Aggregation.class.getName(),
                broker.address,
                state,
                records,
                contender.settings)) {
          String[] result = app.awaitLine("result").split(" ", -1);
          assertThat(Long.parseLong(result[1]))
              .as("the checksum of the sums:%n%s", app.output())
              .isEqualTo(checksum);
          contender.rates.add(records * 1e9 / Long.parseLong(result[0]));
        }
        Utils.delete(state.toFile());
        System.err.printf(
            Locale.ROOT,
            "%s: %,.0f records a second%n",
            contender.name,
            contender.rates.get(contender.rates.size() - 1));
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%n%,d records of %,d keys in %d partitions; records a second%n",
        records,
        keys,
        partitions);
    for (Contender each : contenders) {
      System.out.printf(
          Locale.ROOT,
          "%-20s median %,9.0f (%,.0f to %,.0f), ratio %.2f%n",
          each.name,
          each.median(),
          Collections.min(each.rates),
          Collections.max(each.rates),
          each.median() / contenders.get(0).median());
    }
  }

  /** Keys of 16 bytes, drawn evenly. Returns the checksum that a right run has. */
  private static long produce(Broker broker, int keys, int records) {
    long[] sums = new long[keys];
    long checksum = 0;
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
        checksum += sums[index] * key.charAt(key.length() - 1);
        var unused = producer.send(new ProducerRecord<>(Aggregation.INPUT, key, amount));
      }
    }
    return checksum;
  }
}
