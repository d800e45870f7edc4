package dev.varve.filter.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A {@link RangePartition} that is a Bloom filter of its keys' prefixes, of every length past the
 * one that they all share. A range is empty if the filter denies any prefix that all the keys of
 * the range would have.
 *
 * <p>Keys in clusters share most of their prefixes, so there are only a few new ones for each key.
 * The filter is still crowded, and says "maybe" to many single prefixes. But once a range has
 * parted from the stored keys, each further byte is one more chance to be denied.
 *
 * <pre>header | probes for each prefix | bits</pre>
 */
final class HashedPrefixes {
  private static final int PROBES = 1;
  private static final int BITS = 2;
  private static final int MAX_PROBES = 8;

  /** Where the two ends of a range part, it asks about each byte between them, up to so many. */
  private static final int MAX_BRANCHES = 16;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final RangePartition.Builder keys;
  private final int length;
  private final int probes;
  private final double rate;

  /** Takes about {@code bits}, but no fewer than {@code leastBits}. It hashes nothing yet. */
  HashedPrefixes(RangePartition.Builder keys, long bits, long leastBits) {
    this.keys = keys;
    length = BITS + (int) Math.max(bits / Long.SIZE - BITS, leastBits / Long.SIZE + 1);
    // How many keys have so many prefixes that no other key has.
    int[] byOwnPrefixes = new int[256];
    long prefixes = 0;
    for (int i = 0; i < keys.count(); i++) {
      prefixes += keys.length(i) - keys.shared(i);
      int shared = Math.max(keys.shared(i), i + 1 < keys.count() ? keys.shared(i + 1) : 0);
      byOwnPrefixes[Math.min(keys.length(i) - shared, byOwnPrefixes.length - 1)]++;
    }
    double bitsPerPrefix = (double) (length - BITS) * Long.SIZE / Math.max(1, prefixes);
    probes = (int) Math.max(1, Math.min(MAX_PROBES, Math.round(bitsPerPrefix * Math.log(2))));
    double rateOfOne = Math.pow(1 - Math.exp(-probes / bitsPerPrefix), probes);
    // Had a key been left out, a scan of it would get through if all of its own prefixes did.
    double passing = 0;
    for (int own = byOwnPrefixes.length - 1; own > 0; own--) {
      passing = (passing + byOwnPrefixes[own]) * rateOfOne;
    }
    int asked = keys.count() - byOwnPrefixes[0];
    rate = asked == 0 ? 1 : passing / asked;
  }

  double rate() {
    return rate;
  }

  long[] toWords() {
    long[] words = new long[length];
    words[PROBES] = probes;
    byte[] bytes = keys.bytes();
    // The hashes of the current key's prefixes, by length. Those that it shares are there already.
    long[] hashes = new long[RangePartition.MAX_KEY_BYTES + 1];
    for (int i = 0; i < keys.count(); i++) {
      for (int at = keys.shared(i); at < keys.length(i); at++) {
        long product = extend(hashes[at], bytes[keys.start(i) + at] & 0xFF);
        hashes[at + 1] = product;
        for (int probe = 0; probe < probes; probe++) {
          product *= MULTIPLIER;
          int bit = bitOf(product, words);
          words[BITS + (bit >>> 6)] |= 1L << bit;
        }
      }
    }
    return words;
  }

  /** The hash of a prefix, from that of the one a byte shorter. */
  private static long extend(long hash, int nextByte) {
    long product = (hash + nextByte + 1) * MULTIPLIER;
    return product ^ (product >>> Integer.SIZE);
  }

  private static int bitOf(long product, long[] words) {
    return (int)
        (((product >>> Integer.SIZE) * ((words.length - BITS) * (long) Long.SIZE))
            >>> Integer.SIZE);
  }

  private static boolean mightContain(long[] words, long hash) {
    long all = 1;
    for (long probe = words[PROBES]; probe > 0; probe--) {
      hash *= MULTIPLIER;
      int bit = bitOf(hash, words);
      all &= words[BITS + (bit >>> 6)] >>> bit;
    }
    return all != 0;
  }

  /**
   * Asks about a range whose keys all have the first {@code shared} bytes of its start. A null end
   * lies past all keys that have those.
   */
  static boolean mightContain(
      long[] words, int prefix, int shared, byte[] start, byte @Nullable [] end) {
    long hash = 0;
    for (int at = prefix; at < shared; at++) {
      hash = extend(hash, start[at] & 0xFF);
      if (!mightContain(words, hash)) {
        return false;
      }
    }
    if (start.length == shared) {
      return true;
    }
    int first = start[shared] & 0xFF;
    int last = end == null ? 0xFF : (end[shared] & 0xFF) - (end.length == shared + 1 ? 1 : 0);
    boolean maybe = last - first >= MAX_BRANCHES;
    for (int next = first; next <= last && !maybe; next++) {
      maybe = mightContain(words, extend(hash, next));
    }
    return maybe;
  }

  static boolean isWellFormed(long[] words) {
    return words[PROBES] > 0 && words[PROBES] <= MAX_PROBES;
  }
}
