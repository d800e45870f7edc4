package dev.varve.filter;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.stream.LongStream;

/**
 * A Bloom filter with a four-bit counter in place of each bit, so that keys can be removed. A
 * counter that reaches 15 stays there for good: it no longer knows how many keys it stands for, and
 * counting it down could deny one of them.
 *
 * <p>Safe for any number of threads. Queries take no lock.
 */
public final class CountingBloomFilter implements RemovableFilter {
  private static final int COUNTER_BITS = 4;
  private static final int SATURATED = 15;
  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

  private final long[] words;
  private final long counters;
  private final int hashes;

  private CountingBloomFilter(long[] words, long counters, int hashes) {
    this.words = words;
    this.counters = counters;
    this.hashes = hashes;
  }

  /** An empty filter of exactly that many counters, with 1 to 64 hashes. */
  public static CountingBloomFilter of(long counters, int hashes) {
    checkShape(counters, hashes);
    return new CountingBloomFilter(Checks.newWords(COUNTER_BITS * counters), counters, hashes);
  }

  private static void checkShape(long counters, long hashes) {
    Checks.range("the number of counters", counters, 1, Long.MAX_VALUE / COUNTER_BITS);
    Checks.range("the number of hashes", hashes, 1, BloomFilter.MAX_HASHES);
  }

  /** The smallest filter that has at most this rate with {@code count} keys in it. */
  public static CountingBloomFilter forKeys(long count, double rate) {
    Sizing sizing = Sizing.ofKeysAndRate(FilterType.COUNTING, count, rate);
    return of(sizing.bits() / COUNTER_BITS, sizing.hashes());
  }

  static Sizing sizing(long keys, double rate) {
    Sizing plain = BloomFilter.sizing(keys, rate);
    return new Sizing(FilterType.COUNTING, keys, rate, COUNTER_BITS * plain.bits(), plain.hashes());
  }

  @Override
  public boolean mightContainHash(long hash) {
    // It looks only after every fourth counter, so that their cache misses overlap. A count of 0,
    // less 1, is negative.
    long anyZero = 0;
    for (int i = 0; i < hashes; i++) {
      anyZero |= count(BloomFilter.position(hash, i, counters)) - 1;
      if (i % 4 == 3 && anyZero < 0) {
        return false;
      }
    }
    return anyZero >= 0;
  }

  @Override
  public boolean addHash(long hash) {
    synchronized (KeyLocks.of(hash)) {
      boolean isNew = !mightContainHash(hash);
      change(hash, 1);
      return isNew;
    }
  }

  @Override
  public boolean removeHash(long hash) {
    synchronized (KeyLocks.of(hash)) {
      boolean maybe = mightContainHash(hash);
      if (maybe) {
        change(hash, -1);
      }
      return maybe;
    }
  }

  private void change(long hash, long delta) {
    for (int i = 0; i < hashes; i++) {
      long bit = COUNTER_BITS * BloomFilter.position(hash, i, counters);
      int index = (int) (bit >>> 6);
      long word;
      long count;
      do {
        word = (long) WORD.getVolatile(words, index);
        count = word >>> bit & SATURATED;
      } while (count < SATURATED
          && count + delta >= 0
          && !WORD.compareAndSet(words, index, word, word + (delta << bit)));
    }
  }

  private long count(long counter) {
    long bit = COUNTER_BITS * counter;
    return words[(int) (bit >>> 6)] >>> bit & SATURATED;
  }

  @Override
  public double currentRate() {
    return Math.pow(
        (double) LongStream.range(0, counters).filter(i -> count(i) > 0).count() / counters,
        hashes);
  }

  /**
   * The counters that are stuck. Keys that were removed may go on being "maybe" because of them.
   */
  public long saturatedCounters() {
    return LongStream.range(0, counters).filter(i -> count(i) == SATURATED).count();
  }

  @Override
  public long bits() {
    return COUNTER_BITS * counters;
  }

  @Override
  public FilterType type() {
    return FilterType.COUNTING;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(out, type(), counters, hashes, 0).words(words).end();
  }

  static CountingBloomFilter read(FilterInput in, long counters, long hashes) throws IOException {
    checkShape(counters, hashes);
    return new CountingBloomFilter(in.bits(COUNTER_BITS * counters), counters, (int) hashes);
  }

  @Override
  public String toString() {
    return "CountingBloomFilter[" + counters + " counters, " + hashes + " hashes]";
  }
}
