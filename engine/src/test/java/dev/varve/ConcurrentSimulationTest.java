package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.Event;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many threads on a simulated disk, interleaved by a seed. */
class ConcurrentSimulationTest {
  @ParameterizedTest
  @EnumSource
  void nothingAcknowledgedIsLostAndEveryCallReturns(ConcurrentRun.Fault fault) {
    int runs = Effort.of(12, 100, 1000);
    List<Event> seen = new ArrayList<>();
    for (int seed = 1; seed <= runs; seed++) {
      Durability mode = List.of(Durability.values()).get(seed % 3);
      try {
        seen.addAll(new ConcurrentRun(seed, mode, fault).run().events);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + ", " + mode + ": " + e, e);
      }
    }
    assertThat(seen)
        .hasAtLeastOneElementOfType(Event.Stalled.class)
        .hasAtLeastOneElementOfType(Event.Compacted.class);
    assertThat(seen.stream().anyMatch(Event.Failed.class::isInstance))
        .isEqualTo(fault != ConcurrentRun.Fault.NONE);
    Effort.report("%d interleavings with the fault %s", runs, fault);
  }

  @Test
  void aRunIsReproducibleFromItsSeed() {
    assertThat(trace(7)).isEqualTo(trace(7)).isNotEqualTo(trace(8));
  }

  /** A backup names a table by its hash, and a table has a random identity. */
  private static List<String> trace(long seed) {
    return new ConcurrentRun(seed, Durability.LOGGED, ConcurrentRun.Fault.DISK)
        .run().trace.stream()
            .map(operation -> operation.toString().replaceAll("[0-9a-f]{64}", ""))
            .toList();
  }
}
