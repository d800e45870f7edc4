package dev.varve.filter.kernel;

import java.util.Arrays;

/**
 * One partition of a range filter: for a few thousand neighbouring keys, it says whether a range
 * may hold one of them. It lies in an array that the caller owns, and never changes.
 *
 * <p>No small filter can answer every range, and one that hugs a stored key always gets through.
 * There are two kinds of partition, and the {@link Builder} takes the one that suits the keys:
 *
 * <ul>
 *   <li>{@link OrderedCells}, for keys that are spread evenly, such as ids and hashes.
 *   <li>{@link HashedPrefixes}, for keys that come in clusters, such as words and paths.
 * </ul>
 *
 * <p>The first element has the kind (8 bits), and the length of the prefix that all the keys share.
 * The prefix itself is not stored. That is safe for a range whose keys all share that many bytes
 * too: either those are the prefix, or else the range holds none of the keys and any answer will
 * do. A wider range gets a "maybe".
 */
public final class RangePartition {
  /** It looks at no more of a key than this, which bounds its memory and its work. */
  public static final int MAX_KEY_BYTES = 256;

  /** A partition is at most this long. */
  public static final int MAX_WORDS = 2048;

  private static final int ORDERED = 1;
  private static final int HASHED = 2;

  private RangePartition() {}

  /** Returns the number, or throws if a filter cannot have so many bits for each key. */
  public static double checkBitsPerKey(double bitsPerKey) {
    if (!(bitsPerKey >= 4 && bitsPerKey <= 32)) {
      throw new IllegalArgumentException(
          "a range filter must have from 4 to 32 bits per key, not " + bitsPerKey);
    }
    return bitsPerKey;
  }

  /** The start of a range, moved down so that the range holds its keys' first bytes too. */
  public static byte[] clipStart(byte[] start) {
    return start.length <= MAX_KEY_BYTES ? start : Arrays.copyOf(start, MAX_KEY_BYTES);
  }

  /** The end of a range, cut to a length at which it still lies past its keys' first bytes. */
  public static byte[] clipEnd(byte[] end) {
    return end.length <= MAX_KEY_BYTES ? end : Arrays.copyOf(end, MAX_KEY_BYTES + 1);
  }

  /**
   * False if no key lies from {@code start} up to a greater {@code end}. Both have been clipped.
   */
  public static boolean mightContain(long[] words, byte[] start, byte[] end) {
    int prefix = (int) words[0] >>> Byte.SIZE;
    int common = Arrays.mismatch(start, end);
    int shared = common;
    // The keys from "ab5" up to "ac" all start with "ab", though the end does not. Those from
    // "ab\xFF5" up to "ac" all start with "ab\xFF".
    if (end.length == common + 1
        && common < start.length
        && end[common] == (byte) (start[common] + 1)) {
      do {
        shared++;
      } while (shared < start.length && start[shared] == (byte) 0xFF);
    }
    if (shared < prefix) {
      return true;
    }
    return isOrdered(words)
        ? OrderedCells.mightContain(words, prefix, start, common < prefix ? null : end)
        : HashedPrefixes.mightContain(words, prefix, shared, start, common < shared ? null : end);
  }

  /** Whether it has {@link OrderedCells}, and not {@link HashedPrefixes}. */
  public static boolean isOrdered(long[] words) {
    return (byte) words[0] == ORDERED;
  }

  /** Whether a query of this array, which was read from a file, stays within it. */
  public static boolean isWellFormed(long[] words) {
    return words.length > 2
        && words[0] >>> Byte.SIZE <= MAX_KEY_BYTES
        && (isOrdered(words)
            ? OrderedCells.isWellFormed(words)
            : (byte) words[0] == HASHED && HashedPrefixes.isWellFormed(words));
  }

  /** Gathers distinct keys in ascending order, and makes one partition after another of them. */
  public static final class Builder {
    private static final int MAX_KEYS = 2048;

    /** A partition's place in an index, and its checksum. */
    private static final int OUTSIDE_BITS = 256;

    private final double bitsPerKey;
    private byte[] bytes = new byte[256];
    private int[] starts = new int[16];
    private int[] shared = new int[16];
    private int count;

    // Of all keys so far: how many there are, and for how many a scan would get through.
    private long allKeys;
    private double passing;

    /** The bits must have passed {@link #checkBitsPerKey}. */
    public Builder(double bitsPerKey) {
      this.bitsPerKey = bitsPerKey;
    }

    /** Takes the next key, which has {@code sharedBytes} in common with the one before it. */
    public void add(byte[] key, int wholeLength, int sharedBytes) {
      allKeys++;
      if (sharedBytes >= MAX_KEY_BYTES) {
        passing++; // It cannot be told from the key before it.
        return;
      }
      int length = Math.min(wholeLength, MAX_KEY_BYTES);
      if (count + 1 == starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
        shared = Arrays.copyOf(shared, starts.length);
      }
      int at = starts[count];
      if (length > bytes.length - at) {
        bytes = Arrays.copyOf(bytes, Math.max(at + length, 2 * at));
      }
      System.arraycopy(key, 0, bytes, at, length);
      shared[count++] = sharedBytes;
      starts[count] = at + length;
    }

    /** The keys since the last partition. */
    public int count() {
      return count;
    }

    /** Whether it is time to {@link #build}. */
    public boolean isFull() {
      return count == MAX_KEYS;
    }

    /** The key that was added last, as far as it counts. */
    public byte[] lastKey() {
      return Arrays.copyOfRange(bytes, starts[count - 1], starts[count]);
    }

    /** Makes a partition of the keys so far, of which there must be one, and forgets them. */
    public long[] build() {
      int prefix = length(0);
      for (int i = 1; i < count; i++) {
        prefix = Math.min(prefix, shared[i]);
      }
      shared[0] = prefix;
      long bits = (long) (bitsPerKey * count);
      OrderedCells ordered = new OrderedCells(this, prefix, bits - OUTSIDE_BITS, bits - count);
      double rate = ordered.rate();
      // Cells answer for ranges of any width, so they give way only if the keys crowd into a few
      // of them, and prefixes do much better.
      HashedPrefixes hashed =
          rate > 4 * ordered.rateOfEvenKeys()
              ? new HashedPrefixes(this, bits - OUTSIDE_BITS, bits - count)
              : null;
      long[] words;
      if (hashed != null && 2 * hashed.rate() < rate) {
        rate = hashed.rate();
        words = hashed.toWords();
        words[0] = (long) prefix << Byte.SIZE | HASHED;
      } else {
        words = ordered.toWords();
        words[0] = (long) prefix << Byte.SIZE | ORDERED;
      }
      passing += rate * count;
      count = 0;
      return words;
    }

    /**
     * About what share of short empty ranges the partitions so far let through. It goes by each key
     * in turn: had that been left out, would a scan of it have got through?
     */
    public double rate() {
      return passing / Math.max(1, allKeys);
    }

    byte[] bytes() {
      return bytes;
    }

    int start(int key) {
      return starts[key];
    }

    int length(int key) {
      return starts[key + 1] - starts[key];
    }

    /**
     * What a key has in common with the one before it. For the first, that is the prefix of all.
     */
    int shared(int key) {
      return shared[key];
    }
  }
}
