package dev.varve.filter.kernel;

import java.util.BitSet;

/**
 * The arithmetic of a Ribbon filter (Dillinger and Walzer, 2021), on an array that the caller owns.
 *
 * <p>Each key is an equation over bits: a <em>row</em> of 128 neighbouring slots, chosen and masked
 * by its hash, must XOR to its fingerprint. Building solves all the equations. An absent key
 * satisfies its own by luck, once in 2<sup>r</sup> times if a slot has r bits. About 1% of spare
 * slots make the system solvable, where a Bloom filter needs 44% more bits than that rate is worth.
 *
 * <p>Slots are stored 64 at a time, as a block of one word for each of the r bits. The last blocks
 * may have one word more, so that an array of any length is used to the full. Word 0 holds the seed
 * and the number of blocks, and its top bit says that rows are 128 wide. They are 64 wide in a
 * filter of one block, and in those of format 1. Meant for up to some thousands of keys: more need
 * more spare slots.
 */
public final class RibbonRows {
  /** The slots for each key that a few thousand keys typically end up with. */
  public static final double SLOTS_PER_KEY = 1.015;

  /** Without a few spare slots hardly any system is solvable. */
  private static final int LEAST_SPARE_SLOTS = 3;

  private static final int SEEDS_PER_SIZE = 4;
  private static final int MAX_COLUMNS = 31;
  private static final long WIDE = Long.MIN_VALUE;

  private RibbonRows() {}

  /** The array length at which a few keys get about the rate that this density gives to many. */
  public static int leastWords(double keys, double bitsPerKey) {
    return 1 + (int) Math.ceil(Math.ceil(keys * SLOTS_PER_KEY / Long.SIZE) * bitsPerKey / 1.05);
  }

  /**
   * Builds a filter of {@code length} words for each {@linkplain KeyHash#part part}. Reorders the
   * hashes.
   */
  public static long[][] buildParts(long[] hashes, int parts, int length) {
    int[] starts = new int[parts + 1];
    for (long hash : hashes) {
      starts[KeyHash.part(hash, parts) + 1]++;
    }
    for (int part = 0; part < parts; part++) {
      starts[part + 1] += starts[part];
    }
    int[] next = starts.clone();
    long[][] filters = new long[parts][];
    for (int part = 0; part < parts; part++) {
      // Swaps each hash to its own part's stretch, until this one holds only its own.
      while (next[part] < starts[part + 1]) {
        long hash = hashes[next[part]];
        int home = next[KeyHash.part(hash, parts)]++;
        if (home >= starts[part + 1]) {
          hashes[next[part]] = hashes[home];
          hashes[home] = hash;
        }
      }
      filters[part] = build(hashes, starts[part], starts[part + 1], length);
    }
    return filters;
  }

  /** Builds a filter of {@code length} words from {@code hashes[from, to)}, which may repeat. */
  static long[] build(long[] hashes, int from, int to, int length) {
    int blocks = (to - from + LEAST_SPARE_SLOTS + Long.SIZE - 1) / Long.SIZE;
    for (int seed = 0; ; seed++) {
      long header = (blocks > 1 ? WIDE : 0) | (long) seed << 32 | blocks;
      Equations system = new Equations(blocks * Long.SIZE);
      int added = from;
      while (added < to && system.add(header, hashOf(header, hashes[added]))) {
        added++;
      }
      if (added == to) {
        long[] words = new long[length];
        words[0] = header;
        system.solveInto(words);
        return words;
      }
      blocks += seed % SEEDS_PER_SIZE == SEEDS_PER_SIZE - 1 ? 1 + blocks / 100 : 0;
    }
  }

  /** For each slot, at most one equation whose row starts there. */
  private static final class Equations {
    private final long[] lows;
    private final long[] highs;
    private final int[] fingerprints;

    Equations(int slots) {
      lows = new long[slots];
      highs = new long[slots];
      fingerprints = new int[slots];
    }

    /** Gaussian elimination, one equation at a time. False if it contradicts the others. */
    boolean add(long header, long hash) {
      int slot = firstSlot(header, hash);
      long low = lowMask(hash);
      long high = highMask(header, low);
      int fingerprint = (int) hash;
      while (lows[slot] != 0) {
        low ^= lows[slot];
        high ^= highs[slot];
        fingerprint ^= fingerprints[slot];
        if (low == 0) {
          if (high == 0) {
            return fingerprint == 0;
          }
          low = high;
          high = 0;
          slot += Long.SIZE;
        }
        int shift = Long.numberOfTrailingZeros(low);
        low = (low >>> shift) | (high << 1 << (63 - shift));
        high >>>= shift;
        slot += shift;
      }
      lows[slot] = low;
      highs[slot] = high;
      fingerprints[slot] = fingerprint;
      return true;
    }

    /**
     * Back substitution, one bit of the slots at a time. The window holds the 128 from the current
     * one on.
     */
    void solveInto(long[] words) {
      int columns = columns(words);
      int narrow = narrowBlocks(words, columns);
      for (int column = 0; column <= columns; column++) {
        long low = 0;
        long high = 0;
        for (int slot = lows.length - 1;
            slot >= (column < columns ? 0 : narrow * Long.SIZE);
            slot--) {
          high = (high << 1) | (low >>> 63);
          low <<= 1;
          low |=
              (Long.bitCount((low & lows[slot]) ^ (high & highs[slot]))
                      ^ (fingerprints[slot] >>> column))
                  & 1;
          if (slot % Long.SIZE == 0) {
            words[firstWord(slot / Long.SIZE, columns, narrow) + column] = low;
          }
        }
      }
    }
  }

  /** False if the key was certainly not among those that the filter was built from. */
  public static boolean mightContain(long[] words, long keyHash) {
    long header = words[0];
    long hash = hashOf(header, keyHash);
    int slot = firstSlot(header, hash);
    int columns = columns(words);
    int narrow = narrowBlocks(words, columns);

    // A row lies in up to three blocks. Its mask is 0 for any that it does not reach.
    int block = slot / Long.SIZE;
    int lastBlock = blocks(header) - 1;
    int first = firstWord(block, columns, narrow);
    int second = firstWord(Math.min(block + 1, lastBlock), columns, narrow);
    int third = firstWord(Math.min(block + 2, lastBlock), columns, narrow);
    int shift = slot % Long.SIZE;
    long low = lowMask(hash);
    long high = highMask(header, low);
    long firstMask = low << shift;
    long secondMask = (low >>> 1 >>> (63 - shift)) | (high << shift);
    long thirdMask = high >>> 1 >>> (63 - shift);

    // Each bit is a coin toss for an absent key, so it looks only after every fourth.
    long wrong = 0;
    for (int column = block < narrow ? columns - 1 : columns, done = 1;
        column >= 0;
        column--, done++) {
      long selected =
          (words[first + column] & firstMask)
              ^ (words[second + column] & secondMask)
              ^ (words[third + column] & thirdMask);
      wrong |= Long.bitCount(selected) ^ (hash >>> column);
      if (done % 4 == 0 && (wrong & 1) != 0) {
        return false;
      }
    }
    return (wrong & 1) == 0;
  }

  /**
   * What one query compares.
   *
   * @param slots the slots of the key's row, counted from {@code firstSlot}
   * @param bits how many bits of each slot count
   * @param xor of those slots
   */
  public record Probe(int firstSlot, BitSet slots, int bits, int xor, int fingerprint) {}

  /**
   * The same as {@link #mightContain}, a slot at a time. The key may be there if the XOR is its
   * fingerprint.
   */
  public static Probe probe(long[] words, long keyHash) {
    long hash = hashOf(words[0], keyHash);
    int first = firstSlot(words[0], hash);
    int columns = columns(words);
    int narrow = narrowBlocks(words, columns);
    int bits = first / Long.SIZE < narrow ? columns : columns + 1;
    BitSet slots = BitSet.valueOf(new long[] {lowMask(hash), highMask(words[0], lowMask(hash))});
    int xor = 0;
    for (int slot : slots.stream().map(offset -> first + offset).toArray()) {
      for (int column = 0; column < bits; column++) {
        xor ^=
            (int) (words[firstWord(slot / Long.SIZE, columns, narrow) + column] >>> slot & 1)
                << column;
      }
    }
    return new Probe(first, slots, bits, xor, (int) (hash & ((1L << bits) - 1)));
  }

  /** The expected share of absent keys that get a "maybe". */
  public static double rate(long[] words) {
    int columns = columns(words);
    double slots = Long.SIZE * (double) blocks(words[0]);
    double narrowSlots = Long.SIZE * (double) narrowBlocks(words, columns);
    double narrowShare;
    if (words[0] >= 0) {
      narrowShare = Math.min(1, narrowSlots / (slots - 63));
    } else {
      narrowShare = narrowSlots == 0 ? 0 : Math.min(1, (narrowSlots + Long.SIZE) / slots);
    }
    return Math.pow(0.5, columns) * (1 + narrowShare) / 2;
  }

  /** Whether an array that was read from elsewhere is safe to query. */
  public static boolean isWellFormed(long[] words) {
    return words.length > 0
        && blocks(words[0]) > (words[0] < 0 ? 1 : 0)
        && blocks(words[0]) < 1 << 24;
  }

  private static int blocks(long header) {
    return (int) header;
  }

  private static int columns(long[] words) {
    return Math.min(MAX_COLUMNS, (words.length - 1) / blocks(words[0]));
  }

  /** The blocks that do not have the extra word. */
  private static int narrowBlocks(long[] words, int columns) {
    return Math.max(0, blocks(words[0]) - (words.length - 1 - columns * blocks(words[0])));
  }

  private static int firstWord(int block, int columns, int narrow) {
    return 1 + block * columns + Math.max(0, block - narrow);
  }

  private static long hashOf(long header, long keyHash) {
    return KeyHash.derive(keyHash, (int) ((header & ~WIDE) >>> 32));
  }

  /**
   * A wide row is centred on a random slot, and pushed inside if it sticks out. Starting it
   * anywhere that it fits would leave the first and the last slots with too few keys, and so waste
   * them.
   */
  private static int firstSlot(long header, long hash) {
    long slots = Long.SIZE * (long) blocks(header);
    if (header >= 0) {
      return (int) (((hash >>> 32) * (slots - 63)) >>> 32);
    }
    int centre = (int) (((hash >>> 32) * slots) >>> 32);
    return Math.max(0, Math.min(centre - Long.SIZE, (int) slots - 2 * Long.SIZE));
  }

  private static long lowMask(long hash) {
    return KeyHash.mix(hash) | 1;
  }

  private static long highMask(long header, long lowMask) {
    return header < 0 ? Long.rotateLeft(lowMask, 32) * 0x9E3779B97F4A7C15L : 0;
  }
}
