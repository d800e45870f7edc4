package dev.varve.filter;

import dev.varve.filter.kernel.BloomLines;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.IntStream;

/**
 * The fastest filter that takes adds: a cache-sectorized Bloom filter (Lang et al., 2019). A key
 * has three bits in one even and one odd word of a 64-byte line, so a query reads two words and
 * compares each with a mask. It suits rates of about 1%, where it takes 4% more bits than a {@link
 * BlockedBloomFilter}. Its six bits a key are too few for much lower rates.
 *
 * <p>Safe for any number of threads. Queries take no lock.
 */
public final class SectorizedBloomFilter implements MutableFilter {
  private static final int BITS_PER_WORD = 3;
  private static final int HALF_WORDS = BloomLines.LINE_WORDS / 2;

  /**
   * In a larger filter, the choice of the words would use up the bits of the hash that the masks
   * need.
   */
  private static final long MAX_BITS = 1L << 32;

  private final long[] words;
  private final int lines;

  private SectorizedBloomFilter(long[] words) {
    this.words = words;
    this.lines = words.length / BloomLines.LINE_WORDS;
  }

  /** The smallest filter that has this rate with {@code count} keys in it, up to 512 MiB. */
  public static SectorizedBloomFilter forKeys(long count, double rate) {
    long bits = Sizing.ofKeysAndRate(FilterType.SECTORIZED, count, rate).bits();
    Checks.fitsHeap(bits, MAX_BITS);
    return new SectorizedBloomFilter(Checks.newWords(bits));
  }

  static Sizing sizing(long keys, double rate) {
    double fits = 0.1;
    double tooMany = 10_000;
    while (tooMany - fits > 1e-4 * fits) {
      double middle = Math.sqrt(fits * tooMany);
      if (rateAt(middle) <= rate) {
        fits = middle;
      } else {
        tooMany = middle;
      }
    }
    return new Sizing(
        FilterType.SECTORIZED,
        keys,
        rate,
        (long) Math.ceil(keys / fits) * BloomLines.LINE_BITS,
        2 * BITS_PER_WORD);
  }

  /**
   * By inclusion and exclusion: it sums, with alternating signs, the chances that i bits of one
   * mask and j of the other are all clear.
   */
  private static double rateAt(double keysPerLine) {
    // The three bits of a mask may coincide. These are the expected numbers of its subsets of 0 to
    // 3 bits.
    double allDiffer = 63.0 * 62 / (64 * 64);
    double twoDiffer = 3.0 * 63 / (64 * 64);
    double[] subsets = {1, 1 + twoDiffer + 2 * allDiffer, twoDiffer + 3 * allDiffer, allDiffer};
    double rate = 0;
    for (int i = 0; i <= BITS_PER_WORD; i++) {
      for (int j = 0; j <= BITS_PER_WORD; j++) {
        rate +=
            Math.pow(-1, i + j)
                * subsets[i]
                * subsets[j]
                * Math.exp(-keysPerLine * (1 - missedByOneKey(i) * missedByOneKey(j)));
      }
    }
    return rate;
  }

  /** The chance that a key of the line sets none of so many bits of one word. */
  private static double missedByOneKey(int bits) {
    return (HALF_WORDS - 1 + Math.pow(1 - bits / 64.0, BITS_PER_WORD)) / HALF_WORDS;
  }

  /**
   * One of the 16 pairs of words in some line. It takes the hash's high bits, and the two masks
   * take its low 36.
   */
  private int pair(long hash) {
    return (int) (((hash >>> 32) * (2L * words.length)) >>> 32);
  }

  private static int evenWord(int pair) {
    return (pair >>> 1) & -2;
  }

  private static int oddWord(int pair) {
    return evenWord(pair) ^ (((pair & 3) << 1) | 1);
  }

  private static long mask(long positions) {
    return (1L << positions) | (1L << (positions >>> 6)) | (1L << (positions >>> 12));
  }

  @Override
  public boolean mightContainHash(long hash) {
    int pair = pair(hash);
    return ((mask(hash) & ~words[evenWord(pair)]) | (mask(hash >>> 18) & ~words[oddWord(pair)]))
        == 0;
  }

  @Override
  public boolean addHash(long hash) {
    int pair = pair(hash);
    synchronized (KeyLocks.of(evenWord(pair) / BloomLines.LINE_WORDS)) {
      boolean isNew = !mightContainHash(hash);
      words[evenWord(pair)] |= mask(hash);
      words[oddWord(pair)] |= mask(hash >>> 18);
      return isNew;
    }
  }

  @Override
  public double currentRate() {
    return IntStream.range(0, lines)
        .mapToDouble(
            line ->
                rateOfHalf(line * BloomLines.LINE_WORDS)
                    * rateOfHalf(line * BloomLines.LINE_WORDS + 1))
        .average()
        .orElseThrow();
  }

  private double rateOfHalf(int firstWord) {
    return IntStream.range(0, HALF_WORDS)
            .mapToLong(i -> words[firstWord + 2 * i])
            .mapToDouble(word -> Math.pow(Long.bitCount(word) / 64.0, BITS_PER_WORD))
            .sum()
        / HALF_WORDS;
  }

  @Override
  public long bits() {
    return (long) lines * BloomLines.LINE_BITS;
  }

  @Override
  public FilterType type() {
    return FilterType.SECTORIZED;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(out, type(), lines, 0, 0).words(words).end();
  }

  static SectorizedBloomFilter read(FilterInput in, long lines) throws IOException {
    return new SectorizedBloomFilter(
        in.bits(
            Checks.range("the number of lines", lines, 1, MAX_BITS / BloomLines.LINE_BITS)
                * BloomLines.LINE_BITS));
  }

  @Override
  public String toString() {
    return "SectorizedBloomFilter[" + bits() + " bits]";
  }
}
