package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.LevelStats;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.api.WriteBatch;
import dev.varve.testkit.Samples;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What background work does to the tree, stepped by hand. */
class CompactionTest {
  private final Rig rig = new Rig();
  private final VarveBuilder tiny =
      Varve.builder().memtableBytes(8192).durability(Durability.UNLOGGED);

  private long storedKeys(Varve db) {
    return db.tables().stream().mapToLong(TableInfo::keys).sum();
  }

  @Test
  void levelsSettleWithMostOfTheDataInTheLast() {
    try (Varve db = rig.open(tiny)) {
      Rig.load(db, 20_000, Integer.MAX_VALUE);
      db.awaitIdle();
      List<LevelStats> levels = db.stats().levels();
      assertThat(levels).hasSizeGreaterThanOrEqualTo(3);
      long last = levels.get(levels.size() - 1).bytes();
      assertThat(last).isGreaterThan(db.stats().tableBytes() * 80 / 100);
      assertThat(rig.files(".sst")).hasSize(db.stats().tables());
      assertThat(Rig.entries(db)).hasSize(20_000);
    }
  }

  @Test
  void ascendingKeysMoveDownWithoutBeingRewritten() {
    try (Varve db = rig.open(tiny)) {
      IntStream.range(0, 10_000).forEach(i -> db.put(key(i), value(i)));
      db.awaitIdle();
      assertThat(db.stats().compactions()).isPositive();
      assertThat(db.stats().bytesCompacted()).isZero();
      assertThat(db.stats().sortedRuns()).isLessThanOrEqualTo(3);
    }
  }

  @Test
  void tinyFlushesDoNotPileUpAsTinyTables() {
    try (Varve db = rig.open(Varve.builder())) {
      for (int i = 0; i < 200; i++) {
        db.put(key(i), value(i));
        db.flush();
      }
      db.awaitIdle();
      assertThat(db.tables()).hasSize(1);
    }
  }

  @Test
  void aSnapshotKeepsItsVersionsOnlyWhileItIsOpen() {
    try (Varve db = rig.open(tiny)) {
      Rig.load(db, 500, 500);
      Snapshot then = db.snapshot();
      IntStream.range(0, 500).forEach(i -> db.delete(key(2 * i)));
      db.compact();
      assertThat(Rig.entries(db)).isEmpty();
      assertThat(Rig.entries(then)).hasSize(500);
      assertThat(storedKeys(db)).isEqualTo(500);

      then.close();
      rig.idle(3);
      assertThat(rig.files(".sst")).isEmpty();
    }
  }

  @Test
  void anOpenScanKeepsItsFilesUntilItIsClosed() {
    try (Varve db = rig.open(tiny.manualCompaction())) {
      Rig.load(db, 500, 100);
      List<Path> before = rig.files(".sst");
      Scan scan = db.scan(KeyRange.all());
      db.compact();
      assertThat(rig.files(".sst")).containsAll(before);
      assertThat(Rig.entries(scan)).hasSize(500);
      db.awaitIdle();
      assertThat(rig.files(".sst")).doesNotContainAnyElementsOf(before);
    }
  }

  @Test
  void writersSlowDownBeforeTheyStopAndRunsStayBounded() {
    try (Varve db = rig.open(tiny)) {
      int mostRuns = 0;
      for (int i = 0; i < 5000; i++) {
        db.put(key(i * 7919 % 5000), value(i));
        // The newest task is the flush, so compaction is starved until a writer waits for it.
        if (rig.scheduler.readyTasks() > 1) {
          rig.scheduler.step(rig.scheduler.readyTasks() - 1);
        }
        Stats stats = db.stats();
        if (mostRuns < 24 && stats.levels().get(0).runs() == 24) {
          assertThat(stats.stallTime()).isPositive();
        }
        mostRuns = Math.max(mostRuns, stats.levels().get(0).runs());
      }
      assertThat(mostRuns).isEqualTo(24);
    }
  }

  @Test
  void manualCompactionLeavesTheTreeAloneAndNeverSlowsWriters() {
    try (Varve db = rig.open(tiny.manualCompaction())) {
      Rig.load(db, 1000, 10);
      db.awaitIdle();
      rig.idle(5);
      assertThat(db.stats().sortedRuns()).isEqualTo(100);
      assertThat(db.stats().stallTime()).isZero();
    }
    try (Varve db = rig.open(tiny)) {
      db.compact();
      assertThat(db.stats().sortedRuns()).isEqualTo(1);
    }
  }

  @Test
  void shortLivedOwnersCannotPileUpRuns() {
    for (int i = 0; i < 60; i++) {
      try (Varve db = new Rig(rig.disk).open(tiny)) {
        db.put(key(i % 3), value(i));
        assertThat(db.stats().levels().get(0).runs()).isLessThan(24);
      }
    }
  }

  @Test
  void clearingAQueueDoesNotRewriteTheDataBesideIt() {
    try (Varve db = rig.open(tiny.memtableBytes(32 << 10))) {
      Rig.load(db, 60_000, 60_000);
      db.awaitIdle();
      Stats before = db.stats();
      for (int head = 0; head < 3000; head++) {
        byte[] item = Samples.utf8("queue/" + (10_000 + head));
        db.write(new WriteBatch().put(item, item).put(Samples.utf8("a counter"), item));
        assertThat(Rig.entries(db.scan(KeyRange.prefix(Samples.utf8("queue/"))))).hasSize(1);
        db.delete(item);
        rig.runTasks();
      }
      Stats work = db.stats().minus(before);
      assertThat(work.deadEntriesSkipped() / 3000).isLessThan(150);
      assertThat(work.bytesCompacted()).isLessThan(before.tableBytes());
    }
  }

  @Test
  void aTrickleOfWritesDoesNotKeepDeletedSpace() {
    try (Varve db = rig.open(tiny.memtableBytes(4 << 20))) {
      Rig.load(db, 10_000, 10_000);
      db.awaitIdle();
      IntStream.range(0, 10_000).forEach(i -> db.delete(key(2 * i)));
      for (int second = 0; second < 2; second++) {
        db.put(key(1), value(second));
        rig.idle(1);
      }
      assertThat(storedKeys(db)).isEqualTo(1);
    }
  }
}
