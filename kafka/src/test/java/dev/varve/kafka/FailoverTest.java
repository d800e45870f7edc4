package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole applications against a real broker. */
class FailoverTest {
  private static final int WORDS_PER_LINE = 10;
  private static final List<String> QUICK_START =
      List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  @TempDir static Path temp;
  static Broker broker;

  final Map<String, Long> sent = new HashMap<>();
  final Random random = new Random(1);
  final List<Child> children = new ArrayList<>();
  KafkaProducer<String, String> producer;
  String id;

  @BeforeAll
  static void startBroker() throws IOException {
    broker = new Broker(temp.resolve("broker"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void createTopics() throws Exception {
    id = "app" + UUID.randomUUID();
    broker.createTopics(4, id + "-lines", id + "-counts");
    producer =
        new KafkaProducer<>(
            broker.client(Map.of()), new StringSerializer(), new StringSerializer());
  }

  @AfterEach
  void stopAll() {
    children.forEach(Child::kill);
    producer.close();
  }

  private Child start(String name, String... settings) throws IOException {
    Object[] args =
        Stream.concat(
                Stream.of(
                    broker.address,
                    id,
                    temp.resolve(id + name),
                    System.getProperty("varve.kafka.setting", "")),
                Stream.of(settings))
            .toArray();
    children.add(
        new Child(
            temp.resolve(id + children.size() + ".out"),
            QUICK_START,
            WordCount.class.getName(),
            args));
    return children.get(children.size() - 1);
  }

  private void send(int lines) {
    for (int i = 0; i < lines; i++) {
      List<String> words =
          Stream.generate(() -> "w" + random.nextInt(1 + random.nextInt(20_000)))
              .limit(WORDS_PER_LINE)
              .toList();
      words.forEach(word -> sent.merge(word, 1L, Long::sum));
      var unused =
          producer.send(new ProducerRecord<>(id + "-lines", i % 4, null, String.join(" ", words)));
    }
    producer.flush();
  }

  /** Keeps the input coming until each has counted this many thousands of words more. */
  private void feedUntilEachHasCounted(int thousands, Child... apps) {
    Map<Child, Integer> before =
        Stream.of(apps).collect(Collectors.toMap(app -> app, app -> app.said("counted").size()));
    Child.await(
        "counting",
        () -> {
          send(40);
          return before.entrySet().stream()
              .allMatch(app -> app.getKey().said("counted").size() >= app.getValue() + thousands);
        });
  }

  /**
   * Each word's committed counts must be 1, 2, 3 and so on, up to the number of times that it was
   * sent.
   */
  private void assertExactOutput() {
    Map<String, Long> counts = new HashMap<>();
    try (var consumer =
        new KafkaConsumer<>(
            broker.client(
                Map.of(
                    "isolation.level",
                    "read_committed",
                    "auto.offset.reset",
                    "earliest",
                    "max.poll.records",
                    100_000)),
            new StringDeserializer(),
            new LongDeserializer())) {
      consumer.assign(
          IntStream.range(0, 4)
              .mapToObj(partition -> new TopicPartition(id + "-counts", partition))
              .toList());
      Child.await(
          "the counts",
          () -> {
            for (var record : consumer.poll(Duration.ofMillis(200))) {
              assertThat(record.value())
                  .as(record.key())
                  .isEqualTo(counts.merge(record.key(), 1L, Long::sum))
                  .isLessThanOrEqualTo(sent.get(record.key()));
            }
            return counts.equals(sent);
          });
    }
  }

  private void stopAndAssertExactState(Child app) throws Exception {
    app.stopCleanly();
    assertThat(
            app.said("holds").stream()
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> Long.valueOf(pair[1]))))
        .isEqualTo(sent);
  }

  @Test
  @Tag("full")
  void countsAreExactThoughOneOfTwoProcessesIsKilled() throws Exception {
    Child victim = start("a");
    Child survivor = start("b");
    feedUntilEachHasCounted(5, victim, survivor);
    feedUntilEachHasCounted(5, victim, survivor);
    send(2000);
    victim.kill();
    assertThat(tablesOf("a")).isPositive();

    feedUntilEachHasCounted(5, survivor);
    assertExactOutput();

    Child restarted = start("a");
    feedUntilEachHasCounted(5, restarted, survivor);
    assertExactOutput();

    survivor.stopCleanly();
    send(500);
    assertExactOutput();
    stopAndAssertExactState(restarted);
  }

  @Test
  @Tag("full")
  void aCleanStopNeedsNoRestoreAndAnAbortedTransactionLeavesNoTrace() throws Exception {
    send(1000);
    Child first = start("a");
    assertExactOutput();
    first.stopCleanly();

    // It counts inside one transaction that never commits, straight from the repartition topic.
    Child killed =
        start("a", "commit.interval.ms=600000", "producer.transaction.timeout.ms=700000");
    assertThat(killed.awaitLine("RUNNING")).as("records restored").isEqualTo("0");
    long tables = tablesOf("a");
    for (int i = 0; i < 20_000; i++) {
      String word = "w" + i % 5000;
      sent.merge(word, 1L, Long::sum);
      var unused = producer.send(new ProducerRecord<>(id + "-counts-repartition", word, word));
    }
    producer.flush();
    killed.awaitLine("counted 20000");
    killed.kill();
    assertThat(tablesOf("a")).as("tables, now with uncommitted counts").isNotEqualTo(tables);

    Child last = start("a");
    assertExactOutput();
    stopAndAssertExactState(last);
  }

  @Test
  @Tag("full")
  void withTransactionalStoresAKillReplaysOnlyTheLastWrites() throws Exception {
    Assumptions.assumeTrue(OpenStateStore.KAFKA_HAS_TRANSACTIONS);
    String[] settings = {
      "enable.transactional.statestores=true", "statestore.uncommitted.max.bytes=100000"
    };
    Child killed = start("a", settings);
    send(6000);
    assertExactOutput();
    send(200);
    killed.awaitLine("counted 61000");
    killed.kill();

    Child restarted = start("a", settings);
    long restored = Long.parseLong(restarted.awaitLine("RUNNING"));
    System.out.println(
        "[figures] restored " + restored + " of at least 60000 records after a kill");
    assertThat(restored).isLessThan(15_000);
    assertExactOutput();
    stopAndAssertExactState(restarted);
  }

  @Test
  @Tag("full")
  void rocksDbRestoresInFullAfterVarveWhateverUpgradeFromSays() throws Exception {
    send(300);
    Child onVarve =
        start(
            "a",
            "upgrade.from=4.2",
            "processing.guarantee=at_least_once",
            "commit.interval.ms=100");
    assertExactOutput();
    onVarve.stopCleanly();
    Child onRocksDb =
        start(
            "a",
            "upgrade.from=4.2",
            "processing.guarantee=at_least_once",
            "dsl.store.suppliers.class=org.apache.kafka.streams.state.BuiltInDslStoreSuppliers$RocksDBDslStoreSuppliers");
    assertThat(onRocksDb.awaitLine("RUNNING")).as("records restored").isEqualTo("3000");
    stopAndAssertExactState(onRocksDb);
  }

  /** Their bytes, which change with every flush. */
  private long tablesOf(String name) {
    return tableBytesUnder(temp.resolve(id + name).toFile());
  }

  /** {@code Files.walk} would throw on a table that a compaction deletes meanwhile. */
  private static long tableBytesUnder(File file) {
    File[] children = file.listFiles();
    if (children != null) {
      return Stream.of(children).mapToLong(FailoverTest::tableBytesUnder).sum();
    }
    return file.toString().contains("varve") && file.getName().endsWith(".sst") ? file.length() : 0;
  }
}
