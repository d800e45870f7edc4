package dev.varve.filter;

import dev.varve.filter.kernel.BloomLines;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The Bloom filter of a store's tables: all the bits of a key lie in one 64-byte line, so a query
 * costs one trip to memory. For the same rate it takes a few percent more bits than the classic one
 * at 1%, and a seventh more at 0.01%.
 *
 * <p>Safe for any number of threads. Queries take no lock.
 */
public final class BlockedBloomFilter implements MutableFilter {
  private final long[] words;
  private final int lines;
  private final int hashes;

  private BlockedBloomFilter(long[] words, int hashes) {
    this.words = words;
    this.lines = words.length / BloomLines.LINE_WORDS;
    this.hashes = hashes;
  }

  /** An empty filter of {@code bits} bits, rounded up to a multiple of 512, with 1 to 24 hashes. */
  public static BlockedBloomFilter of(long bits, int hashes) {
    checkShape(bits, hashes);
    return new BlockedBloomFilter(Checks.newWords(wholeLines((double) bits)), hashes);
  }

  private static void checkShape(long bits, long hashes) {
    Checks.range("the number of bits", bits, 1, Long.MAX_VALUE / 2);
    Checks.range("the number of hashes", hashes, 1, BloomLines.MAX_PROBES);
  }

  /**
   * The smallest filter that has this rate with {@code count} keys in it, allowing for the
   * blocking.
   */
  public static BlockedBloomFilter forKeys(long count, double rate) {
    Sizing sizing = Sizing.ofKeysAndRate(FilterType.BLOCKED, count, rate);
    return of(sizing.bits(), sizing.hashes());
  }

  static Sizing sizing(long keys, double rate) {
    double tooFew = 0.1;
    double enough = BloomLines.LINE_BITS;
    while (enough - tooFew > 1e-4 * enough) {
      double middle = Math.sqrt(tooFew * enough);
      if (BloomLines.rate(middle, BloomLines.bestProbes(middle)) <= rate) {
        enough = middle;
      } else {
        tooFew = middle;
      }
    }
    return new Sizing(
        FilterType.BLOCKED, keys, rate, wholeLines(keys * enough), BloomLines.bestProbes(enough));
  }

  private static long wholeLines(double bits) {
    return (long) Math.ceil(bits / BloomLines.LINE_BITS) * BloomLines.LINE_BITS;
  }

  @Override
  public boolean mightContainHash(long hash) {
    return BloomLines.mightContain(words, lines, hashes, hash);
  }

  @Override
  public boolean addHash(long hash) {
    // Keys of different lines touch different words, so a lock for the line is all that it takes.
    synchronized (KeyLocks.of(BloomLines.line(lines, hash))) {
      boolean isNew = !mightContainHash(hash);
      if (isNew) {
        BloomLines.add(words, lines, hashes, hash);
      }
      return isNew;
    }
  }

  @Override
  public double currentRate() {
    return IntStream.range(0, lines)
        .mapToDouble(
            line ->
                Arrays.stream(
                        words, line * BloomLines.LINE_WORDS, (line + 1) * BloomLines.LINE_WORDS)
                    .map(Long::bitCount)
                    .sum())
        .map(set -> Math.pow(set / BloomLines.LINE_BITS, hashes))
        .average()
        .orElseThrow();
  }

  /** The bits that each key sets. */
  public int hashes() {
    return hashes;
  }

  @Override
  public long bits() {
    return (long) lines * BloomLines.LINE_BITS;
  }

  @Override
  public FilterType type() {
    return FilterType.BLOCKED;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(out, type(), bits(), hashes, 0).words(words).end();
  }

  static BlockedBloomFilter read(FilterInput in, long bits, long hashes) throws IOException {
    checkShape(bits, hashes);
    return new BlockedBloomFilter(in.bits(wholeLines((double) bits)), (int) hashes);
  }

  @Override
  public String toString() {
    return "BlockedBloomFilter[" + bits() + " bits, " + hashes + " hashes]";
  }
}
