package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.BytesSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in RocksDB store is the model. */
class SameAsBuiltInTest {
  private static final byte[] LETTERS = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

  @TempDir Path temp;

  private Properties config(boolean varve) {
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
    config.put(StreamsConfig.STATE_DIR_CONFIG, temp.resolve("varve-" + varve).toString());
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(
        "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__",
        0L); // Else it follows the wall clock.
    config.put("__emit.interval.ms.kstreams.windowed.aggregation__", 0L);
    if (varve) {
      config.put("dsl.store.suppliers.class", "dev.varve.kafka.VarveStores");
      config.put(VarveStores.MEMORY_BUDGET_CONFIG, 64 << 10); // So that it flushes and compacts.
    }
    return config;
  }

  static Stream<Arguments> topologies() {
    return Stream.of(Topologies.values())
        .flatMap(
            topology ->
                Stream.of(
                    Arguments.of(topology, StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0"),
                    Arguments.of(
                        topology,
                        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                        StreamsConfig.EXACTLY_ONCE_V2),
                    Arguments.of(
                        topology,
                        StreamsConfig.DSL_STORE_FORMAT_CONFIG,
                        StreamsConfig.DSL_STORE_FORMAT_HEADERS)));
  }

  @ParameterizedTest
  @MethodSource("topologies")
  void aTopologyGivesTheSameOutput(Topologies topology, String setting, String value)
      throws IOException {
    var found = output(topology, true, setting, value);
    var expected = output(topology, false, setting, value);
    if (topology == Topologies.HOPPING_ON_CLOSE && !value.equals("0")) {
      // Behind the cache, windows that close together come in order of key.
      found = found.stream().sorted(Comparator.comparing(TestRecord::key)).toList();
      expected = expected.stream().sorted(Comparator.comparing(TestRecord::key)).toList();
    }
    assertThat(found).hasSizeGreaterThan(100).isEqualTo(expected);
  }

  private List<TestRecord<String, String>> output(
      Topologies topology, boolean varve, String setting, String value) throws IOException {
    Properties config = config(varve);
    config.put(setting, value);
    try (TopologyTestDriver driver = new TopologyTestDriver(topology.topology(), config)) {
      var topics =
          Stream.of("left", topology == Topologies.COUNT_AND_REGROUP ? "left" : "right")
              .map(
                  name ->
                      driver.createInputTopic(name, new StringSerializer(), new StringSerializer()))
              .toList();
      Random random = new Random(1);
      for (int i = 0; i < 500; i++) {
        // Out of order, so that a result's timestamp must often come from a store.
        topics
            .get(random.nextInt(2))
            .pipeInput(
                "k" + random.nextInt(20),
                random.nextInt(8) == 0 ? null : "k" + random.nextInt(20),
                1000L * i + random.nextInt(20_000));
      }
      try (Stream<Path> files =
          Files.find(
              Path.of(config.getProperty(StreamsConfig.STATE_DIR_CONFIG)),
              3,
              (path, attributes) -> path.endsWith("varve"))) {
        assertThat(files.findAny().isPresent()).as("Varve is in use").isEqualTo(varve);
      }
      return driver
          .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
          .readRecordsToList();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyCallGivesTheSameAnswer(boolean cached) {
    assertThat(answers(VarveStores.keyValueStore("s"), true, cached))
        .isEqualTo(answers(Stores.persistentKeyValueStore("s"), false, cached));
  }

  private List<String> answers(KeyValueBytesStoreSupplier supplier, boolean varve, boolean cached) {
    var builder = Stores.keyValueStoreBuilder(supplier, Serdes.Bytes(), Serdes.String());
    Topology topology =
        new Topology()
            .addSource("in", "in")
            .addProcessor("p", Idle::new, "in")
            .addStateStore(cached ? builder.withCachingEnabled() : builder, "p");
    try (TopologyTestDriver driver = new TopologyTestDriver(topology, config(varve))) {
      KeyValueStore<Bytes, String> store = driver.getKeyValueStore("s");
      Random random = new Random(2);
      return IntStream.range(0, 4000).mapToObj(i -> String.valueOf(call(store, random))).toList();
    }
  }

  /**
   * Keys that are prefixes of each other, over many segments, with the cache holding some of the
   * entries.
   */
  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true"})
  void everyCallOfAWindowOrSessionStoreGivesTheSameAnswer(boolean cached, boolean duplicates) {
    assertThat(windowedAnswers(true, cached, duplicates))
        .isEqualTo(windowedAnswers(false, cached, duplicates));
  }

  private List<String> windowedAnswers(boolean varve, boolean cached, boolean duplicates) {
    Duration retention = Duration.ofMinutes(3);
    Duration size = Duration.ofSeconds(10);
    var windows =
        Stores.windowStoreBuilder(
            varve
                ? VarveStores.windowStore("w", retention, size, duplicates)
                : Stores.persistentWindowStore("w", retention, size, duplicates),
            Serdes.Bytes(),
            Serdes.String());
    var sessions =
        Stores.sessionStoreBuilder(
            varve
                ? VarveStores.sessionStore("s", retention)
                : Stores.persistentSessionStore("s", retention),
            Serdes.Bytes(),
            Serdes.String());
    Topology topology =
        new Topology()
            .addSource("in", "in")
            .addProcessor("p", Idle::new, "in")
            .addStateStore(cached ? windows.withCachingEnabled() : windows, "p")
            .addStateStore(cached ? sessions.withCachingEnabled() : sessions, "p");
    Properties config = config(varve);
    config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 5000);
    try (TopologyTestDriver driver = new TopologyTestDriver(topology, config)) {
      Random random = new Random(3);
      return IntStream.range(0, 4000)
          .mapToObj(
              i -> {
                try {
                  return i
                      + " "
                      + call(
                          driver.getWindowStore("w"),
                          driver.getSessionStore("s"),
                          200L * i,
                          random);
                } catch (IllegalStateException
                    | NullPointerException
                        e) { // Kafka's cache of sessions fails some backward and unbounded fetches,
                  // on any store.
                  assertThat(
                          Stream.of(e.getStackTrace())
                              .map(StackTraceElement::getClassName)
                              .findFirst()
                              .orElseThrow())
                      .contains("CachingSessionStore");
                  return e.getMessage();
                }
              })
          .toList();
    }
  }

  private static Object call(
      WindowStore<Bytes, String> windows,
      SessionStore<Bytes, String> sessions,
      long now,
      Random random) {
    Bytes key = key(random);
    Bytes from = random.nextInt(5) == 0 ? null : key;
    // The built-in store misses the key 01 in a range up to 01 00 00, so no range ends in a zero.
    Bytes to =
        Optional.of(key(random)).filter(last -> !last.toString().endsWith("x00")).orElse(null);
    long start = Math.max(0, now / 10_000 - random.nextInt(28)) * 10_000;
    long end = start + 10_000L * random.nextInt(12);
    String value = random.nextInt(6) == 0 ? null : "v" + now;
    return switch (random.nextInt(18)) {
      case 0 -> windows.fetch(key, start);
      case 1 ->
          drain(
              random.nextBoolean()
                  ? windows.fetch(key, start, end)
                  : windows.backwardFetch(key, start, end));
      case 2 ->
          drain(
              random.nextBoolean()
                  ? windows.fetch(from, to, start, end)
                  : windows.backwardFetch(from, to, start, end));
      case 3 ->
          drain(
              random.nextBoolean()
                  ? windows.fetchAll(start, end)
                  : windows.backwardFetchAll(start, end));
      case 4 ->
          drain(
              windows
                  .query(
                      WindowKeyQuery.<Bytes, String>withKeyAndWindowStartRange(
                          key, Instant.ofEpochMilli(start), Instant.ofEpochMilli(end)),
                      PositionBound.unbounded(),
                      new QueryConfig(false))
                  .getResult());
      case 5 -> sessions.fetchSession(key, start, end);
      case 6 ->
          drain(
              random.nextBoolean()
                  ? sessions.findSessions(key, start, end)
                  : sessions.backwardFindSessions(key, start, end));
      case 7 ->
          drain(
              random.nextBoolean()
                  ? sessions.findSessions(from, to, start, end)
                  : sessions.backwardFindSessions(from, to, start, end));
      case 8 ->
          drain(
              sessions
                  .query(
                      WindowRangeQuery.<Bytes, String>withKey(key),
                      PositionBound.unbounded(),
                      new QueryConfig(false))
                  .getResult());
      case 9, 10, 11, 12 -> {
        sessions.put(new Windowed<>(key, new SessionWindow(start, end)), value);
        yield "";
      }
      default -> {
        windows.put(key, value, start);
        yield "";
      }
    };
  }

  private static Object call(KeyValueStore<Bytes, String> store, Random random) {
    Bytes key = key(random);
    Bytes from = random.nextInt(5) == 0 ? null : key;
    Bytes to = random.nextInt(5) == 0 ? null : key(random);
    String value = random.nextInt(5) == 0 ? null : "v".repeat(random.nextInt(30));
    return switch (random.nextInt(12)) {
      case 0 -> store.get(key);
      case 1 -> store.delete(key);
      case 2 -> store.putIfAbsent(key, value);
      case 3 -> drain(store.range(from, to));
      case 4 -> drain(store.reverseRange(from, to));
      case 5 -> drain(random.nextBoolean() ? store.all() : store.reverseAll());
      case 6 -> {
        // The built-in store's prefix scan runs past the prefix if that ends in 0xFF, so the model
        // is a filter.
        List<KeyValue<Bytes, String>> expected =
            drain(store.all()).stream()
                .filter(
                    entry ->
                        HexFormat.of()
                            .formatHex(entry.key.get())
                            .startsWith(HexFormat.of().formatHex(key.get())))
                .toList();
        yield key.get().length == 0 || key.get()[key.get().length - 1] == -1
            ? ""
            : drain(store.prefixScan(key, new BytesSerializer())).equals(expected);
      }
      case 7 -> {
        store.putAll(
            List.of(
                KeyValue.pair(key, "first"),
                KeyValue.pair(key(random), "other"),
                KeyValue.pair(key, value)));
        yield "";
      }
      case 8 -> {
        var query = RangeQuery.<Bytes, String>withRange(from, to);
        yield drain(
            store
                .query(
                    random.nextBoolean() ? query : query.withDescendingKeys(),
                    PositionBound.unbounded(),
                    new QueryConfig(false))
                .getResult());
      }
      case 9 ->
          store
              .query(
                  KeyQuery.<Bytes, String>withKey(key),
                  PositionBound.unbounded(),
                  new QueryConfig(true))
              .getResult();
      default -> {
        store.put(key, value);
        yield "";
      }
    };
  }

  private static Bytes key(Random random) {
    byte[] key = new byte[random.nextInt(4)];
    for (int i = 0; i < key.length; i++) {
      key[i] = LETTERS[random.nextInt(LETTERS.length)];
    }
    return Bytes.wrap(key);
  }

  private static <K> List<KeyValue<K, String>> drain(KeyValueIterator<K, String> iterator) {
    List<KeyValue<K, String>> entries = new ArrayList<>();
    try (iterator) {
      while (iterator.hasNext()) {
        K peeked = iterator.peekNextKey();
        entries.add(iterator.next());
        assertThat(entries.get(entries.size() - 1).key).isEqualTo(peeked);
      }
    }
    return entries;
  }

  @Test
  void aSupplierForOneStoreKeepsTimestamps() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.table("in", Materialized.<String, String>as(VarveStores.timestampedKeyValueStore("s")));
    try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config(false))) {
      driver
          .createInputTopic("in", new StringSerializer(), new StringSerializer())
          .pipeInput("k", "v", 1234L);
      var store = driver.<String, String>getTimestampedKeyValueStore("s");
      assertThat(store.get("k")).isEqualTo(ValueAndTimestamp.make("v", 1234));
      var result =
          store.query(
              TimestampedKeyQuery.<String, String>withKey("k"),
              PositionBound.unbounded(),
              new QueryConfig(false));
      assertThat(result.getResult()).isEqualTo(ValueAndTimestamp.make("v", 1234));
      assertThat(result.getPosition().getPartitionPositions("in")).isEqualTo(Map.of(0, 0L));
    }
  }

  private static final class Idle implements Processor<Object, Object, Void, Void> {
    @Override
    public void process(org.apache.kafka.streams.processor.api.Record<Object, Object> record) {}
  }
}
