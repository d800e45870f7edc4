package dev.varve.base;

import static java.util.Objects.requireNonNull;

import dev.varve.util.Printable;

/** The largest things that a store accepts. Decoders rely on them too. */
public final class Limits {
  public static final int KEY_BYTES = 64 << 10;
  public static final int VALUE_BYTES = 64 << 20;
  public static final int BATCH_BYTES = 256 << 20;

  /**
   * A log's record is a batch, and with a change feed also a copy of it and of its keyspaces'
   * names.
   */
  public static final int RECORD_BYTES = 3 * BATCH_BYTES;

  public static final int KEYSPACE_NAME_BYTES = 255;

  /** Appends can take a value past {@link #VALUE_BYTES}, as far as it can still be read. */
  public static final long APPENDED_VALUE_BYTES =
      Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 4);

  /** Larger than any appended value, so that whatever has been exported can be loaded again. */
  public static final int INGESTED_VALUE_BYTES = 250 << 20;

  public static final int STORED_KEY_BYTES = KEY_BYTES + StoredKey.MAX_PREFIX_BYTES;

  /** The longest is a change feed's copy of a whole write, with some short ones before it. */
  public static final int STORED_VALUE_BYTES = VALUE_BYTES + (1 << 20);

  /** An entry's header and indexes in a memtable, and its place in the sort for a flush. */
  public static final int HEAP_PER_ENTRY = 96;

  private static final long USABLE_HEAP = Runtime.getRuntime().maxMemory() / 4 * 3;

  private Limits() {}

  /**
   * Refuses a write that, once in the log, would make every recovery or merge run out of memory.
   */
  public static void checkFitsHeap(long bytes, boolean hasFeed, long entries, long largestValue) {
    // The largest value may also be in the caller's hands, the frozen memtable, a merge and a read.
    // A change feed adds a copy, in the batch that is logged and in the memtable.
    long needed = (hasFeed ? 6 : 2) * bytes + HEAP_PER_ENTRY * entries + 4 * largestValue;
    if (needed > USABLE_HEAP) {
      throw new IllegalArgumentException(
          "a write of %s needs a heap limit (-Xmx) of at least %s; raise that, or write less at once"
              .formatted(Printable.size(bytes), Printable.size(needed / 3 * 4)));
    }
  }

  /** Refuses a {@code what} of more than {@code limit} bytes. */
  public static void check(String what, long bytes, int limit) {
    if (bytes > limit) {
      String size = limit >= 1 << 20 ? (limit >> 20) + " MiB" : (limit >> 10) + " KiB";
      throw new IllegalArgumentException(
          "a " + what + " of " + bytes + " bytes is over the limit of " + size);
    }
  }

  /** Refuses a key that is null or too long. */
  public static void checkKey(byte[] key) {
    check("key", requireNonNull(key, "key").length, KEY_BYTES);
  }

  /** Refuses the name of a keyspace or a change feed, in UTF-8, that is empty or too long. */
  public static void checkName(String what, byte[] name) {
    if (name.length == 0 || name.length > KEYSPACE_NAME_BYTES) {
      throw new IllegalArgumentException(
          "a %s's name must have from 1 to %s bytes, not %s"
              .formatted(what, KEYSPACE_NAME_BYTES, name.length));
    }
  }
}
