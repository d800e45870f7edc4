package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka 4.4's {@code enable.transactional.statestores}. */
class TransactionalStoreTest {
  private static final TopicPartition CHANGELOG = new TopicPartition("changelog", 2);
  private static final Bytes KEY = Bytes.wrap(new byte[] {1});

  @TempDir Path temp;

  private static Task transactional(Task task) {
    task.config.put("enable.transactional.statestores", "true");
    return task;
  }

  private static <K> List<String> drain(KeyValueIterator<K, byte[]> entries) {
    List<String> all = new ArrayList<>();
    entries.forEachRemaining(entry -> all.add(entry.key + "=" + entry.value[0]));
    return all;
  }

  private static List<String> shown(Map<Bytes, byte[]> model) {
    return model.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + entry.getValue()[0])
        .toList();
  }

  @Test
  void eachIsolationLevelMatchesItsModelAndAnAbortLeavesTheLastCommit() {
    Task task = transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2));
    var store = VarveStores.keyValueStore("s").get();
    store.init(task, store);
    store.commit(Map.of(CHANGELOG, 0L));
    NavigableMap<Bytes, byte[]> latest = new TreeMap<>();
    NavigableMap<Bytes, byte[]> committed = new TreeMap<>();
    Random random = new Random(1);
    for (int i = 1; i < 3000; i++) {
      Bytes key = Bytes.wrap(new byte[] {(byte) random.nextInt(30)});
      task.input = new Task.Input("input", 2, i);
      int choice = random.nextInt(100);
      if (choice < 92) {
        byte[] value = choice < 30 ? null : new byte[] {(byte) i};
        store.put(key, value);
        latest.compute(key, (same, old) -> value);
        assertThat(store.approximateNumUncommittedBytes()).isPositive();
      } else if (choice < 99) {
        store.commit(Map.of(CHANGELOG, (long) i));
        committed = new TreeMap<>(latest);
        assertThat(store.approximateNumUncommittedBytes()).isZero();
      } else {
        store.init(task, store);
        latest = new TreeMap<>(committed);
      }
      for (IsolationLevel level : IsolationLevel.values()) {
        NavigableMap<Bytes, byte[]> model =
            level == IsolationLevel.READ_COMMITTED ? committed : latest;
        assertThat(drain(store.readOnly(level).range(key, null)))
            .isEqualTo(shown(model.tailMap(key, true)));
        assertThat(drain(store.readOnly(level).reverseRange(null, key)))
            .isEqualTo(shown(model.headMap(key, true).descendingMap()));
        var result =
            store.query(
                KeyQuery.<Bytes, byte[]>withKey(key),
                PositionBound.unbounded(),
                new QueryConfig(false, level));
        assertThat(result.getResult()).isEqualTo(model.get(key));
        if (choice < 92) {
          assertThat(
                  Long.valueOf(i)
                      .equals(result.getPosition().getPartitionPositions("input").get(2)))
              .isEqualTo(level == IsolationLevel.READ_UNCOMMITTED);
        }
      }
    }
    store.close();
  }

  @Test
  void aKillKeepsTheLastCommitAndAnAbortedStreamTimeExpiresNothing() throws IOException {
    Task task = transactional(new Task(temp.resolve("task"), StreamsConfig.EXACTLY_ONCE_V2));
    var store =
        VarveStores.windowStore("w", Duration.ofMinutes(2), Duration.ofMinutes(1), false).get();
    store.init(task, store);
    store.put(KEY, new byte[] {1}, 0);
    store.commit(Map.of(CHANGELOG, 7L));
    store.put(KEY, new byte[] {2}, 600_000);
    assertThat(drain(store.fetch(KEY, 0, Long.MAX_VALUE))).containsExactly("600000=2");
    assertThat(
            drain(
                store
                    .readOnly(IsolationLevel.READ_COMMITTED)
                    .fetch(KEY, Instant.EPOCH, Instant.ofEpochSecond(1000))))
        .containsExactly("0=1");
    for (Task next :
        List.of(
            transactional(task.afterKill(temp.resolve("killed"), StreamsConfig.EXACTLY_ONCE_V2)),
            task)) {
      store.init(next, store);
      assertThat(store.committedOffset(CHANGELOG)).isEqualTo(7);
      assertThat(drain(store.fetch(KEY, 0, Long.MAX_VALUE))).containsExactly("0=1");
    }
    store.close();
  }

  @Test
  void committedReadersOnOtherThreadsSeeWholeCommitsUntilTheStoreCloses() {
    var store = VarveStores.keyValueStore("s").get();
    store.init(transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2)), store);
    Runnable read =
        () ->
            assertThatThrownBy(
                    () -> {
                      while (true) {
                        assertThat(
                                drain(store.readOnly(IsolationLevel.READ_COMMITTED).all()).stream()
                                    .map(entry -> entry.substring(entry.indexOf('=')))
                                    .distinct())
                            .hasSizeLessThan(2);
                        assertThat(drain(store.all())).doesNotHaveDuplicates();
                      }
                    })
                .isInstanceOf(InvalidStateStoreException.class);
    var readers =
        Stream.generate(() -> CompletableFuture.runAsync(read, task -> new Thread(task).start()))
            .limit(2)
            .toList();
    for (int round = 0; round < 3000; round++) {
      for (int key = 0; key < 10; key++) {
        store.put(Bytes.wrap(new byte[] {(byte) key}), new byte[] {(byte) round});
      }
      store.commit(Map.of(CHANGELOG, (long) round));
    }
    store.close();
    readers.forEach(CompletableFuture::join);
  }

  @Test
  void anIteratorDoesNotMeetTheWritesMadeWhileItIsOpen() {
    var store = VarveStores.keyValueStore("s").get();
    store.init(transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2)), store);
    IntStream.range(1, 4)
        .forEach(key -> store.put(Bytes.wrap(new byte[] {(byte) key}), new byte[] {1}));
    try (var all = store.all()) {
      IntStream.range(1, 9)
          .forEach(
              key ->
                  store.put(Bytes.wrap(new byte[] {(byte) key}), key == 3 ? null : new byte[] {2}));
      assertThat(drain(all)).containsExactly("\\x01=1", "\\x02=1", "\\x03=1");
    }
    store.close();
  }

  @Test
  void restoredRecordsReplaceUncommittedOnesAndCountAsCommitted() {
    Task task = transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2));
    var store =
        VarveStores.windowStore("w", Duration.ofMinutes(9), Duration.ofMinutes(1), false).get();
    store.init(task, store);
    store.put(KEY, new byte[] {1}, 400_000);
    task.restorer.restoreAll(windowsAt(KEY, 400_000));
    for (IsolationLevel level : IsolationLevel.values()) {
      assertThat(
              drain(store.readOnly(level).fetch(KEY, Instant.EPOCH, Instant.ofEpochSecond(1000))))
          .containsExactly("400000=2");
    }
    store.close();
  }

  private static List<KeyValue<byte[], byte[]>> windowsAt(Bytes key, long... starts) {
    return Arrays.stream(starts)
        .mapToObj(start -> ByteBuffer.allocate(13).put(key.get()).putLong(start).array())
        .map(changelogKey -> KeyValue.pair(changelogKey, new byte[] {2}))
        .toList();
  }

  @Test
  void restoredRecordsAdvanceTheCommittedStreamTime() {
    Task task = transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2));
    var store =
        VarveStores.windowStore("w", Duration.ofMinutes(2), Duration.ofMinutes(1), false).get();
    store.init(task, store);
    List<Runnable> steps =
        List.of(
            () -> task.restorer.restoreAll(windowsAt(KEY, 0, 150_000)),
            () -> {
              store.put(KEY, new byte[] {1}, 150_000);
              task.restorer.restoreAll(windowsAt(Bytes.wrap(new byte[] {9}), 100_000));
            },
            () -> store.commit(Map.of(CHANGELOG, 3L)));
    for (Runnable step : steps) {
      step.run();
      for (IsolationLevel level : IsolationLevel.values()) {
        assertThat(
                drain(store.readOnly(level).fetch(KEY, Instant.EPOCH, Instant.ofEpochSecond(1000))))
            .as("%s after step %d", level, steps.indexOf(step))
            .containsExactly("150000=2");
      }
    }
    store.close();
  }

  @Test
  void aCommittedViewFollowsItsStoreFromOneOpeningToTheNext() {
    Task task = transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2));
    var store = VarveStores.sessionStore("s", Duration.ofMinutes(2)).get();
    store.init(task, store);
    var view = store.readOnly(IsolationLevel.READ_COMMITTED);
    store.init(task, store);
    store.put(new Windowed<>(KEY, new SessionWindow(100_000, 100_000)), new byte[] {1});
    store.commit(Map.of(CHANGELOG, 1L));
    assertThat(drain(view.fetch(KEY))).hasSize(1);
    store.close();

    // Another retention makes the next opening copy the entries to another layout.
    var longer = VarveStores.sessionStore("s", Duration.ofMinutes(9)).get();
    var early = longer.readOnly(IsolationLevel.READ_COMMITTED);
    longer.init(task, longer);
    assertThat(drain(early.fetch(KEY))).hasSize(1);
    longer.close();
  }

  @Test
  void aStoreThatNoChangelogCouldRestoreStillDropsAnAbortedTransaction() {
    Task task = transactional(new Task(temp, StreamsConfig.EXACTLY_ONCE_V2));
    var store = VarveStores.keyValueStore("s").get();
    store.init(task, store);
    task.input = new Task.Input("input", 2, 5);
    store.put(KEY, new byte[] {1});
    store.init(task, store);
    assertThat(store.get(KEY)).isNull();
    store.close();
  }
}
