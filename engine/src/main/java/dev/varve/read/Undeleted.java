package dev.varve.read;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import java.util.function.Consumer;

/** The entries of one memtable or table that no range deletion covers. */
public final class Undeleted extends Cursor {
  /** Stepping over a few entries is cheaper than a seek. */
  private static final int STEPS_BEFORE_SEEK = 8;

  private final Cursor source;
  private final RangeDeletions.Follower deletions;
  private final long newestSequence;
  private final boolean forward;
  private final byte[] limit;
  private final Consumer<Cursor> onSkip;

  /**
   * Wraps a source.
   *
   * @param newestSequence none of its entries is newer, so a newer deletion's range can be jumped
   *     over
   * @param limit it may end early once it is past this key
   */
  public Undeleted(
      Cursor source,
      RangeDeletions deletions,
      long newestSequence,
      Direction direction,
      byte[] limit,
      Consumer<Cursor> onSkip) {
    this.source = source;
    this.deletions = deletions.new Follower();
    this.newestSequence = newestSequence;
    this.forward = direction == Direction.FORWARD;
    this.limit = limit;
    this.onSkip = onSkip;
  }

  @Override
  public boolean seek(byte[] bound) {
    return firstUndeleted(source.seek(bound));
  }

  @Override
  public boolean next() {
    return firstUndeleted(source.next());
  }

  private boolean firstUndeleted(boolean more) {
    for (int steps = 1; more; steps++) {
      RangeDeletions.Range range = deletions.around(source);
      if (range.sequence() <= Trailer.sequence(source.trailer())) {
        return setEntry(source);
      } else if (source.compareKey(limit, limit.length) < 0 != forward) {
        return false;
      }
      onSkip.accept(source);
      boolean jump = steps % STEPS_BEFORE_SEEK == 0 && range.sequence() > newestSequence;
      more = jump ? source.seek(forward ? range.end() : range.start()) : source.next();
    }
    return false;
  }
}
