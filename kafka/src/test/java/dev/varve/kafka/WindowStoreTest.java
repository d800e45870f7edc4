package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Window and session stores over restarts. */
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
  void streamTimeStartsAgainAtARestartAndAChangeOfRetentionLosesNothing() {
    Task task = new Task(temp, StreamsConfig.AT_LEAST_ONCE);
    var store = open(task, 4);
    LongStream.range(0, 10).forEach(minute -> store.put(KEY, new byte[1], minute * MINUTE));
    store.put(KEY, null, 10 * MINUTE);
    assertThat(minutesOf(store)).containsExactly(7L, 8L, 9L);
    store.init(task, store);
    store.put(KEY, new byte[1], MINUTE);
    assertThat(minutesOf(store)).containsExactly(1L, 6L, 7L, 8L, 9L);
    store.put(KEY, null, 10 * MINUTE);
    assertThat(minutesOf(store)).containsExactly(7L, 8L, 9L);
    store.close();
    for (int retention : new int[] {10, 30, 30}) {
      var longer = open(task, retention);
      assertThat(minutesOf(longer)).containsExactly(6L, 7L, 8L, 9L);
      longer.close();
    }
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
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("in")
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
        .count(Materialized.as("w"));
    try (var app = new Application(temp, Map.of(VarveStores.MEMORY_BUDGET_CONFIG, 128 << 10))) {
      TopologyTestDriver driver = app.onVarve().start(builder.build());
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
      assertThat(metric(driver, "compacted-reason-bytes-total")).isNotNegative();
    }
  }
}
