package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Event;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.KeyspaceLoader;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IngestionTest {
  private static final int KEYS = 20_000;

  private final Rig rig = new Rig();
  private final VarveBuilder settings =
      Varve.builder().durability(Durability.UNLOGGED).memtableBytes(64 << 10);

  private static void fill(KeyspaceLoader load, IntUnaryOperator order) {
    IntStream.range(0, KEYS).map(order).forEach(i -> load.put(key(i), value(i)));
  }

  private static int scattered(int i) {
    return i * 7919 % KEYS;
  }

  private long tablesCreatedBy(IntUnaryOperator order) {
    try (Varve db = rig.open(settings.manualCompaction());
        Ingestion load = db.ingest()) {
      AtomicLong created = new AtomicLong();
      rig.disk.decideBy(
          operation -> {
            created.addAndGet(
                operation.type() == Operation.Type.CREATE
                        && operation.path().toString().endsWith(".sst")
                    ? 1
                    : 0);
            return Operation.Fate.SUCCEED;
          });
      int before = db.tables().size();
      fill(load, order);
      assertThat(load.commit()).isEqualTo(KEYS);
      assertThat(Rig.entries(db))
          .isEqualTo(IntStream.range(0, KEYS).mapToObj(i -> new Entry(key(i), value(i))).toList());
      assertThat(rig.files(".sst")).hasSameSizeAs(db.tables());
      db.verify();
      return created.get() - (db.tables().size() - before);
    }
  }

  @Test
  void onlyInputThatOverlapsItselfNeedsTemporaryTables() {
    assertThat(tablesCreatedBy(i -> i)).isZero();
    assertThat(tablesCreatedBy(i -> KEYS - 1 - i)).isZero();
    assertThat(tablesCreatedBy(IngestionTest::scattered)).isPositive();
  }

  @Test
  void itIsNewerThanWritesMadeWhileItWasOpenAndIsHiddenFromSnapshots() {
    try (Varve db = rig.open(settings);
        Ingestion load = db.ingest()) {
      fill(load, IngestionTest::scattered);
      load.put(key(2), key(2), Instant.ofEpochMilli(rig.scheduler.currentTimeMillis() + 5000));
      db.put(key(1), key(1));
      db.deleteRange(KeyRange.from(key(100)));
      try (Snapshot before = db.snapshot()) {
        load.commit();
        db.add(key(-1), 1);
        for (Runnable stage : List.<Runnable>of(() -> {}, db::awaitIdle, db::compact)) {
          stage.run();
          assertThat(Rig.entries(before)).containsExactly(new Entry(key(1), key(1)));
          assertThat(db.get(key(1))).isEqualTo(value(1));
          assertThat(Rig.entries(db)).hasSize(KEYS + 1);
        }
      }
      rig.idle(5);
      assertThat(db.get(key(2))).isNull();
    }
  }

  @Test
  void aLargeRunIsMergedDownAPieceAtATime() {
    List<Event> events = new ArrayList<>();
    try (Varve db = rig.open(settings.listener(events::add))) {
      for (int round = 0; round < 2; round++) {
        try (Ingestion load = db.ingest()) {
          fill(load, i -> i);
          load.commit();
        }
        db.awaitIdle();
      }
      rig.runTasks();
      long size = db.stats().tableBytes();
      assertThat(size).isLessThan(KEYS * 100L);
      assertThat(events)
          .filteredOn(Event.Compacted.class::isInstance)
          .isNotEmpty()
          .allMatch(event -> ((Event.Compacted) event).bytesWritten() < size / 2);
    }
  }

  @Test
  void oneThatDoesNotCommitLeavesNoFileAndNoKeyspace() {
    Varve db = rig.open(settings);
    Ingestion closed = db.ingest();
    fill(closed.keyspace("new"), IngestionTest::scattered);
    assertThat(rig.files(".sst")).hasSizeGreaterThan(10);
    Rig killed = new Rig(rig.disk.afterKill());
    try (Varve recovered = killed.open(settings)) {
      assertThat(recovered.keyspaces()).isEmpty();
      assertThat(killed.files(".sst")).isEmpty();
    }
    closed.close();
    assertThat(rig.files(".sst")).isEmpty();
    assertThat(db.findKeyspace("new")).isEmpty();
    assertThatThrownBy(closed::commit).hasMessage("the ingestion has ended");

    Ingestion overtaken = db.ingest();
    fill(overtaken, IngestionTest::scattered);
    db.close();
    assertThat(rig.files(".sst")).hasSizeLessThan(2);
    assertThat(rig.disk.openHandles()).isZero();
    assertThatThrownBy(overtaken::commit).hasMessageEndingWith("is closed");
  }

  @Test
  void aKeyspaceMayBeCreatedOrDroppedMeanwhile() {
    try (Varve db = rig.open(settings);
        Ingestion first = db.ingest();
        Ingestion second = db.ingest()) {
      first.keyspace("users").put(key(1), value(1));
      second.keyspace("users").put(key(2), value(2));
      db.keyspace("other").put(key(4), value(4));
      db.keyspace("users").put(key(3), value(3));
      assertThat(first.commit()).isEqualTo(1);
      assertThat(Rig.entries(db.keyspace("users")))
          .extracting(Entry::key)
          .containsExactly(key(1), key(3));
      db.dropKeyspace("users");
      assertThatThrownBy(second::commit).hasMessageContaining("has been dropped");
      assertThat(db.keyspaces()).containsExactly("other");
    }
  }

  @Test
  void aFullDiskEndsTheIngestionAndNotTheStore() {
    try (Varve db = rig.open(settings);
        Ingestion load = db.ingest()) {
      assertThatThrownBy(() -> load.put(new byte[70_000], key(1)))
          .hasMessageContaining("over the limit");
      fill(load, IngestionTest::scattered);
      rig.disk.decideBy(
          operation ->
              operation.type() == Operation.Type.APPEND
                  ? Operation.Fate.NO_SPACE
                  : Operation.Fate.SUCCEED);
      assertThatThrownBy(load::commit).isInstanceOf(VarveException.class);
      rig.disk.decideBy(operation -> Operation.Fate.SUCCEED);
      assertThat(rig.files(".sst")).isEmpty();
      db.put(key(1), key(1));
      assertThat(Rig.entries(db)).hasSize(1);
    }
  }

  /** The commit flushes once while others can still write, and again under the write lock. */
  @Test
  void aWriteThatGetsInDuringTheCommitsFirstFlushIsKept() {
    Varve db = rig.open(settings);
    db.put(key(1), value(1));
    try (Ingestion load = db.ingest()) {
      load.put(key(2), value(2));
      AtomicInteger tables = new AtomicInteger();
      rig.disk.observe(
          operation -> {
            boolean isTable =
                operation.type() == Operation.Type.CREATE
                    && operation.path().toString().endsWith(".sst");
            if (isTable && tables.incrementAndGet() == 2) {
              db.write(new WriteBatch().put(key(2), key(2)).put(key(3), value(3)));
            }
          });
      load.commit();
    }
    List<Entry> expected =
        IntStream.of(1, 2, 3).mapToObj(i -> new Entry(key(i), value(i))).toList();
    assertThat(Rig.entries(db)).isEqualTo(expected);
    assertThat(Rig.entries(new Rig(rig.disk.afterPowerLoss(new Random(1))).open(settings)))
        .isEqualTo(expected);
  }
}
