package dev.varve.base;

/**
 * The question that a point read puts to each memtable and table: a key, and the newest sequence
 * number that the reader may see. The source {@linkplain #offer offers} the versions that it has,
 * and the subclass decides what they mean. Reused, and for one thread at a time.
 */
public abstract class GetContext {
  private final byte[] usualKey = new byte[256];

  /** Takes the results of prefetching loads, which the JIT would remove if they were unused. */
  public long touched;

  private byte[] key = usualKey;
  private int keyLength;
  private long hash;

  /** The newest sequence number that the reader may see in the source that is being searched. */
  protected long sequence;

  protected GetContext() {}

  /** Asks about a user's key. It is copied into an array that is reused, if it fits. */
  protected final void setKey(int keyspace, byte[] userKey, long keyHash) {
    int room = userKey.length + StoredKey.MAX_PREFIX_BYTES;
    if (room > usualKey.length) {
      key = new byte[room];
    } else if (key != usualKey) {
      key = usualKey;
    }
    keyLength = StoredKey.write(keyspace, userKey, key, 0);
    hash = keyHash;
  }

  /**
   * Takes the key's next version, from newest to oldest, and returns whether the search is over.
   * The stored value is {@code length} bytes at {@code from}. If this returns true, the source must
   * not reuse the array during the read, so the value need not be copied.
   */
  public abstract boolean offer(long trailer, byte[] bytes, int from, int length);

  /** Whether what it finds is worth a place in the row cache. */
  public boolean fillsCache() {
    return false;
  }

  /** The stored key, valid up to {@link #keyLength()}. */
  public final byte[] key() {
    return key;
  }

  public final int keyLength() {
    return keyLength;
  }

  /** The key is hashed once, for all filters. */
  public final long hash() {
    return hash;
  }

  public final long sequence() {
    return sequence;
  }
}
