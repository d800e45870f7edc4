package dev.varve.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.tree.Levels;
import dev.varve.tree.Run;
import dev.varve.tree.TableFile;
import dev.varve.tree.TestTables;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PickerTest {
  private final TestTables tables = new TestTables();

  /** Level 1 is full at 64,000 bytes, and tables below 500 are small. */
  private static Picker picker(List<TableFile> level0, List<List<TableFile>> deeper) {
    List<Run> runs =
        Stream.concat(level0.stream().map(List::of), deeper.stream()).map(Run::new).toList();
    return new Picker(new Levels(runs, level0.size()), new Shape(4000));
  }

  private List<TableFile> each(int bytes, String... ranges) {
    return Arrays.stream(ranges).map(range -> tables.spanning(range, bytes)).toList();
  }

  @Test
  void level0WaitsForFourRunsUnlessTheStoreIsIdle() {
    List<TableFile> level1 = each(2000, "a-c", "d-m", "x-z");
    List<TableFile> three = each(1000, "e-k", "e-k", "e-k");
    assertThat(picker(three, List.of(level1)).overdue()).isEmpty();
    assertThat(picker(three, List.of(level1)).whenIdle()).isPresent();

    Compaction plan =
        picker(each(1000, "e-k", "e-k", "e-k", "e-p"), List.of(level1)).overdue().orElseThrow();
    assertThat(plan.level()).isEqualTo(1);
    assertThat(plan.tables()).hasSize(5).contains(level1.get(1));
  }

  @Test
  void aFullLevel1GetsANewLevelAboveIt() {
    List<TableFile> level0 = each(1000, "a-z", "a-z", "a-z", "a-z");
    Compaction plan = picker(level0, List.of(each(70_000, "a-z"))).overdue().orElseThrow();
    assertThat(plan.level()).isZero();
    assertThat(plan.tables()).containsExactlyInAnyOrderElementsOf(level0);
  }

  @Test
  void aLevelOverItsSizeGivesUpTheTableWithLeastBelowIt() {
    List<TableFile> level1 = each(11_000, "a-f", "p-r");
    List<TableFile> level2 = each(9000, "a-b", "c-f", "q-z");
    assertThat(picker(List.of(), List.of(level1, level2)).overdue().orElseThrow().tables())
        .containsExactly(level1.get(1), level2.get(2));
  }

  @Test
  void tablesMoveOnlyIfNothingOverlaps() {
    assertThat(
            picker(each(1000, "a-b", "c-d", "e-f", "g-h"), List.of())
                .overdue()
                .orElseThrow()
                .action())
        .isEqualTo(Compaction.Action.MOVE);
    assertThat(
            picker(each(1000, "a-b", "c-d", "d-f", "g-h"), List.of())
                .overdue()
                .orElseThrow()
                .action())
        .isEqualTo(Compaction.Action.REWRITE);
  }

  @Test
  void anIdleStoreDoesNotRewriteMuchForLittle() {
    assertThat(picker(each(10, "a-z"), List.of(each(15_000, "a-z"))).whenIdle()).isEmpty();
    List<TableFile> level0 = each(600, "a-z", "a-z");
    assertThat(picker(level0, List.of(each(15_000, "a-z"))).whenIdle().orElseThrow().tables())
        .containsExactlyInAnyOrderElementsOf(level0);
  }
}
