package dev.varve.filter;

import dev.varve.filter.kernel.KeyHash;
import dev.varve.filter.kernel.RibbonRows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A filter that is built once from a known set, in about 1.03 log2(1/rate) bits for each key: 30%
 * less than a Bloom filter. It is the Ribbon filter of a store's tables.
 *
 * <p>Immutable, so safe for any number of threads.
 */
public final class RibbonFilter implements Filter {
  /** Small systems of equations need few spare slots, and are solved within the cache. */
  private static final int KEYS_PER_PART = 3000;

  private static final int MAX_PART_WORDS = 1 << 16;

  private final long[][] parts;

  private RibbonFilter(long[][] parts) {
    this.parts = parts;
  }

  /** Starts a filter that will have at most this rate. */
  public static Builder builder(double rate) {
    return new Builder(Checks.rate(rate));
  }

  /** Collects keys, in 8 bytes each. They may repeat. For one thread at a time. */
  public static final class Builder {
    private final double rate;
    private final HashList hashes = new HashList();

    private Builder(double rate) {
      this.rate = rate;
    }

    /** Adds the key, and returns this builder. */
    public Builder add(byte[] key) {
      return addHash(Filter.hash(key));
    }

    /** Adds the key, and returns this builder. */
    public Builder add(String key) {
      return addHash(Filter.hash(key));
    }

    /** Adds the key, and returns this builder. */
    public Builder add(long key) {
      return addHash(Filter.hash(key));
    }

    /** Adds the key with this {@link Filter#hash(byte[]) hash}, and returns this builder. */
    public Builder addHash(long hash) {
      hashes.add(hash);
      return this;
    }

    /** The filter of the keys so far. */
    public RibbonFilter build() {
      long[] distinct = hashes.distinct();
      int parts = (int) partsFor(distinct.length);
      // How many spare slots a part needs is a matter of luck, so the size may take a second try.
      for (int length = partWords(distinct.length, rate); ; length += 1 + length / 100) {
        RibbonFilter filter = new RibbonFilter(RibbonRows.buildParts(distinct, parts, length));
        if (filter.currentRate() <= rate) {
          return filter;
        }
      }
    }
  }

  static Sizing sizing(long keys, double rate) {
    return new Sizing(
        FilterType.RIBBON, keys, rate, partsFor(keys) * partWords(keys, rate) * Long.SIZE, 1);
  }

  private static long partsFor(long keys) {
    return Math.max(1, (keys + KEYS_PER_PART - 1) / KEYS_PER_PART);
  }

  /** Between two powers of two, a rate is a mix of blocks with one bit more and one bit less. */
  private static int partWords(long keys, double rate) {
    double whole = Math.floor(-Math.log(rate) / Math.log(2));
    double columns = whole + 2 * (1 - rate * Math.pow(2, whole));
    double blocks = 0.25 + RibbonRows.SLOTS_PER_KEY * keys / partsFor(keys) / Long.SIZE;
    return 2 + (int) Math.ceil(Math.max(1, blocks) * columns);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return RibbonRows.mightContain(parts[KeyHash.part(hash, parts.length)], hash);
  }

  @Override
  public double currentRate() {
    return Arrays.stream(parts).mapToDouble(RibbonRows::rate).average().orElseThrow();
  }

  @Override
  public long bits() {
    return (long) parts.length * parts[0].length * Long.SIZE;
  }

  @Override
  public FilterType type() {
    return FilterType.RIBBON;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput output = FilterOutput.begin(out, type(), parts.length, parts[0].length, 0);
    for (long[] part : parts) {
      output.words(part);
    }
    output.end();
  }

  static RibbonFilter read(FilterInput in, long count, long words) throws IOException {
    Checks.range("the number of parts", count, 1, 1 << 30);
    Checks.range("the size of a part", words, 1, MAX_PART_WORDS);
    List<long[]> parts = new ArrayList<>();
    while (parts.size() < count) {
      long[] part = in.bits(words * Long.SIZE);
      if (!RibbonRows.isWellFormed(part)) {
        throw new IllegalArgumentException("a part has a wrong size");
      }
      parts.add(part);
    }
    return new RibbonFilter(parts.toArray(long[][]::new));
  }

  @Override
  public String toString() {
    return "RibbonFilter[" + bits() + " bits]";
  }
}
