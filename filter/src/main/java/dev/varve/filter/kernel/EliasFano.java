package dev.varve.filter.kernel;

/**
 * A sorted list of numbers in about two bits more, for each, than the logarithm of their mean gap.
 *
 * <p>The low bits of each number are stored as they are. Its high bits name its <em>bucket</em>,
 * and the sizes of the buckets are written in unary: a one for each number, and a zero to end each
 * bucket. So the numbers of bucket <i>b</i> follow the <i>b</i>th zero. To find that quickly, the
 * start of every 256th bucket is noted.
 *
 * <pre>shape | starts (16 bits each) | unary sizes | low bits</pre>
 */
final class EliasFano {
  /** About what it takes beside the unary sizes and the low bits. */
  static final int HEADER_BITS = 6 * Long.SIZE;

  private static final int BUCKETS_PER_START = 256;
  private static final int START_BITS = 16;
  private static final int MAX_LOW_BITS = 30;

  /** Its dimensions. {@code count} and {@code buckets} together must be below 2<sup>16</sup>. */
  record Shape(int count, int buckets, int lowBits) {
    /** With as large a universe as the bits allow, but not much more than {@code wanted}. */
    static Shape of(int count, long bits, long wanted) {
      int lowBits = (int) Math.max(0, Math.min(MAX_LOW_BITS, bits / count - 2));
      int buckets = (int) Math.max(count, Math.min(2L * count, bits - (lowBits + 1L) * count));
      while (lowBits > 0 && (long) buckets << (lowBits - 1) >= wanted) {
        lowBits--;
      }
      return new Shape(count, buckets, lowBits);
    }

    static Shape at(long[] words, int at) {
      return new Shape((char) words[at], (char) (words[at] >>> 16), (char) (words[at] >>> 32));
    }

    /** Every number is below this. */
    long universe() {
      return (long) buckets << lowBits;
    }

    int words() {
      return lowsAt() + count * lowBits / Long.SIZE + 2;
    }

    private int unaryAt() {
      return 1 + wordsFor((buckets / BUCKETS_PER_START + 1) * START_BITS);
    }

    private int lowsAt() {
      return unaryAt() + wordsFor(count + buckets);
    }

    private static int wordsFor(int bits) {
      return (bits + Long.SIZE - 1) / Long.SIZE;
    }
  }

  private EliasFano() {}

  /** Writes the numbers into an array of zeros, from {@code at} on. */
  static void write(long[] sorted, Shape shape, long[] words, int at) {
    words[at] = (long) shape.lowBits << 32 | (long) shape.buckets << 16 | shape.count;
    int unary = at + shape.unaryAt();
    int lows = at + shape.lowsAt();
    for (int i = 0; i < sorted.length; i++) {
      int position = (int) (sorted[i] >>> shape.lowBits) + i;
      words[unary + (position >>> 6)] |= 1L << position;
      putBits(words, lows, i * shape.lowBits, sorted[i] & ((1L << shape.lowBits) - 1));
    }
    for (int i = 1, start = 0; i * BUCKETS_PER_START < shape.buckets; i++) {
      start = afterZeros(words, unary, start, BUCKETS_PER_START);
      putBits(words, at + 1, i * START_BITS, start);
    }
  }

  /** Whether a number lies from {@code low} to {@code high}, which are both within the universe. */
  static boolean hasAnyBetween(long[] words, int at, long low, long high) {
    Shape shape = Shape.at(words, at);
    int unary = at + shape.unaryAt();
    int lows = at + shape.lowsAt();
    int bucket = (int) (low >>> shape.lowBits);
    int start = (int) getBits(words, at + 1, bucket / BUCKETS_PER_START * START_BITS, START_BITS);
    int position = afterZeros(words, unary, start, bucket % BUCKETS_PER_START);
    for (; bucket <= high >>> shape.lowBits; position++) {
      if ((words[unary + (position >>> 6)] >>> position & 1) == 0) {
        bucket++;
      } else {
        // The bits before this one are a zero for each earlier bucket, and a one for each number.
        long number =
            (long) bucket << shape.lowBits
                | getBits(words, lows, (position - bucket) * shape.lowBits, shape.lowBits);
        if (number >= low) {
          return number <= high;
        }
      }
    }
    return false;
  }

  /** The position that follows so many more zeros. */
  private static int afterZeros(long[] words, int at, int position, int zeros) {
    if (zeros == 0) {
      return position;
    }
    int index = position >>> 6;
    long free = ~words[at + index] & (-1L << position);
    for (int found = Long.bitCount(free); found < zeros; found = Long.bitCount(free)) {
      zeros -= found;
      free = ~words[at + ++index];
    }
    for (; zeros > 1; zeros--) {
      free &= free - 1;
    }
    return index * Long.SIZE + Long.numberOfTrailingZeros(free) + 1;
  }

  // A field may reach into the next element, so each list of fields is followed by one more.

  private static void putBits(long[] words, int at, int position, long value) {
    words[at + (position >>> 6)] |= value << position;
    words[at + (position >>> 6) + 1] |= value >>> 1 >>> ~position;
  }

  private static long getBits(long[] words, int at, int position, int bits) {
    int index = at + (position >>> 6);
    return (words[index] >>> position | words[index + 1] << 1 << ~position) & ((1L << bits) - 1);
  }

  /** Whether it fills the array from {@code at} on, and its parts agree. */
  static boolean isWellFormed(long[] words, int at) {
    Shape shape = Shape.at(words, at);
    if (shape.buckets == 0 || shape.lowBits > MAX_LOW_BITS || words.length - at != shape.words()) {
      return false;
    }
    int unary = at + shape.unaryAt();
    int ones = 0;
    for (int i = unary; i < at + shape.lowsAt(); i++) {
      ones += Long.bitCount(words[i]);
    }
    boolean agrees = ones == shape.count;
    for (int i = 0, start = 0; agrees && i * BUCKETS_PER_START < shape.buckets; i++) {
      start = i == 0 ? 0 : afterZeros(words, unary, start, BUCKETS_PER_START);
      agrees = start == getBits(words, at + 1, i * START_BITS, START_BITS);
    }
    return agrees;
  }
}
