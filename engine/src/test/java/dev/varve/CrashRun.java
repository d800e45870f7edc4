package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/**
 * Crashes one workload at every operation that changes the disk, and again during each recovery.
 */
final class CrashRun {
  private static final byte[] MARK = Samples.utf8("written after recovery");

  private record Moment(SimulatedDisk disk, Workload.Promise promise) {}

  private final long seed;
  private final Durability mode;
  private final Predicate<Operation> forgotten;
  private final Workload workload;
  private final Random random;
  long crashes;

  /** The disk pretends to perform the {@code forgotten} operations. */
  CrashRun(
      long seed,
      Durability mode,
      SimulatedDisk.FileSystem fileSystem,
      Predicate<Operation> forgotten) {
    this.seed = seed;
    this.mode = mode;
    this.forgotten = forgotten;
    this.workload = new Workload(seed, mode, fileSystem);
    this.random = new Random(seed);
  }

  CrashRun run(int steps) {
    SimulatedDisk disk = workload.rig.disk;
    List<Moment> moments = new ArrayList<>();
    Runnable remember = () -> moments.add(new Moment(disk.afterKill(), workload.promise()));
    beforeEachChange(disk, remember);
    workload.run(steps);
    remember.run();

    for (int i = 0; i < moments.size(); i++) {
      Moment moment = moments.get(i);
      try {
        recoverFrom(
            moment.disk.afterPowerLoss(random), moment.promise.afterPowerLoss(), moment.promise);
        recoverFrom(moment.disk, moment.promise.afterKill(), moment.promise);
      } catch (AssertionError | VarveException e) {
        throw new AssertionError(
            "seed %s, %s, crash before change %s: %s".formatted(seed, mode, i, e), e);
      }
    }
    return this;
  }

  private void beforeEachChange(SimulatedDisk disk, Runnable action) {
    disk.decideBy(
        operation -> {
          if (operation.changesDisk()) {
            action.run();
          }
          return forgotten.test(operation) ? Operation.Fate.SKIP : Operation.Fate.SUCCEED;
        });
  }

  private void recoverFrom(SimulatedDisk disk, int floor, Workload.Promise promise) {
    List<SimulatedDisk> duringRecovery = new ArrayList<>();
    beforeEachChange(disk, () -> duringRecovery.add(disk.afterKill()));
    Varve recovered = workload.recover(disk, floor, promise.started());
    crashes++;
    beforeEachChange(disk, () -> {});

    for (SimulatedDisk again : duringRecovery) {
      workload.recover(again.afterPowerLoss(random), promise.afterPowerLoss(), promise.started());
      crashes++;
    }
    workload.recover(
        duringRecovery.get(random.nextInt(duringRecovery.size())), floor, promise.started());
    crashes++;

    // What recovery has shown must stay, and so must what is written behind a torn tail.
    assertSurvivesPowerLoss(recovered, disk);
    recovered.put(MARK, MARK);
    recovered.sync();
    assertSurvivesPowerLoss(recovered, disk);
  }

  private void assertSurvivesPowerLoss(Varve db, SimulatedDisk disk) {
    Varve survivor = workload.openOn(disk.afterPowerLoss(random));
    assertThat(Rig.everything(survivor)).isEqualTo(Rig.everything(db));
    survivor.verify();
    crashes++;
  }
}
