package dev.varve.filter;

import dev.varve.filter.kernel.KeyHash;
import java.util.Arrays;

/** The hashes that a builder has been given, in 8 bytes each. */
final class HashList {
  private long[] hashes = new long[64];
  private int count;

  void add(long hash) {
    if (count == hashes.length) {
      Checks.range("the number of keys", count + 1L, 0, 1 << 30);
      hashes = Arrays.copyOf(hashes, 2 * count);
    }
    hashes[count++] = hash;
  }

  /** A new array with each hash once. */
  long[] distinct() {
    return KeyHash.distinct(Arrays.copyOf(hashes, count));
  }
}
