package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;

/** The one order of keys: unsigned bytes, a prefix before its extensions. */
public final class Keys {
  /** How many bytes of a key a {@linkplain #word word} holds. */
  public static final int WORD_BYTES = 7;

  private Keys() {}

  public static int compare(byte[] a, byte[] b) {
    return compare(a, 0, a.length, b, 0, b.length);
  }

  public static int compare(byte[] a, int aFrom, int aLength, byte[] b, int bFrom, int bLength) {
    int common = Math.min(aLength, bLength);
    int shared = sharedPrefix(a, aFrom, b, bFrom, common);
    return shared == common
        ? aLength - bLength
        : (a[aFrom + shared] & 0xFF) - (b[bFrom + shared] & 0xFF);
  }

  /** How many of the first {@code limit} bytes are equal. Beats the JDK's on short keys. */
  public static int sharedPrefix(byte[] a, int aFrom, byte[] b, int bFrom, int limit) {
    if (limit < Long.BYTES) {
      return Math.min(limit, mismatch(firstBytes(a, aFrom, limit), firstBytes(b, bFrom, limit)));
    }
    // The last eight bytes may overlap the ones before them, so there is no loop for a remainder.
    for (int i = 0, last = limit - Long.BYTES; ; i = Math.min(i + Long.BYTES, last)) {
      int same = mismatch(Bytes.getLong(a, aFrom + i), Bytes.getLong(b, bFrom + i));
      if (same < Long.BYTES || i == last) {
        return i + same;
      }
    }
  }

  private static int mismatch(long a, long b) {
    return Long.numberOfTrailingZeros(a ^ b) >>> 3;
  }

  /** Fewer than eight bytes as a little-endian number. What lies above them has no meaning. */
  private static long firstBytes(byte[] bytes, int from, int count) {
    if (from <= bytes.length - Long.BYTES) {
      return Bytes.getLong(bytes, from);
    }
    long value = 0;
    while (count > 0) {
      value = value << Byte.SIZE | (bytes[from + --count] & 0xFF);
    }
    return value;
  }

  public static int sharedPrefix(byte[] a, byte[] b) {
    return sharedPrefix(a, 0, b, 0, Math.min(a.length, b.length));
  }

  /**
   * The start of a key as one number (Pebble and PostgreSQL call it an abbreviated key), so that a
   * search compares numbers in an array and follows no pointers. It packs seven bytes and the
   * length, counted up to eight. Signed order of words is the order of keys, and equal words mean
   * equal keys unless {@link #isPartial}.
   */
  public static long word(byte[] bytes, int from, int length) {
    int count = Math.min(length, WORD_BYTES);
    long word = Long.reverseBytes(firstBytes(bytes, from, count)) & ~(-1L >>> (Byte.SIZE * count));
    return (word | Math.min(length, Long.BYTES)) ^ Long.MIN_VALUE;
  }

  /** Whether the key goes on past what its word holds. */
  public static boolean isPartial(long word) {
    return (word & 0xFF) > WORD_BYTES;
  }

  /** How many of the sorted words are less than {@code word}. It has no branch to mispredict. */
  public static int countBelow(long[] words, long word) {
    int count = 0;
    for (int span = words.length; span > 1; span -= span >>> 1) {
      count += words[count + (span >>> 1) - 1] < word ? span >>> 1 : 0;
    }
    return count < words.length && words[count] < word ? count + 1 : count;
  }

  /** The least key that is greater than this one. */
  public static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  public static byte[] min(byte[] a, byte[] b) {
    return compare(a, b) <= 0 ? a : b;
  }

  public static byte[] max(byte[] a, byte[] b) {
    return compare(a, b) >= 0 ? a : b;
  }
}
