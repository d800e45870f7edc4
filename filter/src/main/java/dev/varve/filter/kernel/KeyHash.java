package dev.varve.filter.kernel;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/** The hash that filters are built from: XXH3-64. Stored filters depend on it, so it is frozen. */
public final class KeyHash {
  private static final Hasher64 XXH3 = Hashing.xxh3_64();

  private static final Hasher64 SEEDED = Hashing.xxh3_64(System.nanoTime());

  private KeyHash() {}

  /** The hash of a key. */
  public static long of(byte[] key) {
    return of(key, 0, key.length);
  }

  /** The hash of the key in {@code bytes[from, from + length)}. */
  public static long of(byte[] bytes, int from, int length) {
    return XXH3.hashBytesToLong(bytes, from, length);
  }

  /** A hash for tables in memory. It differs from one JVM to the next, and is never stored. */
  public static long seeded(byte[] bytes, int from, int length) {
    return SEEDED.hashBytesToLong(bytes, from, length);
  }

  /** The hash of the number's eight bytes, lowest first. */
  public static long of(long key) {
    return XXH3.hashLongToLong(key);
  }

  /** The hash of a prefix of keys. It differs from that of a whole key with the same bytes. */
  public static long ofPrefix(byte[] bytes, int from, int length) {
    return derive(of(bytes, from, length), 1);
  }

  /** One of a series of further hashes that behave as if they were independent. */
  public static long derive(long hash, int index) {
    return mix(hash + index * 0x9E3779B97F4A7C15L);
  }

  /** Each hash once. It sorts and overwrites the array that it is given. */
  public static long[] distinct(long[] hashes) {
    Arrays.sort(hashes);
    int count = 0;
    for (long hash : hashes) {
      if (count == 0 || hash != hashes[count - 1]) {
        hashes[count++] = hash;
      }
    }
    return count == hashes.length ? hashes : Arrays.copyOf(hashes, count);
  }

  /**
   * Makes equal keys of different sets differ inside one filter. Set 0 leaves the hash as it is.
   */
  public static long inSet(int set, long hash) {
    return hash ^ (set * 0xD6E8FEB86659FD93L);
  }

  /** Which of {@code parts} equal filters a key belongs to. It uses the low half of the hash. */
  public static int part(long hash, int parts) {
    return (int) (((hash & 0xFFFF_FFFFL) * parts) >>> 32);
  }

  /** Another hash made from one, by SplitMix64's finalizer. No two hashes give the same. */
  static long mix(long hash) {
    hash = (hash ^ (hash >>> 30)) * 0xBF58476D1CE4E5B9L;
    hash = (hash ^ (hash >>> 27)) * 0x94D049BB133111EBL;
    return hash ^ (hash >>> 31);
  }
}
