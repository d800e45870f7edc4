package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Window and session stores over restarts, and over changes of store. */
class WindowStoreTest {
  private static final Bytes KEY = Bytes.wrap(new byte[] {1});
  private static final long MINUTE = 60_000;

  @TempDir Path temp;

  private static WindowStore<Bytes, byte[]> open(Task task, int retentionMinutes) {
    var store =
        VarveStores.windowStore(
                "w", Duration.ofMinutes(retentionMinutes), Duration.ofMinutes(1), false)
            .get();
    store.init(task, store);
    return store;
  }

  private static List<Long> minutesOf(WindowStore<Bytes, byte[]> store) {
    List<Long> starts = new ArrayList<>();
    try (var windows = store.fetch(KEY, 0, Long.MAX_VALUE)) {
      windows.forEachRemaining(window -> starts.add(window.key / MINUTE));
    }
    return starts;
  }

  @Test
  void streamTimeOutlivesARestartAndAChangeOfRetentionLosesNothing() {
    Task task = new Task(temp, StreamsConfig.AT_LEAST_ONCE);
    var store = open(task, 4);
    LongStream.range(0, 10).forEach(minute -> store.put(KEY, new byte[1], minute * MINUTE));
    store.put(KEY, null, 10 * MINUTE);
    store.init(task, store);
    store.put(KEY, new byte[1], MINUTE);
    assertThat(minutesOf(store)).containsExactly(7L, 8L, 9L);
    store.close();
    for (int retention : new int[] {10, 30, 30}) {
      var longer = open(task, retention);
      assertThat(minutesOf(longer)).containsExactly(6L, 7L, 8L, 9L);
      longer.close();
    }
  }

  private TopologyTestDriver start(boolean varve, boolean logged) {
    StreamsBuilder builder = new StreamsBuilder();
    var grouped =
        builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())).groupByKey();
    Materialized<String, Long, WindowStore<Bytes, byte[]>> windows = Materialized.as("w");
    Materialized<String, Long, SessionStore<Bytes, byte[]>> sessions = Materialized.as("s");
    grouped
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
        .count(logged ? windows : windows.withLoggingDisabled());
    grouped
        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofMinutes(1)))
        .count(logged ? sessions : sessions.withLoggingDisabled());
    Properties config = new Properties();
    config.putAll(
        Map.of(
            "application.id",
            "app",
            "state.dir",
            temp.resolve(String.valueOf(varve)).toString(),
            VarveStores.MEMORY_BUDGET_CONFIG,
            256 << 10));
    if (varve) {
      config.put("dsl.store.suppliers.class", VarveStores.class);
    }
    return new TopologyTestDriver(builder.build(), config);
  }

  private static double metric(TopologyTestDriver driver, String name) {
    return driver.metrics().entrySet().stream()
        .filter(
            each ->
                each.getKey().name().equals(name)
                    && "w".equals(each.getKey().tags().get("varve-state-id")))
        .mapToDouble(each -> (Double) each.getValue().metricValue())
        .findAny()
        .orElseThrow();
  }

  @Test
  void expiredSegmentsGiveTheirSpaceBackAsKafkasMetricsShow() {
    try (TopologyTestDriver driver = start(true, true)) {
      var input = driver.createInputTopic("in", new StringSerializer(), new StringSerializer());
      IntStream.range(0, 3000)
          .forEach(i -> input.pipeInput(new UUID(Long.reverse(i), i).toString(), "", 1 + i));
      double before = metric(driver, "table-bytes");
      assertThat(before).isGreaterThan(30_000);
      assertThat(metric(driver, "filter-skips-total")).isPositive();
      input.pipeInput("late", "", 10 * MINUTE);
      Child.await("the space", () -> metric(driver, "table-bytes") < before / 10);
    }
  }

  @Test
  void storesWithNoChangelogTakeOverWhatRocksDbHas() throws IOException {
    try (TopologyTestDriver driver = start(false, false)) {
      driver
          .createInputTopic("in", new StringSerializer(), new StringSerializer())
          .pipeInput("k", "", 5);
      driver.getAllStateStores().values().forEach(StateStore::close);
      Files.createDirectories(temp.resolve("true/app"));
      new Task(temp.resolve("false/app/0_0"), "").afterKill(temp.resolve("true/app/0_0"), "");
    }
    try (TopologyTestDriver driver = start(true, false)) {
      driver
          .createInputTopic("in", new StringSerializer(), new StringSerializer())
          .pipeInput("k", "", 6);
      assertThat(driver.<String, Long>getWindowStore("w").fetch("k", 0)).isEqualTo(2);
      assertThat(driver.<String, Long>getSessionStore("s").fetchSession("k", 5, 6)).isEqualTo(2);
      assertThat(temp.resolve("true/app/0_0/w")).doesNotExist();
    }
  }

  @Test
  void anEntryThatAKillLeftAfterTheLastCommitIsFound() throws IOException {
    Task task = new Task(temp.resolve("task"), StreamsConfig.AT_LEAST_ONCE);
    var store = open(task, 4);
    store.put(KEY, new byte[1], 0);
    store.commit(Map.of(new TopicPartition("changelog", 2), 1L));
    store.put(KEY, new byte[1], 3 * MINUTE);
    ((VarveStateStore) store).run(open -> open.db.flush());
    var restarted = open(task.afterKill(temp.resolve("killed"), StreamsConfig.AT_LEAST_ONCE), 4);
    assertThat(minutesOf(restarted)).containsExactly(0L, 3L);
    restarted.close();
    store.close();
  }

  @Test
  void aTimestampedSupplierServesOneStoreOfTheDsl() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("in", Consumed.with(Serdes.String(), Serdes.String()))
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
        .count(
            Materialized.as(
                VarveStores.timestampedWindowStore(
                    "w", Duration.ofMinutes(1), Duration.ofMinutes(1), false)));
    Properties config = new Properties();
    config.put("state.dir", temp.toString());
    try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config)) {
      driver
          .createInputTopic("in", new StringSerializer(), new StringSerializer())
          .pipeInput("k", "", 5);
      assertThat(driver.<String, Long>getTimestampedWindowStore("w").fetch("k", 0).timestamp())
          .isEqualTo(5);
      assertThat(metric(driver, "writes-total")).isPositive();
    }
  }
}
