package dev.varve.filter.kernel;

/**
 * The arithmetic of a Ribbon filter (Dillinger and Walzer, 2021), on an array that the caller owns.
 *
 * <p>Each key is an equation over bits: 64 neighbouring slots, chosen and masked by its hash, must
 * XOR to its fingerprint. Building solves all the equations. An absent key satisfies its own by
 * luck, once in 2<sup>r</sup> times if a slot has r bits. A few percent of spare slots make the
 * system solvable, where a Bloom filter needs 44% more bits than that rate is worth.
 *
 * <p>Slots are stored 64 at a time, as a block of one word for each of the r bits. The last blocks
 * may have one word more, so that an array of any length is used to the full. Word 0 holds the seed
 * and the number of blocks. Meant for up to some thousands of keys: more need more spare slots.
 */
public final class RibbonRows {
  /** The slots for each key that a few thousand keys typically end up with. */
  public static final double SLOTS_PER_KEY = 1.06;

  private static final double FIRST_TRY_SLOTS_PER_KEY = 1.04;
  private static final int MAX_COLUMNS = 31;

  private RibbonRows() {}

  /** The array length at which a few keys get about the rate that this density gives to many. */
  public static int leastWords(double keys, double bitsPerKey) {
    return 1 + (int) Math.ceil(Math.ceil(keys * SLOTS_PER_KEY / Long.SIZE) * bitsPerKey / 1.1);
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
    int blocks = (int) Math.max(1, Math.ceil((to - from) * FIRST_TRY_SLOTS_PER_KEY / Long.SIZE));
    for (int seed = 0; ; seed++) {
      long[] masks = new long[blocks * Long.SIZE];
      int[] fingerprints = new int[masks.length];
      int added = from;
      while (added < to
          && eliminate(masks, fingerprints, KeyHash.derive(hashes[added], seed), blocks)) {
        added++;
      }
      if (added == to) {
        long[] words = new long[length];
        words[0] = (long) seed << 32 | blocks;
        solve(masks, fingerprints, words);
        return words;
      }
      blocks += seed % 2 * (1 + blocks / 100);
    }
  }

  /** Gaussian elimination, one equation at a time. False if it contradicts the others. */
  private static boolean eliminate(long[] masks, int[] fingerprints, long hash, int blocks) {
    int slot = firstSlot(hash, blocks);
    long mask = mask(hash);
    int fingerprint = (int) hash;
    while (masks[slot] != 0) {
      mask ^= masks[slot];
      fingerprint ^= fingerprints[slot];
      if (mask == 0) {
        return fingerprint == 0;
      }
      slot += Long.numberOfTrailingZeros(mask);
      mask >>>= Long.numberOfTrailingZeros(mask);
    }
    masks[slot] = mask;
    fingerprints[slot] = fingerprint;
    return true;
  }

  /** Back substitution. Each window holds one bit of the 64 slots from the current one on. */
  private static void solve(long[] masks, int[] fingerprints, long[] words) {
    int columns = columns(words);
    int narrow = narrowBlocks(words, columns);
    long[] windows = new long[columns + 1];
    for (int slot = masks.length - 1; slot >= 0; slot--) {
      for (int column = 0; column <= columns; column++) {
        long later = windows[column] << 1;
        windows[column] =
            later | ((Long.bitCount(later & masks[slot]) ^ (fingerprints[slot] >>> column)) & 1);
      }
      if (slot % Long.SIZE == 0) {
        int block = slot / Long.SIZE;
        System.arraycopy(
            windows,
            0,
            words,
            firstWord(block, columns, narrow),
            block < narrow ? columns : columns + 1);
      }
    }
  }

  /** False if the key was certainly not among those that the filter was built from. */
  public static boolean mightContain(long[] words, long keyHash) {
    long hash = KeyHash.derive(keyHash, (int) (words[0] >>> 32));
    int slot = firstSlot(hash, blocks(words));
    int columns = columns(words);
    int narrow = narrowBlocks(words, columns);
    int block = slot / Long.SIZE;
    int shift = slot % Long.SIZE;
    int first = firstWord(block, columns, narrow);
    int second = shift == 0 ? first : firstWord(block + 1, columns, narrow);
    long firstMask = mask(hash) << shift;
    long secondMask = mask(hash) >>> 1 >>> (63 - shift);
    for (int column = block < narrow ? columns - 1 : columns; column >= 0; column--) {
      long selected = (words[first + column] & firstMask) ^ (words[second + column] & secondMask);
      if (((Long.bitCount(selected) ^ (hash >>> column)) & 1) != 0) {
        return false;
      }
    }
    return true;
  }

  /** The expected share of absent keys that get a "maybe". */
  public static double rate(long[] words) {
    int columns = columns(words);
    double starts = Long.SIZE * (blocks(words) - 1.0) + 1;
    double narrowShare = Math.min(1, Long.SIZE * (double) narrowBlocks(words, columns) / starts);
    return Math.pow(0.5, columns) * (1 + narrowShare) / 2;
  }

  /** Whether an array that was read from elsewhere is safe to query. */
  public static boolean isWellFormed(long[] words) {
    return words.length > 0 && blocks(words) > 0 && blocks(words) < 1 << 24;
  }

  private static int blocks(long[] words) {
    return (int) words[0];
  }

  private static int columns(long[] words) {
    return Math.min(MAX_COLUMNS, (words.length - 1) / blocks(words));
  }

  /** The blocks that do not have the extra word. */
  private static int narrowBlocks(long[] words, int columns) {
    return Math.max(0, blocks(words) - (words.length - 1 - columns * blocks(words)));
  }

  private static int firstWord(int block, int columns, int narrow) {
    return 1 + block * columns + Math.max(0, block - narrow);
  }

  private static int firstSlot(long hash, int blocks) {
    return (int) (((hash >>> 32) * (Long.SIZE * (blocks - 1L) + 1)) >>> 32);
  }

  private static long mask(long hash) {
    return KeyHash.mix(hash) | 1;
  }
}
