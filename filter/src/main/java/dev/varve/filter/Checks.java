package dev.varve.filter;

/** Refuses senseless parameters. */
final class Checks {
  /** What one array of longs can hold, less a margin: 16 GiB. */
  static final long MAX_BITS = (1L << 37) - 1024;

  static final double MIN_RATE = 1e-9;
  static final long MAX_KEYS = 1_000_000_000_000_000L;

  private Checks() {}

  static long range(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          name + " must be from " + min + " to " + max + ", not " + value);
    }
    return value;
  }

  static long keys(long keys) {
    return range("the number of keys", keys, 1, MAX_KEYS);
  }

  static double rate(double rate) {
    if (!(rate >= MIN_RATE && rate < 1)) {
      throw new IllegalArgumentException(
          "the rate must be at least 1e-9 and below 1 (0.01 is 1%), not " + rate);
    }
    return rate;
  }

  /** Refuses, before it is tried, an allocation that cannot succeed. */
  static long[] newWords(long bits) {
    fitsHeap(bits, MAX_BITS);
    return new long[wordsFor(bits)];
  }

  static void fitsHeap(long bits, long maxBits) {
    long limit = Math.min(maxBits / 8, Runtime.getRuntime().maxMemory());
    if (bits / 8 > limit) {
      throw new IllegalArgumentException(
          "the filter would take %s MiB, and %s is %s MiB"
              .formatted(
                  bits >> 23,
                  limit < maxBits / 8 ? "the heap limit (-Xmx)" : "the most for one filter",
                  limit >> 20));
    }
  }

  static int wordsFor(long bits) {
    return (int) ((bits + Long.SIZE - 1) / Long.SIZE);
  }
}
