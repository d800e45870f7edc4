package dev.varve.compaction;

import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.RangeTombstones;
import dev.varve.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one pipeline of flush, compaction and salvage. It takes sorted entries through {@link
 * OperandMerger} and {@link CompactionIterator}, and range tombstones through {@link
 * RangeTombstoneIterator}. The components are what those need to know of the store.
 *
 * @param span the keys that it covers
 * @param snapshots their sequence numbers, oldest first
 * @param nowMillis what has expired by this time may go
 * @param hiding the range tombstones that are merged with the entries, or lie above them
 * @param all those of the whole tree
 * @param older what will lie below the output
 * @param tree where to look up what lies under a chain of operands; null not to look
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Merge(
    KeySpan span,
    long[] snapshots,
    long nowMillis,
    RangeTombstones hiding,
    RangeTombstones all,
    OlderRuns older,
    @Nullable Version tree,
    OutputWriter writer) {

  /** For entries that have nothing below them and no snapshot. Expiry is left to their reader. */
  public static Merge ofEverything(RangeTombstones tombstones, OutputWriter writer) {
    return new Merge(
        KeySpan.ALL,
        new long[0],
        -1,
        tombstones,
        RangeTombstones.NONE,
        new OlderRuns(List.of(), KeySpan.ALL),
        null,
        writer);
  }

  /** The entries that somebody can still read. */
  public InternalCursor survivors(InternalCursor entries, boolean hasOperands) {
    return new CompactionIterator(
        hasOperands ? new OperandMerger(entries, this) : entries,
        span.end(),
        snapshots,
        hiding,
        all,
        older::isBaseLevelForKey,
        nowMillis);
  }

  /** Those of the merged range tombstones that somebody still needs. */
  RangeTombstoneIterator survivors(RangeTombstones tombstones) {
    return new RangeTombstoneIterator(tombstones, span, snapshots, older::isBaseLevelForRange);
  }
}
