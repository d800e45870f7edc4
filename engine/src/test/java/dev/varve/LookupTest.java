package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.api.Explanation;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.LevelStats;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.api.Verdict;
import dev.varve.api.WriteBatch;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

/** What lookups read, and what {@code stats} and {@code explain} say about it. */
class LookupTest {
  private static final int KEYS = 10_000;

  private final Rig rig = new Rig();
  private final Varve db = rig.open(Varve.builder().manualCompaction());

  private Stats during(Runnable work) {
    Stats before = db.stats();
    work.run();
    return db.stats().minus(before);
  }

  private static void getAll(StoreReader reader, int parity) {
    for (int i = parity; i < 2 * KEYS; i += 2) {
      assertThat(reader.get(key(i))).isEqualTo(parity == 0 ? value(i) : null);
    }
  }

  @Test
  void readsAtTheFileSeamEqualThoseInTheStatistics() {
    Rig.load(db, KEYS, 1000);
    AtomicLong reads = new AtomicLong();
    rig.disk.observe(operation -> reads.addAndGet(operation.type() == Operation.Type.READ ? 1 : 0));

    Stats cold = during(() -> getAll(db, 0));
    assertThat(cold.partsLoaded()).isPositive();
    assertThat(reads.getAndSet(0)).isEqualTo(cold.blocksRead() + cold.partsLoaded());

    for (StoreReader reader : List.of(db, db.withoutFilters())) {
      Stats warm = during(() -> getAll(reader, 1));
      assertThat(reads.getAndSet(0)).isEqualTo(warm.blocksRead()).isPositive();
    }
  }

  @Test
  void everyVisitToATableIsCountedOnce() {
    Rig.load(db, KEYS, 1000);

    Stats absent = during(() -> getAll(db, 1));
    assertThat(absent.lookups()).isEqualTo(KEYS);
    assertThat(absent.rangeSkips() + absent.filterSkips() + absent.falsePositives())
        .isEqualTo(10L * KEYS);
    assertThat(absent.blocksRead()).isEqualTo(absent.falsePositives());
    assertThat(absent.falsePositiveRate())
        .isCloseTo(db.tables().get(0).predictedRate(), withinPercentage(20));

    Stats unfiltered = during(() -> getAll(db.withoutFilters(), 1));
    assertThat(unfiltered.rangeSkips()).isEqualTo(absent.rangeSkips()).isPositive();
    assertThat(unfiltered.blocksRead())
        .isEqualTo(unfiltered.tableMisses())
        .isEqualTo(10L * KEYS - absent.rangeSkips());

    db.put(key(0), value(0));
    Stats present = during(() -> getAll(db, 0));
    assertThat(present.memtableHits()).isEqualTo(1);
    assertThat(present.tableHits()).isEqualTo(KEYS - 1);
    assertThat(present.blocksRead()).isEqualTo(present.tableHits() + present.falsePositives());
  }

  @Test
  void sizesAreThoseOfTheFiles() {
    Rig.load(db, KEYS, 1000);
    LongSupplier onDisk =
        () -> rig.files(".sst").stream().mapToLong(file -> rig.disk.contents(file).length).sum();
    Stats flushed = db.stats();
    assertThat(flushed.levels()).containsExactly(new LevelStats(0, 10, 10, onDisk.getAsLong()));
    assertThat(flushed.bytesFlushed()).isEqualTo(onDisk.getAsLong());
    assertThat(8.0 * flushed.filterBytes() / KEYS).isCloseTo(10, within(0.3));
    assertThat(flushed.indexBytes()).isBetween(1L, flushed.tableBytes() / 50);

    db.compact();
    assertThat(db.stats().sortedRuns()).isEqualTo(1);
    assertThat(db.stats().bytesCompacted()).isEqualTo(onDisk.getAsLong());
  }

  @Test
  void explainShowsEachStepOfTheLookupThatItCounts() {
    db.write(new WriteBatch().put(key(1), value(1)).put(key(5), Samples.utf8("five")));
    db.flush();
    db.write(new WriteBatch().delete(key(1)).put(key(7), value(7)));
    db.flush();
    db.put(key(9), value(9));
    db.flush();

    Stats counted =
        during(
            () ->
                assertThat(db.explain(key(5)).toString().lines())
                    .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("get \"key10000005\""),
                        line -> assertThat(line).matches("  memtable +filter said no"),
                        line ->
                            assertThat(line)
                                .matches(
                                    "  L0 000006.sst +outside its key range +bloom 512.0 bits/key.*"),
                        line ->
                            assertThat(line)
                                .matches(
                                    "  L0 000004.sst +filter said no +bloom 256.0 bits/key, predicted rate <0.000000001%"),
                        line ->
                            assertThat(line)
                                .matches("  L0 000002.sst +found +1 block read +bloom.*"),
                        line -> assertThat(line).isEqualTo("= \"five\", 1 block read")));
    assertThat(
            List.of(
                counted.lookups(),
                counted.rangeSkips(),
                counted.filterSkips(),
                counted.blocksRead()))
        .containsOnly(1L);
    assertThat(db.explain(key(1)).steps())
        .last()
        .extracting(Step::verdict)
        .isEqualTo(Verdict.DELETED);
    assertThat(db.withoutFilters().explain(key(3)).steps())
        .extracting(Step::verdict)
        .containsExactly(
            Verdict.NOT_FOUND, Verdict.OUT_OF_RANGE, Verdict.NOT_FOUND, Verdict.NOT_FOUND);
  }

  @Test
  void oneStoreHoldsTablesOfDifferingPolicies() {
    db.close();
    List<FilterPolicy> policies =
        List.of(FilterPolicy.bloom(4), FilterPolicy.none(), FilterPolicy.bloom(16));
    for (FilterPolicy policy : policies) {
      try (Varve reopened = rig.open(Varve.builder().manualCompaction().filter(policy))) {
        Rig.load(reopened, KEYS, KEYS);
      }
    }
    try (Varve mixed = rig.open(Varve.builder().manualCompaction())) {
      assertThat(mixed.tables())
          .extracting(table -> Math.round(table.filterBitsPerKey()))
          .containsExactly(16L, 0L, 4L);
      getAll(mixed, 1);
      assertThat(mixed.stats().tableMisses()).isEqualTo(KEYS - 1);
      getAll(mixed, 0);
    }
  }

  @Test
  void explainNamesWhereARangeTombstoneIs() {
    try (Varve store = new Rig().open(Varve.builder().manualCompaction())) {
      List.of("a/1", "a/2", "b").forEach(key -> store.put(utf8(key), utf8("v")));
      store.flush();
      store.deleteRange(KeyRange.prefix(utf8("a/")));
      assertThat(store.explain(utf8("a/1")).toString())
          .contains("; the range tombstone is in the memtable");
      store.flush();

      Explanation get = store.explain(utf8("a/1"));
      assertThat(get.steps())
          .extracting(Step::verdict, Step::hasRangeTombstone)
          .containsExactly(
              tuple(Verdict.FILTERED, false),
              tuple(Verdict.NOT_FOUND, true),
              tuple(Verdict.RANGE_DELETED, false));
      assertThat(get.toString())
          .contains("; the range tombstone is in L0 " + store.tables().get(0).name());
      assertThat(store.explain(utf8("b")).steps()).noneMatch(Step::hasRangeTombstone);

      assertThat(store.explain(KeyRange.prefix(utf8("a/"))).steps())
          .extracting(Step::verdict, Step::hasRangeTombstone)
          .containsExactly(
              tuple(Verdict.NOT_FOUND, false),
              tuple(Verdict.NOT_FOUND, true),
              tuple(Verdict.NONE_LIVE, false));
    }
  }

  @Test
  void aScanSaysFoundOnlyOfTheSourcesOfItsEntries() {
    try (Varve store = new Rig().open(Varve.builder().manualCompaction())) {
      for (Runnable write :
          List.<Runnable>of(
              () -> store.put(utf8("a"), utf8("overwritten")),
              () -> store.put(utf8("b"), utf8("deleted")),
              () -> store.put(utf8("a"), utf8("new")),
              () -> store.delete(utf8("b")))) {
        write.run();
        store.flush();
      }
      store.append(utf8("a"), utf8("er"));
      assertThat(store.explain(KeyRange.prefix(utf8("b"))).steps())
          .extracting(Step::verdict)
          .doesNotContain(Verdict.FOUND);
      store.put(utf8("a"), utf8("newest"));
      assertThat(store.explain(KeyRange.all()).steps())
          .extracting(Step::verdict)
          .containsExactly(
              Verdict.FOUND,
              Verdict.NONE_LIVE,
              Verdict.NONE_LIVE,
              Verdict.NONE_LIVE,
              Verdict.NONE_LIVE);
    }
  }

  @Test
  void aScanCreditsNoSourceUnderTheTombstoneThatAnOperandLiesOn() {
    try (Varve store = new Rig().open(Varve.builder().manualCompaction())) {
      store.put(utf8("a"), utf8("deleted"));
      store.flush();
      store.delete(utf8("a"));
      store.flush();
      store.append(utf8("a"), utf8("first"));
      store.flush();
      store.append(utf8("a"), utf8("second"));
      ScanExplanation scan = store.explain(KeyRange.all());
      assertThat(scan.steps())
          .extracting(Step::verdict)
          .containsExactly(Verdict.FOUND, Verdict.FOUND, Verdict.NONE_LIVE, Verdict.NONE_LIVE);
      assertThat(scan.toString()).as("it asked no filter").doesNotContain("bloom");
    }
  }

  @Test
  void aScanWithoutFiltersAsksNoneForAKeyWithOperands() {
    try (Varve store = new Rig().open(Varve.builder().manualCompaction())) {
      List.of("a", "z").forEach(key -> store.put(utf8(key), utf8("v")));
      store.flush();
      store.append(utf8("list"), utf8("item"));
      // The scan reads the table's one block, and so does a lookup under the append that asks no
      // filter.
      for (StoreReader reader : List.of(store, store.withoutFilters())) {
        Stats before = store.stats();
        assertThat(Rig.entries(reader.scan(KeyRange.all()))).hasSize(3);
        assertThat(store.stats().minus(before).blocksRead()).isEqualTo(reader == store ? 1 : 2);
      }
    }
  }
}
