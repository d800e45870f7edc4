package dev.varve.compaction;

import dev.varve.task.Scheduler;
import dev.varve.version.ReadState;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.Set;

/**
 * The time up to which a compaction may drop what has expired. That is now, or the start of the
 * oldest open transaction, unless merge operands lie above.
 *
 * <p>Say a counter expires at 10:00, and an add was made to it at 9:59. The two expire together. If
 * the counter alone were dropped, the add would start a new counter that never expires. So a value
 * stays until no older operand than its deadline can lie above it.
 *
 * @param nowMillis must have been read before {@code state}, so that every operand with an earlier
 *     time is in that state
 */
public record PurgeTime(long nowMillis, ReadState state) {
  public static PurgeTime now(Scheduler clock, VersionSet versions) {
    return new PurgeTime(
        versions.snapshots().oldestTime(clock.purgeTimeMillis()), versions.current());
  }

  /** For the flush of the frozen memtable. */
  long forFlush() {
    return Math.min(nowMillis, state.active().oldestOperandMillis());
  }

  /** For a merge that has no table above it. */
  public long afterMemtables() {
    return state.frozen() == null
        ? forFlush()
        : Math.min(forFlush(), state.frozen().oldestOperandMillis());
  }

  /**
   * For merging a table into the run at a position. Operands among the inputs are in no one's way.
   */
  long forTable(TableFile table, long position, Set<TableFile> inputs) {
    long time = afterMemtables();
    Version version = state.version();
    for (int run = 0; run < version.runCount() && version.positionOf(run) < position; run++) {
      for (TableFile above : version.run(run).overlapping(table.span())) {
        if (!inputs.contains(above)) {
          time = Math.min(time, above.properties().oldestOperandMillis());
        }
      }
    }
    return time;
  }

  long forCompaction(Compaction compaction) {
    Set<TableFile> inputs = Set.copyOf(compaction.tables());
    return inputs.stream()
        .mapToLong(table -> forTable(table, compaction.plan().to(), inputs))
        .min()
        .orElse(nowMillis);
  }
}
