package dev.varve.filter;

import java.util.Optional;
import java.util.function.DoubleFunction;

/**
 * The size of a filter. Any two of keys, rate and bits give the third. Nothing is allocated.
 *
 * <p>For n keys, m bits, k hashes and the rate p:
 *
 * <ul>
 *   <li>Classic: {@code p = (1 - e^(-kn/m))^k}. If a share f of the bits is set, {@code p = f^k}
 *       and {@code n = -(m/k) ln(1 - f)}.
 *   <li>Blocked: the classic rate of one 512-bit line, averaged over the Poisson number of keys in
 *       it.
 *   <li>Scalable: layer i holds {@code 1024 * 2^i} keys at {@code 0.15 * 0.85^i * p}; these sum to
 *       p.
 *   <li>Cuckoo: {@code p = 8 * load / 2^b} for fingerprints of b bits, from 8 up; the load is 0.94.
 *   <li>Ribbon: {@code m/n = 1.03 log2(1/p)}.
 *   <li>Binary fuse: {@code m/n = 1.13 log2(1/p)} from a million keys on, and more for fewer.
 * </ul>
 *
 * @param type the kind of filter
 * @param keys how many keys it holds
 * @param rate the share of absent keys that get a "maybe" then, at most
 * @param bits its size
 * @param hashes the places that a query looks at: bits or counters for a Bloom filter (for a
 *     scalable one, in its newest layer), 2 buckets for a cuckoo filter, 1 row for a Ribbon filter,
 *     3 slots for a binary fuse filter
 */
public record Sizing(FilterType type, long keys, double rate, long bits, int hashes) {
  private static final double MAX_RATE = 0.999;

  /** The bits that this many keys need at this rate. */
  public static Sizing ofKeysAndRate(FilterType type, long keys, double rate) {
    Checks.keys(keys);
    Checks.rate(rate);
    return switch (type) {
      case BLOOM -> BloomFilter.sizing(keys, rate);
      case BLOCKED -> BlockedBloomFilter.sizing(keys, rate);
      case SECTORIZED -> SectorizedBloomFilter.sizing(keys, rate);
      case COUNTING -> CountingBloomFilter.sizing(keys, rate);
      case SCALABLE -> ScalableBloomFilter.sizing(keys, rate);
      case CUCKOO -> CuckooFilter.sizing(keys, rate);
      case RIBBON -> RibbonFilter.sizing(keys, rate);
      case FUSE -> BinaryFuseFilter.sizing(keys, rate);
    };
  }

  /** The lowest rate, down to 1e-9, at which the keys fit in the bits. Empty if they do not fit. */
  public static Optional<Sizing> ofKeysAndBits(FilterType type, long keys, long bits) {
    return fitting(bits, MAX_RATE, Checks.MIN_RATE, rate -> ofKeysAndRate(type, keys, rate));
  }

  /** The most keys that fit in the bits at this rate. Empty if not one does. */
  public static Optional<Sizing> ofRateAndBits(FilterType type, double rate, long bits) {
    return fitting(
        bits, 1, (double) Checks.MAX_KEYS, keys -> ofKeysAndRate(type, (long) keys, rate));
  }

  /** Bisects between the value that needs fewest bits and the one that needs most. */
  private static Optional<Sizing> fitting(
      long bits, double cheap, double dear, DoubleFunction<Sizing> sizing) {
    Checks.range("the number of bits", bits, 1, Long.MAX_VALUE);
    if (sizing.apply(cheap).bits > bits) {
      return Optional.empty();
    }
    for (int i = 0; i < 64; i++) {
      double middle = Math.sqrt(cheap * dear);
      if (sizing.apply(middle).bits <= bits) {
        cheap = middle;
      } else {
        dear = middle;
      }
    }
    return Optional.of(sizing.apply(cheap));
  }

  /** The bits for each key. */
  public double bitsPerKey() {
    return (double) bits / keys;
  }

  /** The size in bytes. */
  public long bytes() {
    return (bits + 7) / 8;
  }
}
