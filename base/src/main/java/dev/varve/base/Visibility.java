package dev.varve.base;

import java.util.function.LongSupplier;

/**
 * Decides what a reader sees of a key. Gets, scans and compactions all ask here, in two steps:
 *
 * <ol>
 *   <li>The reader's version of a key is the newest for which {@link #isVisible} holds.
 *   <li>{@link #resolve} says whether that version is a value. If it is not, the key is absent: an
 *       older version never shows through.
 * </ol>
 *
 * <p>If that version is a merge operand, {@link ValueSummary} first applies it to the older ones.
 */
public enum Visibility {
  /** The version is the key's value. */
  LIVE,
  /** The version is a tombstone. */
  DELETED,
  /** A newer range tombstone covers the version. */
  RANGE_DELETED,
  /** The version's deadline has passed. */
  EXPIRED;

  /** Whether the version had been written by the time of the reader's sequence number. */
  public static boolean isVisible(long trailer, long readSequence) {
    return Trailer.sequence(trailer) <= readSequence;
  }

  /**
   * Whether a range tombstone over its key deletes what was written at {@code sequence}. 0 stands
   * for no tombstone.
   */
  public static boolean isCovered(long sequence, long rangeTombstone) {
    return rangeTombstone > sequence;
  }

  /**
   * Judges a reader's version of a key.
   *
   * @param rangeTombstone the sequence number of the newest range tombstone that covers the key and
   *     that the reader sees; 0 if there is none
   * @param clock asked only about a version that has a deadline
   */
  public static Visibility resolve(
      long trailer, long deadline, long rangeTombstone, LongSupplier clock) {
    if (isCovered(Trailer.sequence(trailer), rangeTombstone)) {
      return RANGE_DELETED;
    } else if (Trailer.type(trailer) == ValueType.DELETE) {
      return DELETED;
    }
    return hasExpired(deadline, clock) ? EXPIRED : LIVE;
  }

  public static boolean hasExpired(long deadline, LongSupplier clock) {
    return deadline != Deadlines.NEVER && deadline <= clock.getAsLong();
  }
}
