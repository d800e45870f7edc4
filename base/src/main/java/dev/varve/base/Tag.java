package dev.varve.base;

/**
 * The sequence number and the kind of an entry, in one non-negative long. Every write takes the
 * next sequence number, so of two versions of a key the newer has the greater tag.
 */
public final class Tag {
  private static final int KIND_BITS = 3;

  /** A reader at this sequence number sees everything. */
  public static final long MAX_SEQUENCE = Long.MAX_VALUE >> KIND_BITS;

  private Tag() {}

  public static long of(long sequence, Kind kind) {
    return sequence << KIND_BITS | kind.code();
  }

  public static long sequence(long tag) {
    return tag >>> KIND_BITS;
  }

  public static Kind kind(long tag) {
    return Kind.of((int) tag & ((1 << KIND_BITS) - 1));
  }

  /** Returns a tag that was read from a file, or throws if its kind is unknown. */
  public static long checked(long tag) {
    return of(sequence(tag), kind(tag));
  }
}
