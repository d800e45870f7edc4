package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.labs.simulator.Policies;
import dev.varve.labs.simulator.Simulation;
import dev.varve.labs.simulator.Simulation.Workload;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SimulatorTest {
  private static final long MEMTABLE = 64 << 20;
  private static final double NO_REPEATS = 1e18;

  private static Simulation.Result run(Policies policy, double keyBytes, double readsPerByte) {
    return new Simulation(new Workload(300 * MEMTABLE, MEMTABLE, keyBytes, readsPerByte), policy)
        .run();
  }

  @Test
  void withoutReadsItWritesAboutAsLittleAsTiering() {
    assertThat(run(Policies.VARVE, NO_REPEATS, 0).writes())
        .isLessThanOrEqualTo(1.25 * run(Policies.TIERING, NO_REPEATS, 0).writes())
        .isLessThan(run(Policies.LEVELING, NO_REPEATS, 0).writes() / 3);
  }

  @Test
  void underHeavyReadsItKeepsAboutAsFewRunsAsLeveling() {
    assertThat(run(Policies.VARVE, NO_REPEATS, 1).meanRuns())
        .isLessThanOrEqualTo(1.25 * run(Policies.LEVELING, NO_REPEATS, 1).meanRuns())
        .isLessThan(run(Policies.TIERING, NO_REPEATS, 1).meanRuns() / 3);
  }

  @Test
  void overwritesDoNotPileUp() {
    assertThat(run(Policies.VARVE, 30.0 * MEMTABLE, 0).peakSpace()).isLessThan(2);
  }

  /**
   * A flush of F bytes into a store of S bytes pays for 5 F log2(2S / F) bytes of compaction, and a
   * byte that is freed pays for 40. Reads pay for nothing more, however many there are.
   */
  @Test
  void noMixOfFlushesAndReadsWritesMoreThanTheBound() {
    double worst = 0;
    for (int seed = 0; seed < 16; seed++) {
      Random random = new Random(seed);
      long memtable = MEMTABLE >> (4 * random.nextInt(3));
      double keyBytes = seed % 2 == 0 ? NO_REPEATS : memtable * Math.pow(100, random.nextDouble());
      double spread = Math.pow(memtable / 100.0, random.nextDouble());
      double readShare = random.nextDouble();
      Simulation store = new Simulation(new Workload(0, memtable, keyBytes, 0), Policies.VARVE);
      double forSorting = 0;
      for (int step = 0; step < 150; step++) {
        long bytes = (long) (memtable / Math.pow(spread, random.nextDouble()));
        double counted = (double) Math.max(bytes, Math.min(64 << 10, memtable / 8));
        forSorting += 5 * counted * log2(2 * (store.storedBytes() + counted) / counted);
        store.flush(bytes);
        store.read(random.nextDouble() < readShare ? Math.pow(1e10, random.nextDouble()) : 0);
        double bound = forSorting + 40 * Math.max(0, store.flushedBytes() - store.storedBytes());
        assertThat(store.compactedBytes())
            .as("seed %d, step %d", seed, step)
            .isLessThanOrEqualTo(bound);
        worst = Math.max(worst, store.compactedBytes() / bound);
      }
    }
    assertThat(worst).as("the mixes come near enough to test the bound").isGreaterThan(0.1);
  }

  private static double log2(double x) {
    return Math.log(x) / Math.log(2);
  }

  @Test
  void theCommandPrintsARowForEachPolicy() {
    assertThat(
            Result.of("simulate", "--put", "2GiB", "--keys", "1GiB", "--reads", 0.5).ok().lines())
        .map(line -> line.replaceFirst(" .*", ""))
        .containsExactly("policy", "leveling", "tiering", "varve");
  }

  @Test
  void theCommandRefusesWhatItCannotModel() {
    Result.of("simulate", "--put", "100TiB").assertRefused("too long", "larger --memtable");
    Result.of("simulate", "--put", "1MiB").assertRefused("twice --memtable");
    Result.of("simulate", "--memtable", "1").assertRefused("at least 4KiB");
    Result.of("simulate", "--keys", "1000").assertRefused("--keys must be");
    Result.of("simulate", "--reads", "NaN").assertRefused("--reads must be");
  }
}
