package dev.varve.filter.kernel;

import java.util.stream.LongStream;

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

  @SuppressWarnings("ConstantOverflow") // As every product here does.
  private static final long SQUARE = MULTIPLIER * MULTIPLIER;

  private static final long[] POWERS =
      LongStream.iterate(MULTIPLIER, power -> power * MULTIPLIER).limit(MAX_PROBES).toArray();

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
  @SuppressWarnings({
    "fallthrough",
    "FallThrough",
    "ConstantOverflow",
    "StatementSwitchToExpressionSwitch"
  })
  public static boolean mightContain(long[] words, int lines, int probes, long hash) {
    int line = line(lines, hash) * LINE_WORDS;
    // No early exit: each bit is a coin toss, and a mispredicted branch costs more than the rest.
    // The usual probes are written out, since setting up so short a loop costs as much as they do.
    long all = 1;
    switch (probes) {
      default:
        for (int i = 7; i < probes; i++) {
          all &= bit(words, line, hash * POWERS[i]);
        }
      case 7:
        all &= bit(words, line, hash * (SQUARE * SQUARE * SQUARE * MULTIPLIER));
      case 6:
        all &= bit(words, line, hash * (SQUARE * SQUARE * SQUARE));
      case 5:
        all &= bit(words, line, hash * (SQUARE * SQUARE * MULTIPLIER));
      case 4:
        all &= bit(words, line, hash * (SQUARE * SQUARE));
      case 3:
        all &= bit(words, line, hash * (SQUARE * MULTIPLIER));
      case 2:
        all &= bit(words, line, hash * SQUARE);
      case 1:
        all &= bit(words, line, hash * MULTIPLIER);
      case 0:
    }
    return all != 0;
  }

  /**
   * The lowest bit of the result is the bit of the line that the top nine bits of the product name.
   */
  private static long bit(long[] words, int line, long product) {
    return words[line + (int) (product >>> 61)] >>> (product >>> 55);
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
