package dev.varve.compaction;

import dev.varve.base.Cursor;
import dev.varve.base.Deadlines;
import dev.varve.base.KeyCopy;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.tree.Moment;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a forward cursor that somebody can still read. Pure.
 *
 * <p>Snapshots cut the history into stripes, and only the newest version of a key in each stripe
 * can be seen, unless a range deletion covers it. An expired value becomes a tombstone, so that it
 * uncovers nothing. If no older table can hold the key, its version in the oldest stripe has
 * nothing left to hide: a tombstone is dropped, and a value loses its sequence number, which makes
 * it shorter.
 */
final class Survivors extends Cursor {
  private final Cursor source;
  private final byte @Nullable [] end;
  private final long nowMillis;
  private final long[] snapshots;
  private final RangeDeletions.Follower[] deletionsByStripe;
  private final RangeDeletions.Follower knownDeletions;
  private final Predicate<Cursor> mayExistBelow;
  private final KeyCopy lastKey = new KeyCopy();
  private int lastStripe;

  /** It stops before {@code end}. {@code mayExistBelow} is asked about the current key. */
  Survivors(
      Cursor source, byte @Nullable [] end, Horizon horizon, Predicate<Cursor> mayExistBelow) {
    this.source = source;
    this.end = end;
    this.nowMillis = horizon.nowMillis();
    this.snapshots = horizon.snapshots().stream().mapToLong(Moment::sequence).toArray();
    this.deletionsByStripe = new RangeDeletions.Follower[snapshots.length + 1];
    Arrays.setAll(deletionsByStripe, stripe -> horizon.deletionsOf(stripe).new Follower());
    this.knownDeletions = horizon.deletionsOfOldestReader().new Follower();
    this.mayExistBelow = mayExistBelow;
  }

  @Override
  public boolean seek(byte[] bound) {
    lastKey.clear();
    return firstSurvivor(source.seek(bound));
  }

  @Override
  public boolean next() {
    return firstSurvivor(source.next());
  }

  private boolean firstSurvivor(boolean more) {
    for (; more && (end == null || source.compareKey(end, end.length) < 0); more = source.next()) {
      if (survives()) {
        return true;
      }
    }
    return false;
  }

  private boolean survives() {
    long sequence = Trailer.sequence(source.trailer());
    int found = Arrays.binarySearch(snapshots, sequence);
    int stripe = found >= 0 ? found : ~found;
    if (!lastKey.matches(source)) {
      lastKey.set(source);
    } else if (stripe == lastStripe) {
      return false;
    }
    lastStripe = stripe;
    if (deletionsByStripe[stripe].around(source).sequence() > sequence) {
      return false;
    }
    setEntry(source);
    if (Deadlines.of(source) <= nowMillis) {
      trailer = Trailer.of(sequence, ValueType.DELETE);
      valueLength = 0;
    }
    if (stripe == 0 && !mayExistBelow.test(source)) {
      ValueType kind = Trailer.type(trailer);
      // At number 0 it would fall under an older range deletion that some reader still has.
      if (knownDeletions.around(source).sequence() == 0) {
        trailer = Trailer.of(0, kind);
      }
      return kind != ValueType.DELETE;
    }
    return true;
  }
}
