package dev.varve.labs.api;

import dev.varve.filter.Filter;

/** A Bloom filter. The filter itself is the array of bits, so an implementation needs no field. */
public interface BloomLab {
  /** The fewest bits that give this many keys this false-positive rate, in whole bytes. */
  int bitsFor(int keys, double rate);

  /** The number of hashes that makes the fewest errors, which is at least 1. */
  int hashesFor(int bits, int keys);

  /** Sets the key's bits. */
  void add(byte[] filter, int hashes, String key);

  /** False only if the key was never added. */
  boolean mightContain(byte[] filter, int hashes, String key);

  /** A hash whose 64 bits are all well mixed. Half of all hashes are negative. */
  static long hash(String key) {
    return Filter.hash(key);
  }
}
