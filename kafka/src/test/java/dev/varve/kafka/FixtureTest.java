package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The task directories that released versions wrote, as bytes in the repository. Every later Varve
 * must open them whole. Version 0.1.0 wrote {@code format-1}, and had only key-value stores.
 * Version 0.2.0 wrote {@code format-2}.
 */
class FixtureTest {
  private static final TopicPartition CHANGELOG = new TopicPartition("app-changelog", 2);
  private static final long MINUTE = 60_000;
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final int WRITES = 60;

  private static StateStore store(String name, Duration retention) {
    VarveStores stores = new VarveStores();
    DslStoreFormat format =
        name.endsWith("timestamped")
            ? DslStoreFormat.TIMESTAMPED
            : name.endsWith("headers") ? DslStoreFormat.HEADERS : DslStoreFormat.PLAIN;
    EmitStrategy emit =
        name.contains("on-close") ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
    if (name.startsWith("windows")) {
      boolean duplicates = name.contains("duplicates");
      return stores
          .windowStore(new DslWindowParams(name, retention, SIZE, duplicates, emit, false, format))
          .get();
    } else if (name.startsWith("sessions")) {
      return stores.sessionStore(new DslSessionParams(name, retention, emit, format)).get();
    }
    return stores.keyValueStore(new DslKeyValueParams(name, format)).get();
  }

  /**
   * Writes the fixture of a new version. The arguments are its directory and the names of its
   * stores. Each gets overwrites, deletions and two tables; windows and sessions also get several
   * segments, and one that has expired.
   */
  public static void main(String[] args) throws IOException {
    Task task = new Task(Path.of(args[0]), StreamsConfig.EXACTLY_ONCE_V2);
    List<String> expected = new ArrayList<>();
    for (String name : List.of(args).subList(1, args.length)) {
      StateStore store = store(name, Duration.ofMinutes(5));
      store.init(task, store);
      put(store, "expired", 0, "gone");
      put(store, "expired", 0, store instanceof KeyValueStore ? null : "gone");
      boolean duplicates = name.contains("duplicates");
      Map<String, String> model = new TreeMap<>();
      Random random = new Random(1);
      for (int i = 1; i <= WRITES; i++) {
        task.input = new Task.Input("input", 2, i);
        String key = "k" + random.nextInt(store instanceof KeyValueStore ? 20 : 4);
        long time = (10 + random.nextInt(5)) * MINUTE;
        String value = !duplicates && random.nextInt(5) == 0 ? null : "v" + i;
        String line = put(store, key, time, value);
        model.compute(
            duplicates ? line + i : line, (same, old) -> value == null ? null : line + value);
        if (i % (WRITES / 2) == 0) {
          store.commit(Map.of(CHANGELOG, (long) i));
        }
      }
      store.close();
      model.values().forEach(line -> expected.add(name + " " + line));
    }
    Files.write(task.directory.resolve("expected.txt"), expected);
  }

  /** Returns the entry's line in {@code expected.txt}, up to the value. */
  @SuppressWarnings("unchecked")
  private static String put(StateStore store, String key, long time, String value) {
    Bytes keyBytes = Bytes.wrap(key.getBytes(UTF_8));
    byte[] valueBytes = value == null ? null : value.getBytes(UTF_8);
    if (store instanceof KeyValueStore) {
      ((KeyValueStore<Bytes, byte[]>) store).put(keyBytes, valueBytes);
      return key + "=";
    }
    long end = time + SIZE.toMillis();
    if (store instanceof WindowStore) {
      ((WindowStore<Bytes, byte[]>) store).put(keyBytes, valueBytes, time);
    } else {
      ((SessionStore<Bytes, byte[]>) store)
          .put(new Windowed<>(keyBytes, new SessionWindow(time, end)), valueBytes);
    }
    return "[" + key + "@" + time + "/" + end + "]=";
  }

  /** A longer retention makes the opening copy the entries into other segments. */
  @ParameterizedTest
  @CsvSource({"format-1, 5", "format-2, 5", "format-2, 60"})
  void opensWhole(String fixture, int retentionMinutes, @TempDir Path temp) throws IOException {
    Task task =
        new Task(Path.of("src/test/fixtures", fixture), StreamsConfig.EXACTLY_ONCE_V2)
            .afterKill(temp.resolve("task"), StreamsConfig.EXACTLY_ONCE_V2);
    List<String> expected = Files.readAllLines(task.directory.resolve("expected.txt"));
    assertThat(expected).hasSizeGreaterThan(40);
    // The second opening reads what the first has upgraded.
    for (int opening = 0; opening < 2; opening++) {
      List<String> found = new ArrayList<>();
      for (String name : task.directory.resolve("varve").toFile().list()) {
        StateStore store = store(name, Duration.ofMinutes(retentionMinutes));
        store.init(task, store);
        contents(store).forEach(line -> found.add(name + " " + line));
        assertThat(store.committedOffset(CHANGELOG)).as(name).isEqualTo(WRITES);
        assertThat(store.getPosition())
            .as(name)
            .isEqualTo(Position.emptyPosition().withComponent("input", 2, WRITES));
        store.close();
      }
      assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /**
   * Windows and sessions are read both by key and by time, which takes the index if it is there.
   */
  @SuppressWarnings("unchecked")
  private static List<String> contents(StateStore store) {
    if (store instanceof KeyValueStore) {
      return lines(((KeyValueStore<Bytes, byte[]>) store).all());
    }
    List<String> byKey;
    List<String> byTime;
    if (store instanceof WindowStore) {
      var windows = (WindowStore<Bytes, byte[]>) store;
      byKey = lines(windows.fetch(null, null, 0, Long.MAX_VALUE));
      byTime = lines(windows.all());
    } else {
      var sessions = (SessionStore<Bytes, byte[]>) store;
      byKey = lines(sessions.fetch(null, null));
      byTime = lines(sessions.findSessions(0, Long.MAX_VALUE));
    }
    assertThat(byTime).containsExactlyInAnyOrderElementsOf(byKey);
    return byKey;
  }

  private static List<String> lines(KeyValueIterator<?, byte[]> entries) {
    List<String> lines = new ArrayList<>();
    try (entries) {
      entries.forEachRemaining(
          entry -> lines.add(entry.key + "=" + new String(entry.value, UTF_8)));
    }
    return lines;
  }
}
