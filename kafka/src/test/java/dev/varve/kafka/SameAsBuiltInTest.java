package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.BytesSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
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
  private static final boolean QUICK = System.getProperty("varve.effort", "quick").equals("quick");

  private static final byte[] LETTERS = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

  private static final String TRANSACTIONAL_CONFIG = "enable.transactional.statestores";

  @TempDir Path temp;

  private Application application(boolean varve, Map<String, ?> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put(VarveStores.MEMORY_BUDGET_CONFIG, 64 << 10); // So that it flushes and compacts.
    Application app = new Application(temp.resolve("varve-" + varve), all);
    return varve ? app.onVarve() : app;
  }

  /** The settings that each topology runs under. */
  enum Mode {
    /** The writes of a record that fails stay, and it is processed again. */
    UNCACHED(Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0")),
    /** No record fails here, since Kafka would delete the stores and the driver cannot restore. */
    EXACTLY_ONCE(Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2)),
    /** A record that fails aborts its transaction. */
    TRANSACTIONAL(
        Map.of(
            StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
            StreamsConfig.EXACTLY_ONCE_V2,
            StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
            "0",
            TRANSACTIONAL_CONFIG,
            "true")),
    HEADERS(Map.of(StreamsConfig.DSL_STORE_FORMAT_CONFIG, StreamsConfig.DSL_STORE_FORMAT_HEADERS));

    @SuppressWarnings("ImmutableEnumChecker") // It comes from Map.of.
    final Map<String, String> settings;

    Mode(Map<String, String> settings) {
      this.settings = settings;
    }

    boolean isCached() {
      return !settings.containsKey(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG);
    }
  }

  /** Every topology in every mode. In the quick tier the topologies take the modes in turn. */
  static Stream<Arguments> topologies() {
    List<Mode> modes =
        Stream.of(Mode.values())
            .filter(mode -> mode != Mode.TRANSACTIONAL || OpenStateStore.KAFKA_HAS_TRANSACTIONS)
            .toList();
    List<Arguments> runs = new ArrayList<>();
    int turn = 0;
    for (Topologies topology : Topologies.values()) {
      List<Mode> its = QUICK ? List.of(modes.get(turn++ % modes.size())) : modes;
      its.forEach(mode -> runs.add(Arguments.of(topology, mode)));
    }
    return runs.stream();
  }

  @ParameterizedTest
  @MethodSource("topologies")
  void aTopologyGivesTheSameOutputAcrossRestartsAndAborts(Topologies topology, Mode mode)
      throws IOException {
    var found = output(topology, true, mode);
    var expected = output(topology, false, mode);
    if (topology == Topologies.HOPPING_ON_CLOSE && mode.isCached()) {
      // Behind the cache, windows that close together come in order of key.
      found = found.stream().sorted(Comparator.comparing(TestRecord::key)).toList();
      expected = expected.stream().sorted(Comparator.comparing(TestRecord::key)).toList();
    }
    assertThat(found).hasSizeGreaterThan(100).isEqualTo(expected);
  }

  private List<TestRecord<String, String>> output(Topologies topology, boolean varve, Mode mode)
      throws IOException {
    List<TestRecord<String, String>> output = new ArrayList<>();
    AtomicBoolean failNextResult = new AtomicBoolean();
    Runnable onResult =
        () -> {
          if (failNextResult.getAndSet(false)) {
            throw new IllegalStateException("planned failure");
          }
        };
    int failures = 0;
    try (Application app = application(varve, mode.settings)) {
      app.start(topology.topology(onResult));
      Random random = new Random(1);
      for (int i = 0; i < 400; i++) {
        String topic =
            random.nextBoolean() || topology == Topologies.COUNT_AND_REGROUP ? "left" : "right";
        String key = "k" + random.nextInt(20);
        String value = random.nextInt(8) == 0 ? null : "k" + random.nextInt(20);
        // Out of order, so that a result's timestamp must often come from a store.
        long time = 1000L * i + random.nextInt(20_000);
        if (i >= 100 && i < 120) {
          time -= 50_000 - 2000 * (i - 100); // Those after the first restart come late.
        } else if (i == 298 || i == 299) {
          // Those before the last are far in the future, one for each topic.
          topic = i == 298 && topology != Topologies.COUNT_AND_REGROUP ? "right" : "left";
          time += Duration.ofDays(365).toMillis();
        }
        if (i == 100 || i == 300) {
          restart(app, topology.topology(onResult), output);
        } else if (i == 200 && !mode.isCached()) {
          failNextResult.set(true);
        }
        try {
          app.send(topic, key, value, time);
        } catch (StreamsException e) {
          assertThat(e).hasRootCauseMessage("planned failure");
          failures++;
          restart(app, topology.topology(onResult), output);
          app.send(topic, key, value, time);
        }
      }
      assertThat(failures).isEqualTo(mode.isCached() ? 0 : 1);
      try (Stream<Path> files =
          Files.find(app.directory(), 2, (path, attributes) -> path.endsWith("varve"))) {
        assertThat(files.findAny().isPresent()).as("Varve is in use").isEqualTo(varve);
      }
      output.addAll(results(app.driver()));
    }
    return output;
  }

  private static void restart(
      Application app, Topology topology, List<TestRecord<String, String>> output)
      throws IOException {
    output.addAll(results(app.driver()));
    app.stop();
    app.start(topology);
  }

  private static List<TestRecord<String, String>> results(TopologyTestDriver driver) {
    return driver
        .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
        .readRecordsToList();
  }

  /** A punctuation has no input record, so its writes leave the store's position as it was. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAbortedPunctuationLeavesTheSameEntries(boolean logged) throws IOException {
    assumeTrue(OpenStateStore.KAFKA_HAS_TRANSACTIONS);
    assertThat(afterAbortedPunctuation(VarveStores.keyValueStore("s"), true, logged))
        .containsExactly(KeyValue.pair("committed", "v"))
        .isEqualTo(afterAbortedPunctuation(Stores.persistentKeyValueStore("s"), false, logged));
  }

  private List<KeyValue<String, String>> afterAbortedPunctuation(
      KeyValueBytesStoreSupplier supplier, boolean varve, boolean logged) throws IOException {
    var store = Stores.keyValueStoreBuilder(supplier, Serdes.String(), Serdes.String());
    Topology topology =
        new Topology()
            .addSource("in", "in")
            .addProcessor("p", FailingPunctuation::new, "in")
            .addStateStore(logged ? store : store.withLoggingDisabled(), "p");
    try (Application app = application(varve, Mode.TRANSACTIONAL.settings)) {
      TopologyTestDriver driver = app.start(topology);
      app.send("in", "committed", "v", 0);
      assertThatThrownBy(() -> driver.advanceWallClockTime(Duration.ofMinutes(1)))
          .hasRootCauseMessage("planned failure");
      app.stop();
      return drain(app.start(topology).<String, String>getKeyValueStore("s").all());
    }
  }

  private static final class FailingPunctuation implements Processor<String, String, Void, Void> {
    private ProcessorContext<Void, Void> context;

    @Override
    public void init(ProcessorContext<Void, Void> given) {
      context = given;
      context.schedule(
          Duration.ofMinutes(1),
          PunctuationType.WALL_CLOCK_TIME,
          now -> {
            store().delete("committed");
            store().put("aborted", "v");
            throw new IllegalStateException("planned failure");
          });
    }

    @Override
    public void process(Record<String, String> record) {
      store().put(record.key(), record.value());
    }

    private KeyValueStore<String, String> store() {
      return context.getStateStore("s");
    }
  }

  /** The built-in supplier refuses emit-on-close, so the model is the store that the DSL picks. */
  @Test
  void theSessionSupplierEmitsOnClose() {
    Duration gapAndGrace = Duration.ofSeconds(30);
    assertThat(closedSessions(true, Materialized.as(VarveStores.sessionStore("s", gapAndGrace))))
        .hasSizeGreaterThan(100)
        .isEqualTo(closedSessions(false, Materialized.as("s")));
  }

  private List<TestRecord<String, String>> closedSessions(
      boolean varve, Materialized<String, Long, SessionStore<Bytes, byte[]>> store) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream("in")
        .groupByKey()
        .windowedBy(
            SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(10), Duration.ofSeconds(20)))
        .emitStrategy(EmitStrategy.onWindowClose())
        .count(store)
        .toStream()
        .map((session, count) -> KeyValue.pair(session.toString(), count.toString()))
        .to("out");
    try (Application app = application(varve, Map.of())) {
      app.start(builder.build());
      Random random = new Random(4);
      for (int i = 0; i < 300; i++) {
        app.send("in", "k" + random.nextInt(20), "", 1000L * i + random.nextInt(20_000));
      }
      return results(app.driver());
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
    try (Application app = application(varve, Map.of())) {
      KeyValueStore<Bytes, String> store = app.start(topology).getKeyValueStore("s");
      Random random = new Random(2);
      return IntStream.range(0, 4000).mapToObj(i -> String.valueOf(call(store, random))).toList();
    }
  }

  /**
   * Keys that are prefixes of each other, over many segments, with the cache holding some of the
   * entries, and with restarts.
   */
  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true"})
  void everyCallOfAWindowOrSessionStoreGivesTheSameAnswer(boolean cached, boolean duplicates)
      throws IOException {
    assertThat(windowedAnswers(true, cached, duplicates))
        .isEqualTo(windowedAnswers(false, cached, duplicates));
  }

  private List<String> windowedAnswers(boolean varve, boolean cached, boolean duplicates)
      throws IOException {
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
    List<String> answers = new ArrayList<>();
    try (Application app =
        application(varve, Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 5000))) {
      TopologyTestDriver driver = app.start(topology);
      Random random = new Random(3);
      for (int i = 0; i < 4000; i++) {
        if (i % 1300 == 1299) {
          app.stop();
          driver = app.start(topology);
        }
        try {
          answers.add(
              i
                  + " "
                  + call(
                      driver.getWindowStore("w"), driver.getSessionStore("s"), 200L * i, random));
        } catch (IllegalStateException | NullPointerException e) {
          // Kafka's cache of sessions fails some backward and unbounded fetches, on any store.
          assertThat(e.getStackTrace()[0].getClassName()).contains("CachingSessionStore");
          answers.add(e.getMessage());
        }
      }
    }
    return answers;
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
    try (Application app = application(false, Map.of())) {
      TopologyTestDriver driver = app.start(builder.build());
      app.send("in", "k", "v", 1234);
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
    public void process(Record<Object, Object> record) {}
  }
}
