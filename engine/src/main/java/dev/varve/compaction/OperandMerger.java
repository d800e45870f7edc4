package dev.varve.compaction;

import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.MergeContext;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredEntry;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.Version;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the entries of a forward cursor, with each row of merge operands replaced by the put
 * that it amounts to. That can be done when the version under the row is among the entries, or when
 * nothing lies under it. Other rows pass as they are.
 *
 * <p>A row never crosses a snapshot, since that snapshot must still see its own part. The version
 * under a row is passed on too, and {@link CompactionIterator} decides whether anyone needs it.
 */
final class OperandMerger extends InternalCursor {
  private final InternalCursor source;
  private final long[] snapshots;
  private final RangeTombstones tombstones;
  private final Predicate<InternalCursor> isBaseLevel;
  private final @Nullable Version tree;
  private final long maxBytes;
  private final MergeContext row = new MergeContext();
  private final Lookup lookup = new Lookup();

  /** Whether the current entry is the source's. If not, the source is already on the next. */
  private boolean onSource;

  private boolean sourceHasEntry;

  /** The next operand of the row that has to be passed on. */
  private int nextOperand;

  /**
   * Merges the operands of {@code source}.
   *
   * @param tree where to look for the value under a long row of adds; null not to look
   * @param maxBytes the longest value that appends are merged into. The rest of a longer one stays
   *     in pieces, so no amount of appending can make a merge run out of memory
   */
  OperandMerger(
      InternalCursor source,
      long[] snapshots,
      RangeTombstones tombstones,
      Predicate<InternalCursor> isBaseLevel,
      @Nullable Version tree,
      long maxBytes) {
    this.source = source;
    this.snapshots = snapshots;
    this.tombstones = tombstones;
    this.isBaseLevel = isBaseLevel;
    this.tree = tree;
    this.maxBytes = maxBytes;
  }

  @Override
  public boolean seek(byte[] bound) {
    row.clear();
    return source.seek(bound) && takeFromSource();
  }

  @Override
  public boolean next() {
    if (nextOperand < row.count()) {
      return passOperand();
    }
    row.clear();
    return (onSource ? source.next() : sourceHasEntry) && takeFromSource();
  }

  @Override
  protected byte[] loadValue() {
    return source.value();
  }

  private boolean takeFromSource() {
    setEntry(source);
    onSource = true;
    if (!Trailer.type(trailer).isOperand()) {
      return true;
    }
    int stripe = CompactionIterator.stripeOf(Trailer.sequence(trailer), snapshots);
    long rangeTombstone =
        tombstones
            .covering(source, CompactionIterator.stripeUpperBound(stripe, snapshots))
            .sequence();
    if (!isUncoveredOperand(rangeTombstone) || valueLength > maxBytes) {
      return true;
    }
    key = source.copyKey();
    onSource = false;
    do {
      row.add(source.trailer(), source.value(), source.valueFrom(), source.valueLength());
      sourceHasEntry = source.next();
    } while (isOnSameKey()
        && isUncoveredOperand(rangeTombstone)
        && CompactionIterator.stripeOf(Trailer.sequence(source.trailer()), snapshots) == stripe
        && row.bytes() + source.valueLength() <= maxBytes);

    StoredEntry put = merge(rangeTombstone);
    if (put == null) {
      nextOperand = 0;
      return passOperand();
    }
    row.clear();
    return setVersion(Trailer.of(put.sequence(), put.type()), put.value(), 0, put.value().length);
  }

  /** The put that the row amounts to, or null if that is not known here. */
  private @Nullable StoredEntry merge(long rangeTombstone) {
    if (isOnSameKey() ? isUncoveredOperand(rangeTombstone) : !isBaseLevel.test(this)) {
      return sumWithDeeperLevels();
    } else if (!isOnSameKey()
        || Trailer.type(source.trailer()) == ValueType.DELETE
        || Visibility.isCovered(Trailer.sequence(source.trailer()), rangeTombstone)) {
      row.merge(null, 0, 0, Deadlines.NEVER, 0);
    } else if (row.hasAppend() && row.bytes() + source.valueLength() > maxBytes) {
      return null;
    } else {
      long deadline = Deadlines.of(source);
      int skip = Trailer.type(source.trailer()) == ValueType.EXPIRING_PUT ? Deadlines.BYTES : 0;
      row.merge(
          source.value(), source.valueFrom() + skip, source.valueLength() - skip, deadline, 0);
    }
    return row.toPut(key);
  }

  /** Without this, the adds of a counter would pile up until they reached the last level. */
  private @Nullable StoredEntry sumWithDeeperLevels() {
    return tree == null || row.hasAppend() || row.count() < MergeContext.MAX_ADDS_IN_A_ROW
        ? null
        : lookup.sumOfAdds(
            ReadView.at(
                new ReadState(new Memtable(0), null, tree), Trailer.sequence(row.trailer(0))),
            key);
  }

  private boolean isOnSameKey() {
    return sourceHasEntry && source.compareKey(key, keyLength) == 0;
  }

  private boolean isUncoveredOperand(long rangeTombstone) {
    return Trailer.type(source.trailer()).isOperand()
        && !Visibility.isCovered(Trailer.sequence(source.trailer()), rangeTombstone);
  }

  private boolean passOperand() {
    int index = nextOperand++;
    return setVersion(
        row.trailer(index), row.operands(), row.operandFrom(index), row.operandLength(index));
  }

  private boolean setVersion(long newTrailer, byte[] bytes, int from, int length) {
    trailer = newTrailer;
    value = bytes;
    valueFrom = from;
    valueLength = length;
    return true;
  }
}
