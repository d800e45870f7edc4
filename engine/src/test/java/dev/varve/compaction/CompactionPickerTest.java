package dev.varve.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.CompactionReason;
import dev.varve.version.TableFile;
import dev.varve.version.TestTables;
import dev.varve.version.Version;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CompactionPickerTest {
  private final TestTables tables = new TestTables();

  /** The base level is full at 64,000 bytes, and tables below 500 are small. */
  private static CompactionPicker picker(
      Map<Integer, List<TableFile>> levels, Compaction... running) {
    return new CompactionPicker(
        Version.of(levels, 0), new TargetSizes(4000), List.of(running), Long.MAX_VALUE);
  }

  private List<TableFile> each(int bytes, String... ranges) {
    return Arrays.stream(ranges).map(range -> tables.spanning(range, bytes)).toList();
  }

  @Test
  void level0WaitsForFourRunsUnlessTheStoreIsIdle() {
    List<TableFile> last = each(2000, "a-c", "d-m", "x-z");
    List<TableFile> three = each(1000, "e-k", "e-k", "e-k");
    assertThat(picker(Map.of(0, three, 6, last)).pickByScore()).isEmpty();
    assertThat(picker(Map.of(0, three, 6, last)).whenIdle()).isPresent();

    Compaction plan =
        picker(Map.of(0, each(1000, "e-k", "e-k", "e-k", "e-p"), 6, last))
            .pickByScore()
            .orElseThrow();
    assertThat(plan.reason()).isEqualTo(CompactionReason.LEVEL0_RUNS);
    assertThat(plan.outputLevel()).isEqualTo(6);
    assertThat(plan.tables()).hasSize(5).contains(last.get(1));
  }

  @Test
  void aDearMergeOfLevel0WaitsForEightRuns() {
    List<TableFile> last = each(30_000, "a-z");
    String[] ranges = Collections.nCopies(8, "a-z").toArray(String[]::new);
    assertThat(picker(Map.of(0, each(1000, ranges).subList(0, 7), 6, last)).pickByScore())
        .isEmpty();
    assertThat(picker(Map.of(0, each(1000, ranges), 6, last)).pickByScore()).isPresent();
  }

  @Test
  void aFullBaseLevelGetsALevelAboveIt() {
    List<TableFile> level0 = each(1000, "a-z", "a-z", "a-z", "a-z");
    Compaction plan = picker(Map.of(0, level0, 6, each(70_000, "a-z"))).pickByScore().orElseThrow();
    assertThat(plan.outputLevel()).isEqualTo(5);
    assertThat(plan.tables()).containsExactlyInAnyOrderElementsOf(level0);
  }

  @Test
  void aLevelOverItsSizeGivesUpTheTableWithLeastBelowIt() {
    List<TableFile> upper = each(11_000, "a-f", "p-r");
    List<TableFile> last = each(9000, "a-b", "c-f", "q-z");
    assertThat(picker(Map.of(5, upper, 6, last)).pickByScore().orElseThrow().tables())
        .containsExactly(upper.get(1), last.get(2));
  }

  @Test
  void aSecondCompactionTakesTablesThatTheFirstDoesNotTouch() {
    List<TableFile> upper = each(30_000, "a-f", "p-r", "s-t");
    List<TableFile> last = each(9000, "a-b", "c-f", "q-z");
    Map<Integer, List<TableFile>> levels = Map.of(5, upper, 6, last);

    Compaction first = picker(levels).pickByScore().orElseThrow();
    Compaction second = picker(levels, first).pickByScore().orElseThrow();

    assertThat(first.tables()).contains(last.get(2));
    assertThat(second.tables()).containsExactly(upper.get(0), last.get(0), last.get(1));
    assertThat(picker(levels, first, second).pickByScore()).isEmpty();
  }

  @Test
  void tablesMoveOnlyIfNothingOverlaps() {
    assertThat(
            picker(Map.of(0, each(1000, "a-b", "c-d", "e-f", "g-h")))
                .pickByScore()
                .orElseThrow()
                .trivialMove())
        .isTrue();
    assertThat(
            picker(Map.of(0, each(1000, "a-b", "c-d", "d-f", "g-h")))
                .pickByScore()
                .orElseThrow()
                .trivialMove())
        .isFalse();
  }

  @Test
  void anIdleStoreDoesNotRewriteMuchForLittle() {
    assertThat(picker(Map.of(0, each(10, "a-z"), 6, each(15_000, "a-z"))).whenIdle()).isEmpty();
    List<TableFile> level0 = each(600, "a-z", "a-z");
    assertThat(picker(Map.of(0, level0, 6, each(15_000, "a-z"))).whenIdle().orElseThrow().tables())
        .containsExactlyInAnyOrderElementsOf(level0);
  }

  @Test
  void aLargeCompactionSplitsIntoEvenParts() {
    List<TableFile> last = each(1000, "a-b", "c-d", "e-f", "g-h", "i-j", "k-l");
    Compaction plan = new Compaction(CompactionReason.MANUAL, 6, 6, List.of(last), false);
    assertThat(plan.split(3))
        .extracting(part -> (char) part.start()[1])
        .containsExactly('a', 'e', 'i');
    assertThat(plan.split(8)).hasSize(3);
    assertThat(plan.split(1)).hasSize(1);
  }
}
