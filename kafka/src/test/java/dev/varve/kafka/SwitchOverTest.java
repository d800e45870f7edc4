package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LONG;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.internals.StateDirectory;
import org.apache.kafka.streams.processor.internals.StreamTask;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** An application loses nothing by moving from the built-in stores to Varve. */
class SwitchOverTest {
  private static final long YEAR = Duration.ofDays(365).toMillis();

  @TempDir Path temp;

  /** Counts by key, by window and by session, in stores that have logging disabled. */
  private static Topology unlogged(EmitStrategy emit) {
    StreamsBuilder builder = new StreamsBuilder();
    var grouped = builder.<String, String>stream("in").groupByKey();
    grouped.count(
        Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("keys").withLoggingDisabled());
    grouped
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
        .emitStrategy(emit)
        .count(
            Materialized.<String, Long, WindowStore<Bytes, byte[]>>as("windows")
                .withLoggingDisabled());
    grouped
        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofMinutes(1)))
        .emitStrategy(emit)
        .count(
            Materialized.<String, Long, SessionStore<Bytes, byte[]>>as("sessions")
                .withLoggingDisabled());
    return builder.build();
  }

  private static List<Object> contents(TopologyTestDriver driver) {
    List<Object> all = new ArrayList<>();
    for (var entries :
        List.of(
            driver.getTimestampedKeyValueStore("keys").all(),
            driver.getTimestampedWindowStore("windows").all(),
            driver.getSessionStore("sessions").fetch("a", "z"))) {
      try (entries) {
        entries.forEachRemaining(entry -> all.add(entry.toString()));
      }
    }
    return all;
  }

  @ParameterizedTest
  @CsvSource({"default, false", "default, true", "headers, false", "headers, true"})
  void storesWithNoChangelogTakeOverAllThatRocksDbHas(String format, boolean emitsOnClose)
      throws IOException {
    EmitStrategy emit = emitsOnClose ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
    try (var app = new Application(temp, Map.of(StreamsConfig.DSL_STORE_FORMAT_CONFIG, format))) {
      // After a restart, windows from before a far-future one are kept beside it.
      app.start(unlogged(emit));
      app.send("in", "future", "", YEAR);
      app.stop();
      app.start(unlogged(emit));
      for (int i = 0; i < 10; i++) {
        app.send("in", "k" + i % 3, "", 5 + 1000L * i);
      }
      List<Object> expected = contents(app.driver());
      var position = app.driver().getAllStateStores().get("keys").getPosition().copy();
      assertThat(expected).hasSize(3 * 4);
      app.stop();

      app.onVarve().start(unlogged(emit));
      assertThat(contents(app.driver())).containsExactlyInAnyOrderElementsOf(expected);
      app.kill();
      for (String store : List.of("rocksdb/keys", "windows", "sessions")) {
        assertThat(app.directory().resolve("0_0").resolve(store)).doesNotExist();
      }
      app.start(unlogged(emit));
      assertThat(contents(app.driver())).containsExactlyInAnyOrderElementsOf(expected);
      assertThat(app.driver().getAllStateStores().get("keys").getPosition()).isEqualTo(position);
    }
  }

  @Test
  void aJoinWithNoChangelogKeepsItsDuplicatesAndItsUnmatchedRecords() throws IOException {
    try (var app = new Application(temp, Map.of())) {
      app.start(unloggedJoin());
      app.send("left", "k", "first", 1000);
      app.send("left", "k", "second", 1000);
      app.send("left", "unmatched", "alone", 1000);
      app.stop();
      app.onVarve().start(unloggedJoin());
      app.send("right", "k", "match", 2000);
      app.send("right", "closes the window", "", 60_000);
      assertThat(
              app.driver()
                  .createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                  .readValuesToList())
          .containsExactly("first+match", "second+match", "alone+null");
    }
  }

  private static Topology unloggedJoin() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream("left")
        .outerJoin(
            builder.<String, String>stream("right"),
            (left, right) -> left + "+" + right,
            JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(5)),
            StreamJoined.<String, String, String>as("join").withLoggingDisabled())
        .to("out");
    return builder.build();
  }

  /** Under exactly-once the built-in store would have Kafka delete the task's directory. */
  @Test
  void aStoreThatRocksDbDidNotCloseIsTakenOverToo() throws IOException {
    try (var app =
        new Application(
            temp,
            Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2))) {
      app.start(unlogged(EmitStrategy.onWindowUpdate()));
      app.send("in", "k", "", 5);
      app.stop();
      markAsOpen(app.directory().resolve("0_0/rocksdb/keys"));
      app.onVarve().start(unlogged(EmitStrategy.onWindowUpdate()));
      assertThat(app.driver().getKeyValueStore("keys").get("k")).isEqualTo(1L);
    }
  }

  /** Sets the flag that the built-in store has on disk from its first flush until it closes. */
  private static void markAsOpen(Path store) throws IOException {
    List<ColumnFamilyHandle> families = new ArrayList<>();
    try (RocksDB db =
        RocksDB.open(
            store.toString(),
            Stream.of("offsets", "default", "keyValueWithTimestamp")
                .map(name -> new ColumnFamilyDescriptor(name.getBytes(UTF_8)))
                .toList(),
            families)) {
      byte[] status = "status".getBytes(UTF_8);
      assertThat(db.get(families.get(0), status)).isEqualTo(new byte[Long.BYTES]);
      db.put(families.get(0), status, ByteBuffer.allocate(Long.BYTES).putLong(1).array());
      families.forEach(ColumnFamilyHandle::close);
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  @ParameterizedTest
  @CsvSource({"at_least_once, false", "exactly_once_v2, false", "exactly_once_v2, true"})
  void storesWithNoChangelogLoseNoCommitInAKill(String guarantee, boolean transactional)
      throws IOException {
    var settings =
        Map.of(
            StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
            guarantee,
            "enable.transactional.statestores",
            transactional);
    try (var app = new Application(temp, settings).onVarve()) {
      app.start(unlogged(EmitStrategy.onWindowUpdate()));
      for (int i = 0; i < 10; i++) {
        app.send("in", "k" + i % 3, "", 5 + 1000L * i);
      }
      List<Object> expected = contents(app.driver());
      app.kill();
      assertThat(contents(app.start(unlogged(EmitStrategy.onWindowUpdate()))))
          .hasSize(3 * 3)
          .isEqualTo(expected);
    }
  }

  @Test
  void withUpgradeFromTheAssignorLearnsTheOffsetsAndTheCheckpointFileDoesNot() throws Exception {
    StreamsBuilder builder = new StreamsBuilder();
    var grouped = builder.stream("in").groupByKey();
    grouped.count();
    grouped.count();
    try (var app = new Application(temp, Map.of(StreamsConfig.UPGRADE_FROM_CONFIG, "4.2"))) {
      app.onVarve().start(builder.build());
      for (int i = 0; i < 10; i++) {
        app.send("in", "k", "", i);
      }
      // These sums are what an instance reports to the assignor.
      Set<TaskId> tasks = Set.of(new TaskId(0, 0));
      StateDirectory directory = app.part("stateDirectory", StateDirectory.class);
      Map<TaskId, Long> sums = directory.taskOffsetSums(tasks);
      assertThat(sums.values()).singleElement(LONG).isGreaterThanOrEqualTo(20);

      app.driver().getAllStateStores().values().forEach(StateStore::close);
      assertThat(directory.taskOffsetSums(tasks)).isEqualTo(sums);
      // Kafka writes these to the file next. It shows an unknown offset as 0.
      assertThat(app.part("task", StreamTask.class).stateManager().changelogOffsets().values())
          .containsExactly(0L, 0L);
      app.stop();
    }
  }
}
