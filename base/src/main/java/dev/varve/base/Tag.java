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

  /** Returns the tag of an entry that was read from a table, or throws if it makes no sense. */
  public static long checked(long tag, int valueLength) {
    Kind kind = kind(tag);
    MalformedException.check(
        kind != Kind.DELETE_RANGE && (kind != Kind.EXPIRING_PUT || valueLength >= Deadlines.BYTES),
        "an entry does not fit its kind");
    return tag;
  }
}
