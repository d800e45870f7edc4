package dev.varve.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.KeySpan;
import dev.varve.compaction.TargetSizes;
import dev.varve.testkit.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The picker on trees of random shapes, with no store. */
class CompactionPickerTest {
  private static final long MEMTABLE = 64 << 20;
  private static final int KEYS = 1000;

  private static TreeStats randomTree(Random random, int level0Runs) {
    int widest = 1 << random.nextInt(1, 11);
    List<Run> runs = new ArrayList<>();
    for (int position = -level0Runs; position <= 6; position += position == -1 ? 2 : 1) {
      List<TableStats> tables = new ArrayList<>();
      for (int start = random.nextInt(KEYS); start < KEYS && tables.size() < 8; ) {
        int end = start + 1 + random.nextInt(widest);
        KeySpan span = new KeySpan(key(start), key(end));
        long bytes = MEMTABLE >> random.nextInt(16);
        tables.add(
            new TableStats(random.nextLong(), span, bytes, List.of(), 0, false, false, false));
        start = end + random.nextInt(KEYS);
      }
      runs.add(new Run(position, tables));
    }
    return new TreeStats(runs, List.of(), MEMTABLE, Long.MAX_VALUE, false);
  }

  private static byte[] key(int number) {
    return Samples.utf8("key" + (10_000 + number));
  }

  @Test
  void thereIsAlwaysWorkWhileWritersAreStopped() {
    for (int seed = 0; seed < 500; seed++) {
      TreeStats tree = randomTree(new Random(seed), TargetSizes.LEVEL0_STOP);
      assertThat(new CompactionPicker(tree, List.of()).pick()).as("seed %s", seed).isPresent();
    }
  }

  @Test
  void noPlanTakesATablePastAnOlderOneThatItOverlaps() {
    int plansAcrossRuns = 0;
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      TreeStats tree = randomTree(random, 1 + random.nextInt(TargetSizes.LEVEL0_STOP));
      List<Plan> running = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        Optional<Plan> picked = new CompactionPicker(tree, running).pick();
        if (picked.isPresent()) {
          Plan plan = picked.get();
          assertLeavesNothingInItsWay(tree, plan);
          assertThat(running.stream().flatMap(other -> other.tables().stream()))
              .noneMatch(plan.tables()::contains);
          running.add(plan);
          plansAcrossRuns += plan.from() < plan.to() ? 1 : 0;
        }
      }
    }
    assertThat(plansAcrossRuns).isGreaterThan(500);
  }

  private static void assertLeavesNothingInItsWay(TreeStats tree, Plan plan) {
    List<TableStats> sinking = new ArrayList<>();
    for (Run run : tree.runs()) {
      if (run.position() <= plan.to()) {
        for (TableStats table : sinking) {
          assertThat(run.overlapping(table.span())).isSubsetOf(plan.tables());
        }
        run.tables().stream().filter(plan.tables()::contains).forEach(sinking::add);
      }
    }
    assertThat(sinking).hasSameSizeAs(plan.tables());
  }
}
