package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.api.WriteBatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangeDeletionTest {
  private final Rig rig = new Rig();
  private final VarveBuilder settings = Varve.builder().durability(Durability.UNLOGGED);

  @Test
  void noFilterHidesOneAndExplainShowsIt() {
    try (Varve db = rig.open(settings.manualCompaction())) {
      Rig.load(db, 100, 100);
      db.write(
          new WriteBatch()
              .deleteRange(KeyRange.all())
              .put(key(1), value(1))
              .put(key(199), value(1)));
      db.flush();
      assertThat(db.explain(key(50)).steps())
          .extracting(Step::verdict)
          .containsExactly(Verdict.FILTERED, Verdict.FILTERED, Verdict.RANGE_DELETED);
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }

  @Test
  void aScanJumpsOverADeletedRange() {
    try (Varve db = rig.open(settings.manualCompaction())) {
      Rig.load(db, 50_000, 25_000);
      db.deleteRange(KeyRange.between(key(2), key(99_998)));
      assertThat(Rig.entries(db)).hasSize(2);
      assertThat(Rig.entries(db.scanReverse(KeyRange.all()))).hasSize(2);
      assertThat(db.stats().blocksRead()).isLessThan(20);
    }
  }

  /** Were a read or a write to visit each deletion, this would take hours. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void readsStayCheapAfter100000OfThem(boolean nested) {
    int count = 100_000;
    try (Varve db = rig.open(settings)) {
      Rig.load(db, 2 * count, 2 * count);
      for (int i = 0; i < count; i++) {
        int at = nested ? i : (int) (i * 7919L % count);
        db.deleteRange(
            nested
                ? KeyRange.until(key(2 * at + 1))
                : KeyRange.between(key(4 * at), key(4 * at + 1)));
      }
      for (int stage = 0; stage < 2; stage++) {
        Stats before = db.stats();
        for (int i = 0; i < 2 * count; i += 7) {
          assertThat(db.get(key(2 * i)))
              .isEqualTo((nested ? i < count : i % 2 == 0) ? null : value(2 * i));
          try (Scan scan = db.scan(KeyRange.from(key(2 * i)))) {
            assertThat(scan.iterator().hasNext()).isTrue();
          }
        }
        Stats work = db.stats().minus(before);
        assertThat(work.blocksRead()).isLessThan(4 * work.lookups());
        assertThat(Rig.entries(db)).hasSize(count);
        db.awaitIdle();
      }
      assertThat(db.tables().stream().mapToLong(TableInfo::keys).sum()).isEqualTo(count);
      assertThat(rangeTombstonesIn(db)).isZero();
    }
  }

  @Test
  void thoseThatFreeLittleDoNotPileUp() {
    try (Varve db = rig.open(settings.memtableBytes(64 << 10))) {
      Rig.load(db, 20_000, 20_000);
      for (int i = 0; i < 5000; i++) {
        db.deleteRange(KeyRange.prefix(key(2 * (i * 7919 % 20_000) + 1)));
        rig.runTasks();
      }
      assertThat(rangeTombstonesIn(db)).isLessThan(5000);
      db.compact();
      assertThat(rangeTombstonesIn(db)).isZero();
    }
  }

  @Test
  @Tag("slow")
  void aQueueTrimmedByRangeStaysFast() {
    try (Varve db = rig.open(settings.memtableBytes(1 << 20))) {
      for (int head = 0; head < 20_000; head++) {
        db.put(key(head), value(head));
        assertThat(Rig.entries(db)).hasSize(1);
        db.deleteRange(KeyRange.until(key(head + 1)));
        rig.runTasks();
      }
      assertThat(db.stats().deadEntriesSkipped() / 20_000).isLessThan(200);
    }
  }

  @Test
  void aSnapshotsOldDeletionDoesNotCatchANewerValueThatCompactionRenumbers() {
    try (Varve db = rig.open(settings.manualCompaction())) {
      db.put(key(1), value(1));
      db.flush();
      db.deleteRange(KeyRange.all());
      db.put(key(1), value(2));
      try (Snapshot then = db.snapshot()) {
        db.compact();
        db.compact();
        assertThat(then.get(key(1))).isEqualTo(value(2));
      }
    }
  }

  private static long rangeTombstonesIn(Varve db) {
    return new Inspector(db)
        .tables().stream().mapToLong(table -> table.properties().rangeTombstones()).sum();
  }

  @Test
  void theTablesOfADeletedRangeAreDroppedUnread() {
    try (Varve db = rig.open(settings.memtableBytes(256 << 10))) {
      Rig.load(db, 40_000, 40_000);
      db.compact();
      long stored = db.stats().tableBytes();
      long readBefore = rig.disk.bytesRead();
      db.deleteRange(KeyRange.all());
      db.compact();
      assertThat(db.tables()).isEmpty();
      assertThat(rig.disk.bytesRead() - readBefore).isLessThan(stored / 50);
    }
  }

  /** A snapshot keeps them all, in many tables and blocks, and the cache has room for few. */
  @Test
  @Tag("full")
  void manyThatASnapshotKeepsAreReadFromTheirTables() {
    int count = 20_000;
    try (Varve db = rig.open(settings.memoryBudget(256 << 10))) {
      Rig.load(db, count, count);
      Snapshot before = db.snapshot();
      IntStream.range(0, count / 2)
          .map(i -> 4 * (i * 7919 % (count / 2)))
          .forEach(i -> db.deleteRange(KeyRange.between(key(i), key(i + 1))));
      db.compact();
      db.verify();

      assertThat(rangeTombstonesIn(db)).isEqualTo(count / 2);
      for (int i = 0; i < 2 * count; i += 14) {
        assertThat(db.get(key(i))).isEqualTo(i % 4 == 0 ? null : value(i));
        assertThat(before.get(key(i))).isEqualTo(value(i));
      }
      assertThat(Rig.entries(db.scanReverse(KeyRange.all()))).hasSize(count / 2);
      assertThat(db.stats().cacheBytes()).isLessThan(128 << 10);
    }
  }

  /** The snapshot closes before each of the flush's disk operations in turn. */
  @Test
  void aSnapshotThatClosesDuringAFlushBringsNothingBack() {
    for (int closeAt = 0; closeAt < 20; closeAt++) {
      Rig each = new Rig();
      try (Varve db = each.open(settings.manualCompaction().memtableBytes(8 << 20))) {
        Rig.load(db, 5_000, 10_000);
        db.deleteRange(KeyRange.between(key(8_000), key(9_000)));
        Snapshot snapshot = db.snapshot();
        db.deleteRange(KeyRange.from(key(9_998)));
        AtomicInteger left = new AtomicInteger(closeAt);
        each.disk.beforeEachOperation(
            () -> {
              if (left.getAndDecrement() == 0) {
                snapshot.close();
              }
            });
        db.flush();
        assertThat(Rig.entries(db).size()).as("closed at %d", closeAt).isEqualTo(4_499);
      }
    }
  }

  @Test
  void keysThatOnlyASnapshotSeesAreNeitherScannedNorEstimated() {
    try (Varve db = rig.open(settings)) {
      Rig.load(db, 20_000, 20_000);
      try (Snapshot snapshot = db.snapshot()) {
        db.deleteRange(KeyRange.all());
        db.compact();
        long blocks = db.stats().blocksRead();
        assertThat(Rig.entries(db)).isEmpty();
        assertThat(db.stats().blocksRead()).isEqualTo(blocks);
        assertThat(db.estimate(KeyRange.all()).keys()).isZero();
        assertThat(Rig.entries(snapshot)).hasSize(20_000);
      }
    }
  }
}
