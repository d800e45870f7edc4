package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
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
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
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
    assertThat(output(topology, true, setting, value))
        .hasSizeGreaterThan(100)
        .isEqualTo(output(topology, false, setting, value));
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
                10L * i + random.nextInt(200));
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

  private static List<KeyValue<Bytes, String>> drain(KeyValueIterator<Bytes, String> iterator) {
    List<KeyValue<Bytes, String>> entries = new ArrayList<>();
    try (iterator) {
      while (iterator.hasNext()) {
        Bytes peeked = iterator.peekNextKey();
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
