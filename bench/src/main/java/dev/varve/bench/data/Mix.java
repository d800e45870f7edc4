package dev.varve.bench.data;

/** Scrambles numbers. */
public final class Mix {
  private Mix() {}

  /** 64 bits that look random: SplitMix64's output for this position. */
  public static long of(long number) {
    long z = (number + 1) * 0x9E3779B97F4A7C15L;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  /** Element {@code index} of a fixed shuffle of 0 to {@code count - 1}, in no memory. */
  public static int shuffled(int index, int count) {
    int bits = 32 - Integer.numberOfLeadingZeros(count);
    long mask = (1L << bits) - 1;
    long x = index;
    do {
      // Each step is one-to-one on that many bits, so repeating them ends within the range.
      for (int round = 0; round < 3; round++) {
        x = (x * 0x9E3779B1L + 0x7F4A7C15L) & mask;
        x ^= x >>> (bits / 2 + 1);
      }
    } while (x >= count);
    return (int) x;
  }
}
