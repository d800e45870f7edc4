package dev.varve;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.Transaction;
import dev.varve.api.Verdict;
import dev.varve.error.ConflictException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Short scans that skip tables. That the filter changes no answer is for {@link ModelTest}. */
class RangeFilterTest {
  private static final FilterPolicy RANGES = FilterPolicy.bloom(10).withRanges(10);
  private static final int KEYS = 30_000;
  private static final int SCANS = 2000;

  private final Rig rig = new Rig();

  private static VarveBuilder settings(FilterPolicy policy) {
    return Varve.builder().durability(Durability.UNLOGGED).manualCompaction().filter(policy);
  }

  private static String id(int number) {
    return UUID.nameUUIDFromBytes(utf8("" + number)).toString();
  }

  private static void loadTenRuns(Varve db) {
    for (int i = 0; i < KEYS; i++) {
      db.put(utf8(id(i)), Rig.value(i));
      if ((i + 1) % (KEYS / 10) == 0) {
        db.flush();
      }
    }
  }

  private static KeyRange around(String id) {
    return KeyRange.prefix(utf8(id.substring(0, 8)));
  }

  private static double blocksPerEmptyScan(Varve db, Predicate<String> isEmpty) {
    Stats before = db.stats();
    IntStream.range(KEYS, KEYS + SCANS).forEach(i -> assertThat(isEmpty.test(id(i))).isTrue());
    return (double) db.stats().minus(before).blocksRead() / SCANS;
  }

  @Test
  void onTenRunsAnEmptyScanReadsATenthOfABlockInEveryWayOfScanning() {
    try (Varve db = rig.open(settings(RANGES));
        Transaction tx = beginAfterLoading(db);
        Snapshot snapshot = db.snapshot()) {
      assertThat(
              blocksPerEmptyScan(
                  db, id -> Rig.entries(db.withoutFilters().scan(around(id))).isEmpty()))
          .isGreaterThan(9.9);
      assertThat(db.stats().rangeFilterSkips()).isZero();
      NavigableMap<String, byte[]> map = db.asMap(Codecs.STRING, Codecs.BYTES);
      for (Predicate<String> isEmpty :
          List.<Predicate<String>>of(
              id -> Rig.entries(db.scan(around(id))).isEmpty(),
              id -> Rig.entries(db.scanReverse(around(id))).isEmpty(),
              id -> Rig.entries(tx.scan(around(id))).isEmpty(),
              id ->
                  Rig.entries(
                          snapshot.scan(KeyRange.between(utf8(id), utf8(id.substring(0, 9) + "g"))))
                      .isEmpty(),
              id -> map.subMap(id, true, id + "z", true).floorKey(id + "a") == null,
              id -> map.subMap(id, true, id + "z", true).ceilingKey(id) == null,
              id -> {
                try (Cursor cursor = db.cursor(around(id))) {
                  return !cursor.seekFloor(utf8(id));
                }
              })) {
        Stats before = db.stats();
        assertThat(blocksPerEmptyScan(db, isEmpty)).isLessThan(0.1);
        assertThat((double) db.stats().minus(before).rangeFilterSkips() / SCANS)
            .isBetween(9.8, 10.0);
      }
      assertThat(8.0 * db.stats().rangeFilterBytes() / KEYS).isBetween(9.5, 10.5);
      assertThat(db.tables())
          .allSatisfy(table -> assertThat(table.rangeFilterRate()).isBetween(0.002, 0.015));
    }
  }

  private static Transaction beginAfterLoading(Varve db) {
    loadTenRuns(db);
    return db.begin();
  }

  @Test
  void explainNamesTheFilterThatWasAsked() {
    try (Varve db = rig.open(settings(FilterPolicy.bloom(10).withRanges(20)))) {
      loadTenRuns(db);
      ScanExplanation scan = db.explain(around(id(KEYS - 1)));
      assertThat(scan.steps())
          .extracting(Step::verdict)
          .startsWith(Verdict.NOT_FOUND, Verdict.FOUND)
          .filteredOn(verdict -> verdict == Verdict.FILTERED)
          .hasSize(9);
      assertThat(scan.toString()).containsPattern("filter said no +range filter 20\\.\\d bits/key");
      assertThat(db.withoutFilters().explain(around(id(0))).toString())
          .doesNotContain("range filter");
    }
  }

  @Test
  void aFilterThatRightlySaysMaybeOfDeletedKeysHasNoFalsePositive() {
    try (Varve db = rig.open(settings(RANGES))) {
      IntStream.range(0, 500).forEach(i -> db.put(utf8(id(i)), Rig.value(i)));
      try (var snapshot = db.snapshot()) {
        IntStream.range(0, 500).forEach(i -> db.delete(utf8(id(i))));
        db.compact();
        assertThat(snapshot.get(utf8(id(7)))).isNotNull();
        assertThat(db.explain(around(id(7))).steps())
            .extracting(Step::verdict)
            .containsExactly(Verdict.NOT_FOUND, Verdict.NONE_LIVE);
      }
    }
  }

  @Test
  void itIsOffByDefaultAndOnceSetIsRememberedAndWithinTheBudget() {
    try (Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED).manualCompaction())) {
      loadTenRuns(db);
      assertThat(db.stats().rangeFilterBytes()).isZero();
    }
    rig.open(settings(RANGES)).close();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      db.compact();
      db.verify();
    }
    try (Varve db = rig.open(Varve.builder().readOnly().memoryBudget(16 << 10))) {
      assertThat(blocksPerEmptyScan(db, id -> Rig.entries(db.scan(around(id))).isEmpty()))
          .isLessThan(0.02);
      assertThat(db.stats().cacheBytes()).isBetween(1L, 16L << 10);
      assertThat(db.stats().rangeFilterBytes()).isGreaterThan(32 << 10);
    }
  }

  @Test
  void aTableWhoseKeysWouldMakeItUselessLeavesItOut() {
    try (Varve db = rig.open(settings(RANGES))) {
      Random random = new Random(1);
      // Two keys share a long random stem, so they share a cell and have few prefixes of their own.
      for (int i = 0; i < 2000; i++) {
        String stem = id(random.nextInt()) + id(random.nextInt());
        db.put(utf8(stem + "a"), new byte[0]);
        db.put(utf8(stem + "b"), new byte[0]);
      }
      db.flush();
      assertThat(db.stats().rangeFilterBytes()).isZero();
      assertThat(new Inspector(db).tables().get(0).properties().rangeFilter().wasLeftOut())
          .isTrue();
      db.verify();
    }
  }

  @Test
  void aSkippedTableStillDeletesItsRangesAndASkippedScanStillCatchesAPhantom() {
    try (Varve db = rig.open(settings(FilterPolicy.none().withRanges(20)))) {
      loadTenRuns(db);
      db.deleteRange(around(id(7)));
      IntStream.range(-3000, 0).forEach(i -> db.put(utf8(id(i)), Rig.value(i)));
      db.flush();
      ScanExplanation scan = db.explain(around(id(7)));
      assertThat(scan.entries()).isZero();
      assertThat(scan.steps().get(1).verdict()).isEqualTo(Verdict.FILTERED);
      assertThat(scan.steps().get(1).hasRangeTombstone()).isTrue();

      try (Transaction tx = db.begin()) {
        assertThat(Rig.entries(tx.scan(around(id(KEYS))))).isEmpty();
        tx.put(utf8("none"), utf8("there"));
        db.put(utf8(id(KEYS)), utf8("a phantom"));
        assertThatThrownBy(tx::commit).isInstanceOf(ConflictException.class);
      }
    }
  }

  @Test
  void aScanFindsEveryWriteThatAnotherThreadHasFinished(@TempDir Path dir) {
    try (Varve db =
        Varve.builder()
            .durability(Durability.UNLOGGED)
            .memtableBytes(64 << 10)
            .filter(RANGES)
            .open(dir)) {
      AtomicInteger written = new AtomicInteger();
      Threads.run(
          3,
          thread -> {
            for (int i = 0; i < 10_000; i++) {
              if (thread == 0) {
                db.put(utf8(id(i)), Rig.value(i));
                written.set(i + 1);
              } else if (written.get() > 0) {
                assertThat(Rig.entries(db.scan(around(id(i * 7919 % written.get()))))).isNotEmpty();
              }
            }
          });
      assertThat(db.stats().rangeFilterBytes()).isPositive();
    }
  }
}
