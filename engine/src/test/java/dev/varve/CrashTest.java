package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loss of power and death of the process, at every operation. */
class CrashTest {
  private static final int STEPS = 70;

  @ParameterizedTest
  @EnumSource
  void whatComesBackIsAPrefixNoShorterThanPromised(Durability mode) {
    long crashes = 0;
    for (int seed = 1; seed <= Effort.of(1, 3, 27); seed++) {
      // The quick tier has one seed, so there the modes take the file systems in turn.
      int turn = Effort.QUICK ? List.of(Durability.values()).indexOf(mode) : seed - 1;
      FileSystem fileSystem = List.of(FileSystem.values()).get(turn % 3);
      crashes +=
          new CrashRun(seed, mode, fileSystem, operation -> false)
              .run(Effort.of(35, STEPS, STEPS))
              .crashes;
    }
    assertThat(crashes).isGreaterThan(Effort.of(1000, 5_000, 100_000));
    Effort.report("%s: %d simulated crashes", mode, crashes);
  }

  @Test
  void aRunIsReproducibleFromItsSeed() {
    assertThat(trace(7)).isEqualTo(trace(7)).isNotEqualTo(trace(8));
    assertThat(trace(7).stream().map(Operation::type).distinct())
        .containsExactlyInAnyOrder(Operation.Type.values());
  }

  private static List<Operation> trace(long seed) {
    List<Operation> trace = new ArrayList<>();
    Workload workload = new Workload(seed, Durability.LOGGED);
    workload.rig.disk.observe(trace::add);
    workload.run(400);
    return trace;
  }

  /** The places are found by running, so a sync that is added later must prove its worth too. */
  @Test
  @Tag("slow")
  void leavingOutAnyOneSyncMakesTheSuiteFail() {
    Map<String, Durability> places = new TreeMap<>();
    for (Durability mode : Durability.values()) {
      Workload workload = new Workload(1, mode);
      workload.rig.disk.observe(
          operation -> {
            if (operation.isSync()) {
              places.putIfAbsent(placeOfSync(), mode);
            }
          });
      workload.run(400);
    }
    assertThat(places).hasSizeGreaterThanOrEqualTo(12);
    if (Effort.QUICK) {
      List<String> all = List.copyOf(places.keySet());
      places.keySet().removeIf(place -> all.indexOf(place) % 4 != 0);
    }
    places.forEach(
        (place, mode) -> {
          Predicate<Operation> forgotten =
              operation -> operation.isSync() && placeOfSync().equals(place);
          assertThatThrownBy(
                  () ->
                      IntStream.rangeClosed(1, 4)
                          .forEach(
                              seed ->
                                  new CrashRun(
                                          seed,
                                          mode,
                                          List.of(FileSystem.values()).get(1 - seed % 2),
                                          forgotten)
                                      .run(STEPS)),
                  "without the sync at %s",
                  place)
              .hasMessageContaining("crash before change");
        });
    Effort.report("each of these syncs is needed: %s", places.keySet());
  }

  /** The line of the engine that decided to sync, past the methods that only pass the call on. */
  private static String placeOfSync() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !frame.getClassName().contains("SimulatedDisk"))
                    .filter(
                        frame ->
                            !frame.getClassName().contains("SimulatedDisk")
                                && !frame.getMethodName().equals("sync"))
                    .map(
                        frame ->
                            frame.getFileName()
                                + ":"
                                + frame.getLineNumber()
                                + " "
                                + frame.getMethodName())
                    .findFirst()
                    .orElseThrow());
  }
}
