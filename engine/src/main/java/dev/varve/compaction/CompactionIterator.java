package dev.varve.compaction;

import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The entries of a forward cursor that somebody can still read.
 *
 * <p>The open snapshots cut the history into <em>stripes</em>. With snapshots at 10 and 20 these
 * are 1 to 10, 11 to 20, and 21 on. Each stripe has one reader, at its end, who sees only the
 * newest version of a key in it. So the rules are:
 *
 * <ul>
 *   <li>A version is dropped if a newer one, or a range tombstone, is in the same stripe.
 *   <li>A merge operand hides nothing, so the version under it stays, and counts as expired only if
 *       it was when the operand was written. {@link OperandMerger} replaces what operands it can.
 *   <li>An expired value becomes a tombstone, so that it uncovers nothing.
 *   <li>A tombstone is dropped if no older version of its key is left, here or in a deeper level.
 *   <li>A value that every reader sees, with nothing below it, gets the sequence number 0, which
 *       takes less space.
 * </ul>
 */
final class CompactionIterator extends InternalCursor {
  private static final long NONE = -1;
  private static final int NO_STRIPE = -1;

  private final InternalCursor source;
  private final byte[] end;
  private final long[] snapshots;
  private final RangeTombstones inputTombstones;
  private final RangeTombstones allTombstones;
  private final Predicate<InternalCursor> isBaseLevel;
  private final long nowMillis;

  /** The time up to which versions of the current key may be dropped as expired. */
  private long purgeMillis;

  private final LongSupplier clock;

  private final KeyCopy lastKey = new KeyCopy();

  /** The stripe in which older versions of the current key are hidden. */
  private int lastStripe;

  /** A tombstone of the current key that is needed only if an older value survives. */
  private long heldTombstone = NONE;

  /** Whether the held tombstone is the current entry, and the source's entry comes next. */
  private boolean sourceIsNext;

  /**
   * Walks {@code source} up to {@code end}.
   *
   * @param snapshots their sequence numbers, oldest first
   * @param inputTombstones the range tombstones that are being compacted with the source, or lie
   *     above it
   * @param allTombstones those of the whole tree
   * @param isBaseLevel whether no older run can hold the key
   */
  CompactionIterator(
      InternalCursor source,
      byte[] end,
      long[] snapshots,
      RangeTombstones inputTombstones,
      RangeTombstones allTombstones,
      Predicate<InternalCursor> isBaseLevel,
      long nowMillis) {
    this.source = source;
    this.end = end;
    this.snapshots = snapshots;
    this.inputTombstones = inputTombstones;
    this.allTombstones = allTombstones;
    this.isBaseLevel = isBaseLevel;
    this.nowMillis = nowMillis;
    this.clock = () -> purgeMillis;
  }

  /** The stripe of a sequence number: how many snapshots are too old to see it. */
  static int stripeOf(long sequence, long[] snapshots) {
    int found = Arrays.binarySearch(snapshots, sequence);
    return found >= 0 ? found : ~found;
  }

  /** The sequence number of a stripe's reader. */
  static long stripeUpperBound(int stripe, long[] snapshots) {
    return stripe < snapshots.length ? snapshots[stripe] : Trailer.MAX_SEQUENCE;
  }

  @Override
  public boolean seek(byte[] bound) {
    lastKey.clear();
    sourceIsNext = false;
    return findSurvivor(source.seek(bound));
  }

  @Override
  public boolean next() {
    if (sourceIsNext) {
      sourceIsNext = false;
      return keepValue(true);
    }
    return findSurvivor(source.next());
  }

  @Override
  protected byte[] loadValue() {
    return source.value();
  }

  private boolean findSurvivor(boolean more) {
    for (; more && source.compareKey(end, end.length) < 0; more = source.next()) {
      if (keepIfNeeded()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Makes the source's entry, or what it becomes, the current one. False if nothing of it is
   * needed.
   */
  private boolean keepIfNeeded() {
    long sequence = Trailer.sequence(source.trailer());
    int stripe = stripeOf(sequence, snapshots);
    if (!lastKey.matches(source)) {
      lastKey.set(source);
      heldTombstone = NONE;
      purgeMillis = nowMillis;
    } else if (stripe == lastStripe) {
      return false;
    }
    lastStripe = stripe;

    long rangeTombstone =
        inputTombstones.covering(source, stripeUpperBound(stripe, snapshots)).sequence();
    Visibility visibility =
        Visibility.resolve(source.trailer(), Deadlines.of(source), rangeTombstone, clock);
    if (visibility == Visibility.RANGE_DELETED) {
      purgeMillis = nowMillis;
      return false;
    }
    if (Trailer.type(source.trailer()).isOperand()) {
      lastStripe = NO_STRIPE;
      purgeMillis = Math.min(purgeMillis, MergeOperand.timeOf(source.value(), source.valueFrom()));
    } else {
      purgeMillis = nowMillis; // No operand needs what lies under this version.
    }
    boolean baseLevel = isBaseLevel.test(source);
    if (visibility != Visibility.LIVE) {
      heldTombstone = baseLevel ? sequence : NONE;
      return !baseLevel && keepTombstone(sequence);
    } else if (heldTombstone != NONE) {
      // An older value survives, so the tombstone over it goes out first.

      keepTombstone(heldTombstone);
      heldTombstone = NONE;
      sourceIsNext = true;
      return true;
    }
    return keepValue(baseLevel);
  }

  private boolean keepTombstone(long sequence) {
    setEntry(source);
    trailer = Trailer.of(sequence, ValueType.DELETE);
    value = Bytes.empty();
    valueFrom = 0;
    valueLength = 0;
    return true;
  }

  private boolean keepValue(boolean baseLevel) {
    setEntry(source);
    // At number 0 the value would fall under any range tombstone of its key, also an older one.
    if (baseLevel
        && lastStripe == 0
        && allTombstones.covering(source, Trailer.MAX_SEQUENCE).isGap()) {
      trailer = Trailer.of(0, Trailer.type(trailer));
    }
    return true;
  }
}
