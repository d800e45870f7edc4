package dev.varve.compaction;

import dev.varve.base.Keys;
import dev.varve.base.RangeDeletions;
import dev.varve.tree.Levels;
import dev.varve.tree.TableFile;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses tables that range deletions or expiry have made worth dropping or rewriting. */
final class Reclaimer {
  /**
   * The index is too coarse to size a range in a table this small, and rewriting it costs little.
   */
  private static final long TINY_TABLE_BYTES = 32 << 10;

  private final Shape shape;

  // The last search of the range deletions that found nothing; it takes a while, and is asked each
  // second.
  private @Nullable Levels searched;
  private long searchedThrough;

  Reclaimer(Shape shape) {
    this.shape = shape;
  }

  Optional<Compaction> pick(Picker picker, long oldestReadable, long nowMillis) {
    return deleted(picker, oldestReadable)
        .or(() -> picker.rewriteFirst(table -> table.properties().reclaimAt() <= nowMillis));
  }

  private Optional<Compaction> deleted(Picker picker, long oldestReadable) {
    Levels levels = picker.levels();
    RangeDeletions deletions = levels.deletions();
    long through = Math.min(oldestReadable, levels.flushedSequence());
    if (deletions.isEmpty() || (levels.equals(searched) && through == searchedThrough)) {
      return Optional.empty();
    }
    List<TableFile> gone =
        levels.tables().stream()
            .filter(table -> isWhollyDeleted(table, deletions, through))
            .toList();
    if (!gone.isEmpty()) {
      return Optional.of(new Compaction(List.of(gone), Levels.NEW_LEVEL, Compaction.Action.DROP));
    }
    // The deletions are in memory and in the manifest until every table under them is rewritten.
    boolean tooMany = deletions.bytes() > shape.rangeDeletionBytes();
    Optional<Compaction> plan =
        picker.rewriteFirst(
            table -> {
              List<RangeDeletions.Range> pending = pending(table, deletions, through);
              long bytes = table.properties().dataBytes();
              return !pending.isEmpty()
                  && (tooMany
                      || bytes <= TINY_TABLE_BYTES
                      || Shape.GROWTH * coveredBytes(table, pending) >= bytes);
            });
    searched = plan.isEmpty() ? levels : null;
    searchedThrough = through;
    return plan;
  }

  private static boolean isWhollyDeleted(TableFile table, RangeDeletions deletions, long through) {
    RangeDeletions.Range range = deletions.around(table.smallest(), table.smallest().length);
    return range.sequence() > table.properties().maxSequence()
        && range.sequence() <= through
        && Keys.compare(table.largest(), range.end()) < 0;
  }

  /** The deletions that the table has yet to undergo, and that no snapshot is older than. */
  static List<RangeDeletions.Range> pending(
      TableFile table, RangeDeletions deletions, long through) {
    return deletions.list(table.smallest(), table.largest()).stream()
        .filter(
            range ->
                range.sequence() > table.properties().erasedThrough()
                    && range.sequence() <= through)
        .toList();
  }

  static long coveredBytes(TableFile table, List<RangeDeletions.Range> ranges) {
    return ranges.stream()
        .mapToLong(range -> table.table().bytesBetween(range.start(), range.end()))
        .sum();
  }
}
