package dev.varve.base;

/**
 * The sequence number and the type of an entry, in one non-negative long. Every write takes the
 * next sequence number, so of two versions of a key the newer has the greater trailer.
 */
public final class Trailer {
  private static final int TYPE_BITS = 3;

  /** A reader at this sequence number sees everything. */
  public static final long MAX_SEQUENCE = Long.MAX_VALUE >> TYPE_BITS;

  /**
   * A transaction numbers its own writes from here until it commits, so for its reads they are
   * newer than anything in the store.
   */
  public static final long FIRST_UNCOMMITTED = MAX_SEQUENCE / 4 * 3;

  private Trailer() {}

  public static long of(long sequence, ValueType type) {
    return sequence << TYPE_BITS | type.code();
  }

  public static long sequence(long trailer) {
    return trailer >>> TYPE_BITS;
  }

  public static ValueType type(long trailer) {
    return ValueType.of((int) trailer & ((1 << TYPE_BITS) - 1));
  }

  /** The trailer with an ingested table's sequence number, unless that is 0 for none. */
  public static long withGlobalSequence(long trailer, long globalSequence) {
    return globalSequence == 0 ? trailer : of(globalSequence, type(trailer));
  }

  /** Returns the trailer of an entry that was read from a table, or throws if it makes no sense. */
  public static long checked(long trailer, int valueLength) {
    ValueType type = type(trailer);
    MalformedException.check(
        type == ValueType.PUT || (type != ValueType.DELETE_RANGE && type.allowsLength(valueLength)),
        "an entry does not fit its type");
    return trailer;
  }
}
