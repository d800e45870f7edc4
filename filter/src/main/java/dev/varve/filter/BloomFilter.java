package dev.varve.filter;

import dev.varve.filter.kernel.KeyHash;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The classic Bloom filter: a key sets a few bits anywhere in one array, and may be there if they
 * are all set. It takes 1.44 log2(1/rate) bits for each key, and cannot remove one.
 *
 * <p>Safe for any number of threads. Queries take no lock.
 */
public final class BloomFilter implements MutableFilter {
  static final int MAX_HASHES = 64;

  private static final int MAX_PRINTED_BITS = 1 << 20;
  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

  private final long[] words;
  private final long bits;
  private final int hashes;

  private BloomFilter(long[] words, long bits, int hashes) {
    this.words = words;
    this.bits = bits;
    this.hashes = hashes;
  }

  /** An empty filter of exactly {@code bits} bits, up to 16 GiB, with 1 to 64 hashes. */
  public static BloomFilter of(long bits, int hashes) {
    checkShape(bits, hashes);
    return new BloomFilter(Checks.newWords(bits), bits, hashes);
  }

  private static void checkShape(long bits, long hashes) {
    Checks.range("the number of bits", bits, 1, Long.MAX_VALUE);
    Checks.range("the number of hashes", hashes, 1, MAX_HASHES);
  }

  /** The smallest filter that has at most this rate with {@code count} keys in it. */
  public static BloomFilter forKeys(long count, double rate) {
    Sizing sizing = Sizing.ofKeysAndRate(FilterType.BLOOM, count, rate);
    return of(sizing.bits(), sizing.hashes());
  }

  static Sizing sizing(long keys, double rate) {
    int hashes = (int) Math.max(1, Math.round(-Math.log(rate) / Math.log(2)));
    // Solves rate = (1 - e^(-kn/m))^k for m. The half key and the one bit make it hold for tiny
    // filters.
    double bits = -hashes * (keys + 0.5) / Math.log1p(-Math.pow(rate, 1.0 / hashes));
    return new Sizing(FilterType.BLOOM, keys, rate, (long) Math.ceil(bits) + 1, hashes);
  }

  /** Each position comes from a hash of its own, so the formulas hold even for ten bits. */
  static long position(long hash, int index, long size) {
    return scale(KeyHash.derive(hash, index), size);
  }

  private static long scale(long derivedHash, long size) {
    return Math.multiplyHigh(derivedHash >>> 1, 2 * size);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return mightContain(
        hash,
        KeyHash.derive(hash, 0),
        KeyHash.derive(hash, 1),
        KeyHash.derive(hash, 2),
        KeyHash.derive(hash, 3));
  }

  /**
   * Takes the key's first four derived hashes, which are the same for a filter of any size. For an
   * absent key each bit is a coin toss, so it reads four before it looks: a mispredicted branch
   * costs more.
   */
  boolean mightContain(long hash, long first, long second, long third, long fourth) {
    if (hashes >= 4 && (bitAt(first) & bitAt(second) & bitAt(third) & bitAt(fourth) & 1) == 0) {
      return false;
    }
    for (int i = hashes >= 4 ? 4 : 0; i < hashes; i++) {
      if (!isSet(position(hash, i, bits))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean addHash(long hash) {
    boolean changed = false;
    synchronized (KeyLocks.of(hash)) {
      for (int i = 0; i < hashes; i++) {
        changed |= set(position(hash, i, bits));
      }
    }
    return changed;
  }

  /** In the lowest bit of the result. */
  private long bitAt(long derivedHash) {
    long bit = scale(derivedHash, bits);
    return words[(int) (bit >>> 6)] >>> bit;
  }

  private boolean isSet(long bit) {
    return (words[(int) (bit >>> 6)] & 1L << bit) != 0;
  }

  private boolean set(long bit) {
    return !isSet(bit)
        && ((long) WORD.getAndBitwiseOr(words, (int) (bit >>> 6), 1L << bit) & 1L << bit) == 0;
  }

  /**
   * Adds a key whose hash values the caller worked out, one for each hash. Each is taken modulo the
   * bits.
   */
  public boolean addHashValues(long... values) {
    boolean changed = false;
    for (long bit : positionsOfValues(values)) {
      changed |= set(bit);
    }
    return changed;
  }

  /** Asks about a key that would have been added by {@link #addHashValues}. */
  public boolean mightContainHashValues(long... values) {
    return Arrays.stream(positionsOfValues(values)).allMatch(this::isSet);
  }

  private long[] positionsOfValues(long[] values) {
    if (values.length != hashes) {
      throw new IllegalArgumentException(
          "the filter has " + hashes + " hashes, but got " + values.length + " values");
    }
    return Arrays.stream(values).map(value -> Math.floorMod(value, bits)).toArray();
  }

  /** The bits that the key sets, one for each hash. Some may coincide. */
  public long[] positions(byte[] key) {
    return positionsOfHash(Filter.hash(key));
  }

  /** The bits that the key sets, one for each hash. Some may coincide. */
  public long[] positions(String key) {
    return positionsOfHash(Filter.hash(key));
  }

  /** The bits that the key sets, one for each hash. Some may coincide. */
  public long[] positions(long key) {
    return positionsOfHash(Filter.hash(key));
  }

  private long[] positionsOfHash(long hash) {
    return IntStream.range(0, hashes).mapToLong(i -> position(hash, i, bits)).toArray();
  }

  /** A new filter with the keys of both, which must have the same bits and hashes. */
  public BloomFilter union(BloomFilter other) {
    if (other.bits != bits || other.hashes != hashes) {
      throw new IllegalArgumentException(
          "a union needs filters of one shape, not %s bits with %s hashes and %s bits with %s"
              .formatted(bits, hashes, other.bits, other.hashes));
    }
    BloomFilter both = of(bits, hashes);
    Arrays.setAll(both.words, i -> words[i] | other.words[i]);
    return both;
  }

  /**
   * The share of bits that are set. It is about a half with the keys that the filter was sized for.
   */
  public double fillRatio() {
    return (double) Arrays.stream(words).map(Long::bitCount).sum() / bits;
  }

  /**
   * How many distinct keys were added, judged by the fill. {@code Long.MAX_VALUE} once all bits are
   * set.
   */
  public long estimatedCount() {
    return Math.round(-Math.log1p(-fillRatio()) * bits / hashes);
  }

  @Override
  public double currentRate() {
    return Math.pow(fillRatio(), hashes);
  }

  /**
   * The bits as {@code 0} and {@code 1}, from position 0 on.
   *
   * @throws IllegalStateException if there are more than 2<sup>20</sup>
   */
  public String toBitString() {
    if (bits > MAX_PRINTED_BITS) {
      throw new IllegalStateException(
          bits + " bits are too many to print; the limit is " + MAX_PRINTED_BITS);
    }
    return LongStream.range(0, bits)
        .mapToObj(bit -> isSet(bit) ? "1" : "0")
        .collect(Collectors.joining());
  }

  /** The bits that each key sets. */
  public int hashes() {
    return hashes;
  }

  @Override
  public long bits() {
    return bits;
  }

  @Override
  public FilterType type() {
    return FilterType.BLOOM;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(out, type(), bits, hashes, 0).words(words).end();
  }

  static BloomFilter read(FilterInput in, long bits, long hashes) throws IOException {
    checkShape(bits, hashes);
    return new BloomFilter(in.bits(bits), bits, (int) hashes);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "BloomFilter[%d bits, %d hashes, %.1f%% full]",
        bits,
        hashes,
        100 * fillRatio());
  }
}
