package dev.varve.filter.kernel;

/**
 * The arithmetic of a blocked Bloom filter, on an array that the caller owns.
 *
 * <p>The array is a row of 512-bit lines. The high half of a key's hash picks one line, and all of
 * the key's bits lie in it, so a query costs one trip to memory where a classic filter takes one
 * for each bit. The price is a slightly higher rate, because some lines get more keys than others.
 *
 * <p>Each bit is the top nine bits of the whole hash after one more multiplication. Double hashing
 * would have only 2<sup>18</sup> patterns, which puts a floor under the rate.
 *
 * <p>One thread may add while others query: bits are only ever set.
 */
public final class BloomLines {
  /** The bits in a line. */
  public static final int LINE_BITS = 512;

  /** The array elements in a line. */
  public static final int LINE_WORDS = LINE_BITS / Long.SIZE;

  /** The most bits that are ever set for one key. */
  public static final int MAX_PROBES = 24;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private BloomLines() {}

  /** Sets the {@code probes} bits of the key with this hash, in a filter of {@code lines} lines. */
  public static void add(long[] words, int lines, int probes, long hash) {
    int line = line(lines, hash) * LINE_WORDS;
    for (int i = 0; i < probes; i++) {
      hash *= MULTIPLIER;
      int bit = (int) (hash >>> 55);
      words[line + (bit >>> 6)] |= 1L << bit;
    }
  }

  /** False if the key was certainly never added. */
  public static boolean mightContain(long[] words, int lines, int probes, long hash) {
    int line = line(lines, hash) * LINE_WORDS;
    // No early exit: each bit is a coin toss, and a mispredicted branch costs more than the rest.
    long all = 1;
    for (int i = 0; i < probes; i++) {
      hash *= MULTIPLIER;
      int bit = (int) (hash >>> 55);
      all &= words[line + (bit >>> 6)] >>> bit;
    }
    return all != 0;
  }

  /**
   * The bits of its line that the key with this hash sets, in the order in which they are asked.
   */
  public static int[] positions(int probes, long hash) {
    int[] positions = new int[probes];
    for (int i = 0; i < probes; i++) {
      hash *= MULTIPLIER;
      positions[i] = (int) (hash >>> 55);
    }
    return positions;
  }

  /** The line that holds all the bits of the key with this hash. */
  public static int line(int lines, long hash) {
    return (int) (((hash >>> 32) * lines) >>> 32);
  }

  /** The number of probes that gives the lowest rate at this density. */
  public static int bestProbes(double bitsPerKey) {
    int probes = 1;
    for (double best = rate(bitsPerKey, 1); probes < MAX_PROBES; probes++) {
      double next = rate(bitsPerKey, probes + 1);
      if (next >= best) {
        break;
      }
      best = next;
    }
    return probes;
  }

  /**
   * The expected share of absent keys that get a "maybe": the classic formula for one line,
   * averaged over the Poisson-distributed number of keys in it.
   */
  public static double rate(double bitsPerKey, int probes) {
    double meanKeys = LINE_BITS / bitsPerKey;
    if (meanKeys > 700) {
      return 1 - Math.exp(-probes / bitsPerKey); // The sum would underflow; this is its bound.
    }
    double missedByOneKey = Math.pow(1 - 1.0 / LINE_BITS, probes);
    double chance = Math.exp(-meanKeys);
    double empty = 1;
    double rate = 0;
    for (int keys = 1; keys < 2 * meanKeys + 30; keys++) {
      chance *= meanKeys / keys;
      empty *= missedByOneKey;
      double allSet = chance;
      for (int i = 0; i < probes; i++) {
        allSet *= 1 - empty;
      }
      rate += allSet;
    }
    return rate;
  }
}
