package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wasted reads for the filter bits that are really stored. */
class FilterBudgetTest {
  private static final int KEYS = 400_000;
  private static final byte[] VALUE = {};

  private final VarveBuilder settings =
      Varve.builder().durability(Durability.UNLOGGED).memoryBudget(256 << 20);
  private final Rig rig = new Rig();

  private static double storedBitsPerKey(Varve db) {
    return 8.0 * db.stats().filterBytes() / db.tables().stream().mapToLong(TableInfo::keys).sum();
  }

  /** Builds runs of 1000 : 100 : 10 : 1, and returns the blocks read for 1,000 absent keys. */
  private double wastedReads(FilterPolicy policy, boolean ascending) {
    try (Varve db = rig.open(settings.filter(policy).memtableBytes(1 << 20))) {
      IntStream.range(0, KEYS)
          .forEach(i -> db.put(key(4 * (ascending ? i : (int) (i * 7919L % KEYS))), VALUE));
      db.flush();
      db.awaitIdle();
      if (!ascending) {
        db.compact();
      }
    }
    try (Varve db = rig.open(settings.memtableBytes(64 << 20).manualCompaction())) {
      for (int step = 10; step <= 1000; step *= 10) {
        for (int i = 0; i < KEYS; i += step) {
          db.put(key(4 * (i + step / 10 - 1) + 2), VALUE);
        }
        db.flush();
      }
      IntStream.range(0, KEYS).forEach(i -> assertThat(db.get(key(4 * i + 1))).isNull());
      Stats stats = db.stats();
      double visits = (double) (stats.filterSkips() + stats.falsePositives()) / KEYS;
      double wasted = 1000.0 * stats.blocksRead() / KEYS;
      Effort.report(
          "%s, ascending %s: %.2f bits per key, %.1f wasted reads",
          policy, ascending, storedBitsPerKey(db), wasted);
      assertThat(visits).isCloseTo(4, within(0.02));
      assertThat(storedBitsPerKey(db)).isLessThanOrEqualTo(10.5);
      return wasted;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bloomWastesAtMost16ReadsIn1000(boolean ascending) {
    assertThat(wastedReads(FilterPolicy.bloom(10), ascending)).isLessThanOrEqualTo(16);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("full")
  void ribbonWastesAtMost2ReadsIn1000(boolean ascending) {
    assertThat(wastedReads(FilterPolicy.ribbon(10), ascending)).isLessThanOrEqualTo(2);
  }

  @Test
  void uniformFiltersWasteAsMuchInEachRun() {
    assertThat(wastedReads(FilterPolicy.bloom(10).uniform(), false)).isBetween(33.0, 44.0);
  }

  /** With one old key among them, ascending keys look like a small run on top of a large one. */
  @ParameterizedTest
  @ValueSource(ints = {1, 7919})
  @Tag("full")
  void theBudgetHoldsThroughoutALoad(int stride) {
    try (Varve db = rig.open(settings.memtableBytes(256 << 10))) {
      for (int i = 0; i < KEYS; i++) {
        db.put(key(i % 1000 == 0 ? i / 2 : (int) ((long) i * stride % KEYS)), VALUE);
        rig.runTasks();
        if (i % 10_000 == 9_999) {
          // A filter has whole lines of 512 bits, so the one that uses up the budget may round up.
          assertThat(storedBitsPerKey(db)).as("after %s", i).isLessThanOrEqualTo(10.5 + 512.0 / i);
        }
      }
    }
  }
}
