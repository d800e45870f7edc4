package dev.varve.filter;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/** The hash that filters are built from: XXH3-64. Stored filters depend on it, so it is frozen. */
public final class KeyHash {
  private static final Hasher64 XXH3 = Hashing.xxh3_64();

  private KeyHash() {}

  /** The hash of a key. */
  public static long of(byte[] key) {
    return of(key, 0, key.length);
  }

  /** The hash of the key in {@code bytes[from, from + length)}. */
  public static long of(byte[] bytes, int from, int length) {
    return XXH3.hashBytesToLong(bytes, from, length);
  }

  /**
   * Makes equal keys of different sets differ inside one filter. Set 0 leaves the hash as it is.
   */
  public static long inSet(int set, long hash) {
    return hash ^ (set * 0xD6E8FEB86659FD93L);
  }
}
