package dev.varve.wal;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;

/**
 * A place in a store's history of commits.
 *
 * @param sequence the first sequence number of a commit. For a place that is not known to be a
 *     commit, the last number before it
 * @param millis the time of that commit, or {@link #NO_TIME}. It tells two commits apart that got
 *     the same number because someone put older files back
 */
public record Position(long sequence, long millis) {
  public static final long NO_TIME = -1;

  /** The place after every write up to this number. */
  public static Position after(long sequence) {
    return new Position(sequence, NO_TIME);
  }

  public void encode(ByteWriter out) {
    out.putVarint(sequence);
    out.putVarint(millis + 1);
  }

  public static Position decode(ByteReader in) {
    return new Position(in.getVarint(), in.getVarint() - 1);
  }
}
