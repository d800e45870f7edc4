package dev.varve.labs.starters;

import dev.varve.labs.api.BloomLab;

/** A Bloom filter. README.md has the steps. */
public class BloomFilter implements BloomLab {
  /** Step 1. The fewest bits for this many keys at this false-positive rate: a multiple of 8. */
  @Override
  public int bitsFor(int keys, double rate) {
    throw new UnsupportedOperationException("bitsFor");
  }

  /** Step 1. The number of hashes that makes the fewest errors. */
  @Override
  public int hashesFor(int bits, int keys) {
    throw new UnsupportedOperationException("hashesFor");
  }

  /** Step 2. Sets the key's bits. {@code BloomLab.hash(key)} gives you 64 well-mixed bits. */
  @Override
  public void add(byte[] filter, int hashes, String key) {
    throw new UnsupportedOperationException("add");
  }

  /** Step 3. False only if the key was never added. */
  @Override
  public boolean mightContain(byte[] filter, int hashes, String key) {
    throw new UnsupportedOperationException("mightContain");
  }
}
