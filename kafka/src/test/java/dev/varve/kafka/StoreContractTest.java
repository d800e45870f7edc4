package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.streams.StreamsConfig.AT_LEAST_ONCE;
import static org.apache.kafka.streams.StreamsConfig.EXACTLY_ONCE_V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.TableInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreContractTest {
  private static final TopicPartition CHANGELOG = new TopicPartition("app-s-changelog", 2);
  private static final TopicPartition OTHER = new TopicPartition("other.topic", 0);

  @TempDir Path temp;
  final List<StateStore> stores = new ArrayList<>();

  @AfterEach
  void closeAll() {
    stores.forEach(StateStore::close);
  }

  private Task task(String guarantee) {
    return new Task(temp.resolve("task"), guarantee);
  }

  private KeyValueStore<Bytes, byte[]> open(Task task) {
    return open(task, VarveStores.keyValueStore("s"));
  }

  private KeyValueStore<Bytes, byte[]> open(Task task, KeyValueBytesStoreSupplier supplier) {
    KeyValueStore<Bytes, byte[]> store = supplier.get();
    stores.add(store);
    store.init(task, store);
    return store;
  }

  private static Bytes key(String text) {
    return Bytes.wrap(text.getBytes(UTF_8));
  }

  private static void put(KeyValueStore<Bytes, byte[]> store, String text) {
    store.put(key(text), text.getBytes(UTF_8));
  }

  private static List<String> keys(KeyValueStore<Bytes, byte[]> store) {
    List<String> keys = new ArrayList<>();
    try (var all = store.all()) {
      all.forEachRemaining(entry -> keys.add(new String(entry.key.get(), UTF_8)));
    }
    return keys;
  }

  @Test
  void offsetsAndPositionComeBackWithTheDataInTheSameObject() {
    Task task = task(EXACTLY_ONCE_V2);
    var store = open(task);
    assertThat(store.committedOffset(CHANGELOG)).isNull();
    task.input = new Task.Input("input", 2, 41);
    put(store, "a");
    task.input = new Task.Input(null, -1, -1);
    put(store, "b");
    store.commit(Map.of(CHANGELOG, 7L, OTHER, -4L));
    for (int opening = 0; opening < 2; opening++) {
      store.close();
      store.close();
      assertThatThrownBy(() -> store.get(key("a"))).isInstanceOf(InvalidStateStoreException.class);
      store.init(task, store);
      assertThat(keys(store)).containsExactly("a", "b");
      assertThat(List.of(store.committedOffset(CHANGELOG), store.committedOffset(OTHER)))
          .containsExactly(7L, -4L);
      assertThat(store.getPosition())
          .isEqualTo(Position.emptyPosition().withComponent("input", 2, 41))
          .isSameAs(store.getPosition());
    }
  }

  /** Users' state directories hold these entries, so later versions must go on reading them. */
  @Test
  void theMetadataIsStoredAsDocumented() {
    Task task = task(AT_LEAST_ONCE);
    var store = open(task, VarveStores.timestampedKeyValueStore("s"));
    task.input = new Task.Input("input", 2, 41);
    put(store, "a");
    store.commit(Map.of(CHANGELOG, 7L));
    put(store, "b");
    store.close();
    try (Varve db = Varve.builder().readOnly().open(task.directory.resolve("varve/s"))) {
      assertThat(new HashMap<>(db.keyspace("kafka-streams").asMap(Codecs.STRING, Codecs.STRING)))
          .isEqualTo(
              Map.of(
                  "format",
                  "TIMESTAMPED",
                  "uncommitted",
                  "at_least_once",
                  "offset/app-s-changelog/2",
                  "7",
                  "position/input/2",
                  "41"));
    }
  }

  @Test
  void aNullOffsetOrAnEmptyMapForgetsOffsetsAndNoData() {
    Task task = task(EXACTLY_ONCE_V2);
    var store = open(task);
    put(store, "a");
    store.commit(Map.of(CHANGELOG, 7L, OTHER, 8L));
    store.commit(Collections.singletonMap(OTHER, null));
    store.init(task, store);
    assertThat(Arrays.asList(store.committedOffset(CHANGELOG), store.committedOffset(OTHER)))
        .containsExactly(7L, null);
    store.commit(Map.of());
    store.init(task, store);
    assertThat(store.committedOffset(CHANGELOG)).isNull();
    assertThat(keys(store)).containsExactly("a");
  }

  @Test
  void afterAKillAnOffsetIsNeverAheadOfItsData() throws IOException {
    Task task = task(AT_LEAST_ONCE);
    var store = open(task);
    for (long offset = 0; offset < 3; offset++) {
      put(store, "k" + offset);
      store.commit(Map.of(CHANGELOG, offset));
      var survivor = open(task.afterKill(temp.resolve("killed" + offset), AT_LEAST_ONCE));
      assertThat(keys(survivor)).hasSize(survivor.committedOffset(CHANGELOG).intValue() + 1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "exactly_once_v2,exactly_once_v2",
    "exactly_once_v2,at_least_once",
    "at_least_once,exactly_once_v2"
  })
  void uncommittedWritesDoNotOutliveAKill(String before, String after) throws IOException {
    Task task = task(before);
    var store = open(task);
    put(store, "a");
    store.commit(Map.of(CHANGELOG, 0L)); // The first commit flushes.
    var survivor = open(task.afterKill(temp.resolve("killed"), after));
    assertThat(keys(survivor)).isEmpty();
    assertThat(survivor.committedOffset(CHANGELOG)).isNull();
  }

  @Test
  void norACloseWithoutACommit() {
    Task task = task(EXACTLY_ONCE_V2);
    var store = open(task);
    store.commit(Map.of(CHANGELOG, 0L));
    store.putAll(List.of(KeyValue.pair(key("aborted"), new byte[1])));
    store.close();
    store.init(task, store);
    assertThat(keys(store)).isEmpty();
    assertThat(store.committedOffset(CHANGELOG)).isNull();
  }

  @Test
  void aStoreWithNoChangelogKeepsWhatAProcessorWritesAsItCloses() {
    Task task = task(EXACTLY_ONCE_V2);
    var store = open(task);
    put(store, "a");
    store.commit(Map.of());
    put(store, "closed");
    store.init(task, store);
    assertThat(keys(store)).containsExactly("a", "closed");
  }

  @Test
  void aCommitThatComesTooSoonIsFlushedLater() {
    try (Varve db = Varve.builder().durability(Durability.UNLOGGED).manualCompaction().open(temp)) {
      CommitFlusher flusher = new CommitFlusher(db, Duration.ofMillis(500));
      for (int i = 0; i < 50; i++) {
        db.put(key("k" + i).get(), new byte[0]);
        flusher.afterCommit();
      }
      Child.await("the flush", () -> db.tables().stream().mapToLong(TableInfo::keys).sum() == 50);
      assertThat(db.tables()).hasSizeLessThan(25);
    }
  }

  @Test
  void neitherStoreTrustsItsStateOnceTheOtherHasRun() throws IOException {
    Task task = task(AT_LEAST_ONCE);
    var store = open(task);
    put(store, "deleted since");
    store.commit(Map.of(CHANGELOG, 0L));
    store.close();
    Path builtIn = Files.createDirectories(task.directory.resolve("rocksdb/s"));
    Files.createFile(builtIn.resolve("CURRENT"));
    store.init(task, store);
    assertThat(keys(store)).isEmpty();
    assertThat(store.committedOffset(CHANGELOG)).isNull();
    assertThat(builtIn).doesNotExist();
    assertThat(builtIn.getParent())
        .isDirectoryRecursivelyContaining("glob:**/s.before-varve-*/CURRENT");
  }

  @Test
  void aStandbyKeepsWhatItRestoredOverAKill() throws IOException {
    Task task = task(EXACTLY_ONCE_V2);
    var store = open(task);
    byte[] large = new byte[200 << 10];
    task.restorer.restoreAll(
        List.of(
            KeyValue.pair(key("a").get(), large),
            KeyValue.pair(key("b").get(), large),
            KeyValue.pair(key("a").get(), null),
            KeyValue.pair(key("c").get(), new byte[0])));
    store.commit(Map.of(CHANGELOG, 3L));
    var survivor = open(task.afterKill(temp.resolve("killed"), EXACTLY_ONCE_V2));
    assertThat(keys(survivor)).containsExactly("b", "c");
    assertThat(survivor.committedOffset(CHANGELOG)).isEqualTo(3);
  }

  @Test
  void theOffsetsOfAnOlderCheckpointFileAreNotTakenForOurs() throws IOException {
    Task task = task(AT_LEAST_ONCE);
    Path checkpoint =
        Files.createFile(Files.createDirectories(task.directory).resolve(".checkpoint"));
    var store = open(task);
    store.commit(Map.of(CHANGELOG, 1000L));
    Files.delete(checkpoint);
    assertThat(store.committedOffset(CHANGELOG)).isNull();
    store.commit(Map.of(CHANGELOG, 5L));
    assertThat(store.committedOffset(CHANGELOG)).isEqualTo(5);
  }

  @Test
  void anotherFormatIsRefusedAndLosesNothing() {
    Task task = task(AT_LEAST_ONCE);
    var store = open(task);
    put(store, "a");
    store.close();
    assertThatThrownBy(() -> open(task, VarveStores.timestampedKeyValueStore("s")))
        .isInstanceOf(ProcessorStateException.class)
        .hasMessageContainingAll("PLAIN", "TIMESTAMPED", task.directory.toString());
    assertThat(keys(open(task))).containsExactly("a");
  }

  @Test
  void aQueryWaitsForItsBoundAndAnIteratorEndsWithTheStore() {
    Task task = task(AT_LEAST_ONCE);
    var store = open(task);
    task.input = new Task.Input("input", 2, 10);
    put(store, "a");
    put(store, "b");
    Function<Position, QueryResult<byte[]>> ask =
        bound ->
            store.query(
                KeyQuery.<Bytes, byte[]>withKey(key("a")),
                PositionBound.at(bound),
                new QueryConfig(false));
    assertThat(ask.apply(Position.fromMap(Map.of("input", Map.of(2, 10L, 3, 99L)))).getResult())
        .isEqualTo(key("a").get());
    assertThat(ask.apply(Position.fromMap(Map.of("input", Map.of(2, 11L)))).getFailureReason())
        .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
    assertThat(ask.apply(Position.fromMap(Map.of("unseen", Map.of(2, 0L)))).getFailureReason())
        .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
    assertThat(store.approximateNumEntries()).isEqualTo(2);
    assertThatThrownBy(() -> store.put(Bytes.wrap(new byte[70_000]), new byte[0]))
        .isInstanceOf(ProcessorStateException.class)
        .hasMessageContaining("64 KiB");

    var entries = store.all();
    entries.next();
    store.close();
    assertThatThrownBy(entries::hasNext).isInstanceOf(InvalidStateStoreException.class);
    assertThat(ask.apply(Position.emptyPosition()).getFailureReason())
        .isEqualTo(FailureReason.STORE_EXCEPTION);
  }

  @Test
  void theStoresOfAnInstanceShareOneBudgetAndItsThreads() {
    int budget = 4 << 20;
    Task task = task(AT_LEAST_ONCE);
    task.config.put(VarveStores.MEMORY_BUDGET_CONFIG, String.valueOf(budget));
    List<OpenStateStore> states =
        IntStream.range(0, 20)
            .mapToObj(i -> OpenStateStore.open(task, "s" + i, "PLAIN", false))
            .toList();
    for (int i = 0; i < 100_000; i++) {
      states.get(i % states.size()).put(key("k" + i).get(), new byte[100]);
    }
    assertThat(states.stream().mapToLong(state -> state.db.stats().memtableBytes()).sum())
        .isBetween(1L, budget * 3L / 4);
    assertThat(varveThreads()).isBetween(1L, 4L);
    states.forEach(OpenStateStore::close);
    Child.await("the threads to end", () -> varveThreads() == 0);

    task.config.put(VarveStores.MEMORY_BUDGET_CONFIG, "12");
    assertThatThrownBy(() -> open(task))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(VarveStores.MEMORY_BUDGET_CONFIG);
  }

  private static long varveThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("varve"))
        .count();
  }
}
