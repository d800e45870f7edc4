package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.api.WriteBatch;
import dev.varve.compaction.TargetSizes;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What background work does to the tree, stepped by hand. */
class CompactionTest {
  private static final int STOP = TargetSizes.LEVEL0_STOP;

  private final Rig rig = new Rig();
  private final VarveBuilder tiny =
      Varve.builder().memtableBytes(8192).durability(Durability.UNLOGGED);

  private long storedKeys(Varve db) {
    return db.tables().stream().mapToLong(TableInfo::keys).sum();
  }

  @Test
  void aLoadSettlesAsAFewRuns() {
    try (Varve db = rig.open(tiny)) {
      Rig.load(db, 20_000, Integer.MAX_VALUE);
      db.awaitIdle();
      assertThat(db.stats().flushes()).isGreaterThan(200);
      assertThat(db.stats().sortedRuns()).isBetween(2, TargetSizes.LEVEL0_SLOWDOWN);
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
        if (mostRuns < STOP && stats.levels().get(0).runs() == STOP) {
          assertThat(stats.stallTime()).isPositive();
        }
        mostRuns = Math.max(mostRuns, stats.levels().get(0).runs());
      }
      assertThat(mostRuns).isEqualTo(STOP);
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
        assertThat(db.stats().levels().get(0).runs()).isLessThan(STOP);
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

  @Test
  void compactWorksAPieceAtATimeAndNeedsLittleSpareSpace() {
    try (Varve db = rig.open(tiny.memtableBytes(16 << 10))) {
      Rig.load(db, 40_000, Integer.MAX_VALUE);
      db.flush();
      long stored = db.stats().tableBytes();
      AtomicLong peak = new AtomicLong();
      Set<String> before = db.tables().stream().map(TableInfo::name).collect(Collectors.toSet());
      new Inspector(db).onChange(() -> peak.accumulateAndGet(rig.tableBytesOnDisk(), Math::max));

      db.compact();

      // Two slices, of about an eighth each, may be under way at once.
      assertThat(peak.get()).isBetween(stored, stored * 130 / 100);
      assertThat(db.stats().sortedRuns()).isEqualTo(1);
      assertThat(db.tables()).noneMatch(table -> before.contains(table.name()));
      assertThat(Rig.entries(db)).hasSize(40_000);
    }
  }

  /** Each step of the compaction brings a new run, as a steady writer would. */
  @Test
  void level0IsServedBetweenTheStepsOfCompactAndCompactStillEnds() {
    AtomicReference<Varve> store = new AtomicReference<>();
    AtomicInteger written = new AtomicInteger();
    AtomicInteger mostRuns = new AtomicInteger();
    Consumer<Event> writer =
        event -> {
          // If the merges of its own tiny runs counted too, it would never stop.
          if (store.get() != null
              && event instanceof Event.Compacted merge
              && merge.bytesWritten() > 4096) {
            store
                .get()
                .write(
                    new WriteBatch()
                        .put(key(1), value(1))
                        .put(key(79_999), value(written.incrementAndGet())));
            store.get().flush();
            mostRuns.accumulateAndGet(store.get().stats().levels().get(0).runs(), Math::max);
          }
        };
    try (Varve db = rig.open(tiny.memtableBytes(16 << 10).listener(writer))) {
      Rig.load(db, 40_000, Integer.MAX_VALUE);
      db.awaitIdle();
      rig.runTasks();
      store.set(db);
      db.compact();
      store.set(null);
      assertThat(written.get()).isGreaterThan(12);
      assertThat(mostRuns.get()).isLessThanOrEqualTo(12);
    }
  }

  @Test
  void compactingARangeRewritesOnlyThatRange() {
    try (Varve db = rig.open(tiny.memtableBytes(32 << 10).manualCompaction())) {
      Keyspace users = db.keyspace("users");
      IntStream.range(0, 10_000).forEach(i -> users.put(key(i), value(i)));
      db.compact();
      IntStream.range(4000, 5000).forEach(i -> users.delete(key(i)));
      Stats before = db.stats();

      users.compact(KeyRange.between(key(4000), key(5000)));

      assertThat(storedKeys(db)).as("with the two entries that name the keyspace").isEqualTo(9002);
      assertThat(db.stats().minus(before).bytesCompacted()).isLessThan(before.tableBytes() / 8);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void valuesThatShortMarkersReplaceGiveTheirSpaceBack(boolean markersExpire) {
    try (Varve db = rig.open(tiny.memtableBytes(1 << 20))) {
      IntStream.range(0, 3000).forEach(i -> db.put(key(i), Rig.randomBytes(i, 1000)));
      db.compact();
      Duration life = markersExpire ? Duration.ofSeconds(1) : Duration.ofDays(1);
      IntStream.range(0, 3000).forEach(i -> db.put(key(i), new byte[4], life));
      rig.idle(4);
      assertThat(rig.tableBytesOnDisk()).isLessThan(100_000);
      assertThat(Rig.entries(db)).hasSize(markersExpire ? 0 : 3000);
    }
  }

  @Test
  void aFewHugeDeletedValuesAmongManySmallOnesGiveTheirSpaceBack() {
    try (Varve db = rig.open(tiny.memtableBytes(4 << 20))) {
      Rig.load(db, 20_000, Integer.MAX_VALUE);
      IntStream.of(1, 20_001, 39_001).forEach(i -> db.put(key(i), Rig.randomBytes(i, 1 << 20)));
      db.compact();
      Snapshot before = db.snapshot();
      IntStream.of(1, 20_001, 39_001).forEach(i -> db.delete(key(i)));
      long compactions = db.stats().compactions();
      rig.idle(4);
      assertThat(db.stats().compactions()).as("a snapshot still sees them").isEqualTo(compactions);

      before.close();
      rig.idle(4);
      assertThat(rig.tableBytesOnDisk()).isLessThan(1_600_000);
    }
  }

  @Test
  void overwritesThatFreeNothingCauseNoFlush() {
    try (Varve db = rig.open(tiny.memtableBytes(4 << 20))) {
      Rig.load(db, 5000, 5000);
      db.awaitIdle();
      Rig.load(db, 5000, Integer.MAX_VALUE);
      rig.idle(4);
      assertThat(db.stats().flushes()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void compactNeedsLittleSpareSpaceForAWideLevel0OrAWideRangeTombstone(boolean tombstone) {
    Rig wide = new Rig();
    try (Varve db = wide.open(Varve.builder().manualCompaction().memtableBytes(256 << 10))) {
      for (int i = 0; i < 7_000; i++) {
        db.put(Rig.key(i), Rig.randomBytes(i, 1000));
      }
      db.flush();
      if (tombstone) {
        db.compact();
      }
      Snapshot snapshot = db.snapshot();
      if (tombstone) {
        db.deleteRange(KeyRange.all());
      }
      long before = wide.tableBytesOnDisk();
      AtomicLong peak = new AtomicLong();
      wide.disk.observe(
          operation -> {
            if (operation.type() == Operation.Type.DELETE) {
              peak.accumulateAndGet(wide.tableBytesOnDisk(), Math::max);
            }
          });
      db.compact();
      assertThat(peak.get()).isBetween(before, before * 3 / 2);
      assertThat(Rig.entries(snapshot)).hasSize(7_000);
    }
  }

  @Test
  void aScanKeepsTheTablesOfItsOwnMomentAndNoLaterOnes() {
    Rig own = new Rig();
    try (Varve db = own.open(Varve.builder().manualCompaction())) {
      Rig.load(db, 100, 50);
    }

    try (Varve db = own.open(Varve.builder().manualCompaction())) {
      List<Path> atTheStart = own.files(".sst");
      Scan scan = db.scan(KeyRange.all());
      for (int i = 0; i < 3; i++) {
        db.put(Rig.key(1), Rig.value(i));
        db.compact();
      }
      assertThat(own.files(".sst")).containsAll(atTheStart).hasSize(atTheStart.size() + 1);
      assertThat(Rig.entries(scan)).hasSize(100);
    }
  }
}
