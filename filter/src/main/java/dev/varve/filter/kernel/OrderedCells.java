package dev.varve.filter.kernel;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RangePartition} that cuts the stretch from its first key to its last into equal cells,
 * and stores which of them have a key. A range may hold a key only if such a cell lies between
 * those of its ends. Any function from keys to cells is correct if it keeps their order, and it is
 * good if it spreads them evenly. The idea is Diva's (Eslami, Bercea and Dayan, 2025).
 *
 * <p>To read the bytes as one number would do for random keys. But decimal digits use 10 of a
 * byte's 256 values, so such keys would crowd into a few cells. So each position after the shared
 * prefix has an {@link Alphabet}, and a key is read as a number whose digits are its ranks in
 * those.
 *
 * <pre>header | depth | first code | last code | depth x alphabet | the cells, as {@link EliasFano}
 * </pre>
 */
final class OrderedCells {
  private static final int DEPTH = 1;
  private static final int FIRST_CODE = 2;
  private static final int LAST_CODE = 3;
  private static final int ALPHABETS = 4;
  private static final int MAX_DEPTH = 24;

  /** One more position after this many codes still fits in a long. */
  private static final double MAX_CODES = 0x1p52;

  private final long[] head = new long[ALPHABETS + MAX_DEPTH];
  private final EliasFano.Shape shape;
  private final long[] cells;
  private final boolean isExact;

  /** Takes about {@code bits} in all, but no fewer than {@code leastBits} for the cells. */
  OrderedCells(RangePartition.Builder keys, int prefix, long bits, long leastBits) {
    int count = keys.count();
    double enough =
        8.0 * EliasFano.Shape.of(count, Math.max(bits, leastBits), Long.MAX_VALUE).universe();
    int depth = 0;
    // Positions are added until the codes are finer than the cells, or every key has ended.
    for (double codes = 1; depth < MAX_DEPTH && codes < MAX_CODES && span(head) < enough; ) {
      long alphabet = Alphabet.at(keys, prefix + depth);
      head[ALPHABETS + depth] = alphabet;
      head[DEPTH] = ++depth;
      head[FIRST_CODE] = codeOf(keys, 0, prefix);
      head[LAST_CODE] = codeOf(keys, count - 1, prefix);
      codes *= Alphabet.size(alphabet);
      if (Alphabet.hasOnlyEnd(alphabet)) {
        break;
      }
    }
    long headBits = (long) (ALPHABETS + depth) * Long.SIZE + EliasFano.HEADER_BITS;
    shape = EliasFano.Shape.of(count, Math.max(bits - headBits, leastBits), span(head));
    isExact = shape.universe() >= span(head);
    cells = new long[count];
    double scale = scale(head, shape.universe());
    // Each key's code goes on from that of the bytes which it shares with the key before it.
    long[] soFar = new long[depth + 1];
    for (int i = 0; i < count; i++) {
      int known = Math.min(depth, keys.shared(i) - prefix);
      long code =
          code(
              head,
              keys.bytes(),
              keys.start(i) + prefix,
              keys.length(i) - prefix,
              false,
              known,
              soFar);
      cells[i] = (long) ((code - head[FIRST_CODE]) * scale);
    }
  }

  private long codeOf(RangePartition.Builder keys, int key, int prefix) {
    return code(
        head, keys.bytes(), keys.start(key) + prefix, keys.length(key) - prefix, false, 0, null);
  }

  private static long span(long[] words) {
    return words[LAST_CODE] - words[FIRST_CODE] + 1;
  }

  /**
   * Cells for each code, less a trifle that keeps the last cell below the universe. Rounding never
   * swaps two codes, and is the same on every machine.
   */
  private static double scale(long[] words, long universe) {
    return (double) universe / span(words) * (1 - 0x1p-40);
  }

  /**
   * A number that never falls as keys rise. The strings that start alike fill an interval of codes.
   * A key that the alphabets can spell lies in the middle of its interval, and any other string at
   * an edge between two, which keeps it out of the keys' cells.
   *
   * @param justBelow whether to place it as the end of a range, below the key itself
   * @param soFar keeps the code after each position, and has it up to {@code known}; may be null
   */
  private static long code(
      long[] words,
      byte[] key,
      int from,
      int length,
      boolean justBelow,
      int known,
      long @Nullable [] soFar) {
    int depth = (int) words[DEPTH];
    long code = soFar == null ? 0 : soFar[known];
    int at = known;
    boolean inside = true;
    for (; at < Math.min(depth, length) && inside; at++) {
      long alphabet = words[ALPHABETS + at];
      int rank = Alphabet.rank(alphabet, key[from + at] & 0xFF);
      inside = rank >= 0;
      code = code * Alphabet.size(alphabet) + (inside ? rank : ~rank);
      if (soFar != null) {
        soFar[at + 1] = code;
      }
    }
    if (inside && at == length) {
      inside = !justBelow && (at == depth || Alphabet.hasEnd(words[ALPHABETS + at]));
    }
    // The end of a key has the rank 0. The positions after it take their middle digit, which puts
    // the key in the middle of its interval. Last, odd codes are middles and even ones are edges.
    for (int end = at; at < depth; at++) {
      int size = Alphabet.size(words[ALPHABETS + at]);
      code = code * size + (inside && at > end ? size / 2 : 0);
    }
    return 2 * code + (inside ? 1 : 0);
  }

  /** A key that shares its cell would have got through, had it been left out and asked for. */
  double rate() {
    int sharing = 0;
    for (int i = 0; i < cells.length; i++) {
      boolean withPrevious = i > 0 && cells[i] == cells[i - 1];
      sharing += withPrevious || (i + 1 < cells.length && cells[i] == cells[i + 1]) ? 1 : 0;
    }
    return Math.max((double) sharing / cells.length, isExact ? 0 : rateOfEvenKeys());
  }

  double rateOfEvenKeys() {
    return (double) cells.length / shape.universe();
  }

  long[] toWords() {
    int at = ALPHABETS + (int) head[DEPTH];
    long[] words = Arrays.copyOf(Arrays.copyOf(head, at), at + shape.words());
    EliasFano.write(cells, shape, words, at);
    return words;
  }

  /** A null end lies past all keys that have the prefix. */
  static boolean mightContain(long[] words, int prefix, byte[] start, byte @Nullable [] end) {
    long low =
        Math.max(
            words[FIRST_CODE], code(words, start, prefix, start.length - prefix, false, 0, null));
    long high =
        end == null ? Long.MAX_VALUE : code(words, end, prefix, end.length - prefix, true, 0, null);
    high = Math.min(words[LAST_CODE], high);
    if (low > high) {
      return false;
    }
    int at = ALPHABETS + (int) words[DEPTH];
    double scale = scale(words, EliasFano.Shape.at(words, at).universe());
    return EliasFano.hasAnyBetween(
        words,
        at,
        (long) ((low - words[FIRST_CODE]) * scale),
        (long) ((high - words[FIRST_CODE]) * scale));
  }

  static boolean isWellFormed(long[] words) {
    return words[DEPTH] > 0
        && words[DEPTH] <= MAX_DEPTH
        && words.length > ALPHABETS + words[DEPTH]
        && words[FIRST_CODE] >= 0
        && words[LAST_CODE] >= words[FIRST_CODE]
        && words[LAST_CODE] < Long.MAX_VALUE
        && EliasFano.isWellFormed(words, ALPHABETS + (int) words[DEPTH]);
  }

  /**
   * The bytes that keys have at one position, as up to three runs of values, in one long. From the
   * lowest bits up it has its size (9), whether a key ends there (1), and each run's first value
   * (8) and length (9).
   */
  private static final class Alphabet {
    private static final int RUNS = 3;
    private static final int SIZE_BITS = 9;
    private static final int SIZE_MASK = (1 << SIZE_BITS) - 1;
    private static final int RUN_BITS = Byte.SIZE + SIZE_BITS;

    private Alphabet() {}

    static long at(RangePartition.Builder keys, int position) {
      boolean[] seen = new boolean[256];
      boolean hasEnd = false;
      for (int i = 0; i < keys.count(); i++) {
        if (keys.shared(i) > position) {
          continue; // It has the same byte as the key before it.
        }
        if (position < keys.length(i)) {
          seen[keys.bytes()[keys.start(i) + position] & 0xFF] = true;
        } else {
          hasEnd = true;
        }
      }
      // Each run's first value, and the value after its last.
      int[] edges = new int[258];
      int count = 0;
      for (int value = 0; value <= seen.length; value++) {
        if ((value < seen.length && seen[value]) != (count % 2 == 1)) {
          edges[count++] = value;
          count = count > 2 * RUNS + 1 ? withoutNarrowestGap(edges, count) : count;
        }
      }
      long runs = 0;
      int size = hasEnd ? 1 : 0;
      for (int i = count - 2; i >= 0; i -= 2) {
        runs = runs << RUN_BITS | (long) (edges[i + 1] - edges[i]) << Byte.SIZE | edges[i];
        size += edges[i + 1] - edges[i];
      }
      return (runs << 1 | (hasEnd ? 1 : 0)) << SIZE_BITS | size;
    }

    private static int withoutNarrowestGap(int[] edges, int count) {
      int narrowest = 1;
      for (int i = 3; i < count - 1; i += 2) {
        narrowest =
            edges[i + 1] - edges[i] < edges[narrowest + 1] - edges[narrowest] ? i : narrowest;
      }
      System.arraycopy(edges, narrowest + 2, edges, narrowest, count - narrowest - 2);
      return count - 2;
    }

    /** How many symbols it has, the end of a key included. */
    static int size(long alphabet) {
      return (int) alphabet & SIZE_MASK;
    }

    static boolean hasEnd(long alphabet) {
      return (alphabet >>> SIZE_BITS & 1) != 0;
    }

    static boolean hasOnlyEnd(long alphabet) {
      return alphabet >>> (SIZE_BITS + 1) == 0;
    }

    /** How many symbols come before the value, or the complement of that if it is not one. */
    static int rank(long alphabet, int value) {
      int rank = hasEnd(alphabet) ? 1 : 0;
      boolean found = false;
      for (long runs = alphabet >>> (SIZE_BITS + 1); runs != 0; runs >>>= RUN_BITS) {
        int offset = value - ((int) runs & 0xFF);
        int length = (int) (runs >>> Byte.SIZE) & SIZE_MASK;
        rank += Math.max(0, Math.min(offset, length));
        found |= (offset | (length - 1 - offset)) >= 0;
      }
      return found ? rank : ~rank;
    }
  }
}
