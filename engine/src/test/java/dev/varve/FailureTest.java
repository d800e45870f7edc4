package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Fails every I/O operation of a workload in turn. {@link DiskFullTest} does the same with a full
 * disk. A hang would make the stepped scheduler throw.
 */
class FailureTest {
  private static final int STEPS = 60;

  @ParameterizedTest
  @EnumSource
  void theCallerGetsTheCauseReadsGoOnAndNothingAcknowledgedIsLost(Durability mode) {
    int runs = 0;
    for (int seed = 1; seed <= Effort.of(1, 3); seed++) {
      List<Operation> operations = new ArrayList<>();
      Workload healthy = new Workload(seed, mode);
      healthy.rig.disk.observe(operations::add);
      healthy.run(STEPS);
      for (int at = 0; at < operations.size(); at += Effort.of(11, 1, 1)) {
        for (var fate : List.of(Operation.Fate.IO_ERROR, Operation.Fate.LATE_ERROR)) {
          for (boolean forGood : new boolean[] {false, true}) {
            Fault fault = new Fault(at, operations.get(at), fate, forGood);
            try {
              check(new Workload(seed, mode), fault);
            } catch (AssertionError | RuntimeException e) {
              throw new AssertionError("seed " + seed + ", " + fault + ": " + e, e);
            }
            runs++;
          }
        }
      }
    }
    Effort.report("%s: %d runs with a failed operation", mode, runs);
  }

  /** If it is {@code forGood}, every later operation of the same type fails too. */
  private record Fault(int at, Operation operation, Operation.Fate fate, boolean forGood) {
    /**
     * A refused rename is tried again, a file that has been synced or replaced loses nothing if it
     * does not close, and sampling for dead bytes gives up on a table that it cannot read.
     */
    boolean mayGoUnnoticed() {
      return switch (operation.type()) {
        case RENAME -> fate != Operation.Fate.LATE_ERROR;
        case CLOSE ->
            operation.path().endsWith("MANIFEST") || operation.path().toString().endsWith(".log");
        default -> reads(".sst");
      };
    }

    boolean reads(String suffix) {
      return (operation.type() == Operation.Type.READ || operation.type() == Operation.Type.OPEN)
          && operation.path().toString().endsWith(suffix);
    }

    Function<Operation, Operation.Fate> fates() {
      AtomicInteger count = new AtomicInteger();
      return next -> {
        int index = count.getAndIncrement();
        return index == at || (forGood && index > at && next.type() == operation.type())
            ? fate
            : Operation.Fate.SUCCEED;
      };
    }
  }

  private static void check(Workload workload, Fault fault) {
    SimulatedDisk disk = workload.rig.disk;
    disk.decideBy(fault.fates());
    Throwable failure = catchThrowable(() -> workload.run(STEPS));
    if (fault.operation.type() == Operation.Type.DELETE) {
      assertThat(failure).as("a file that cannot be deleted only wastes space").isNull();
    } else if (failure == null) {
      assertThat(fault.mayGoUnnoticed()).as("the failure was swallowed").isTrue();
    } else {
      assertThat(failure).isInstanceOf(VarveException.class).hasMessageContaining("(simulated)");
      assertThat(failure)
          .hasMessageContaining(
              fault.forGood ? fault.operation.type() + " " : fault.operation.path() + ": ");
    }
    if (failure != null && workload.isOpen) {
      // A failed read of the caller's own, as for a condition, leaves the store as good as it was.
      // So does an ingestion that fails before its commit.
      boolean beforeCommit =
          workload.failedInIngestion() && !fault.operation.path().endsWith("MANIFEST");
      if (!fault.reads(".sst") && !fault.reads(".blob") && !beforeCommit) {
        assertThatThrownBy(() -> workload.db.put(Rig.key(0), Rig.value(0)))
            .hasMessageContaining("(simulated)");
      }
      if (!fault.forGood
          || (fault.operation.type() != Operation.Type.READ
              && fault.operation.type() != Operation.Type.OPEN)) {
        assertThat(Rig.everything(workload.db)).isEqualTo(workload.acknowledgedState());
      }
      assertThat(catchThrowable(workload.db::close))
          .matches(e -> e == null || e instanceof VarveException);
    }
    assertThat(disk.openHandles()).isZero();

    Workload.Promise promise = workload.promise();
    Random random = new Random(fault.at);
    workload.recover(disk.afterPowerLoss(random), promise.afterPowerLoss(), promise.started());
    SimulatedDisk healed = disk.afterKill();
    Map<String, List<Entry>> reopened =
        Rig.everything(workload.recover(healed, promise.afterKill(), promise.started()));
    assertThat(Rig.everything(workload.openOn(healed.afterPowerLoss(random)))).isEqualTo(reopened);
  }

  /** Linux reports the next sync as a success, though the data may be gone. */
  @Test
  void aFailedSyncIsNotTriedAgain() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(Durability.LOGGED));
    db.put(Rig.key(1), Rig.value(1));
    rig.disk.decideBy(
        operation -> operation.isSync() ? Operation.Fate.IO_ERROR : Operation.Fate.SUCCEED);
    assertThatThrownBy(db::sync).hasMessageContaining("(simulated)");
    rig.disk.decideBy(operation -> Operation.Fate.SUCCEED);
    assertThatThrownBy(db::sync).hasMessageContaining("takes no more writes");
    assertThatThrownBy(() -> db.put(Rig.key(2), Rig.value(2)))
        .hasMessageContaining("takes no more writes");
  }
}
