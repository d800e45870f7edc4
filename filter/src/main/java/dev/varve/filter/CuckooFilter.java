package dev.varve.filter;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A cuckoo filter (Fan et al., 2014): each key leaves a short fingerprint in one of two buckets of
 * four. It can remove keys at a quarter to a third of a counting filter's size, but it can fill up.
 *
 * <p>Every {@code add} stores another copy, so one key fits at most eight times. An {@code add}
 * that finds no place throws {@link FilterFullException} and loses nothing.
 *
 * <p>Safe for any number of threads, which take turns: queries too.
 */
public final class CuckooFilter implements RemovableFilter {
  private static final int BUCKET_SLOTS = 4;
  private static final double LOAD = 0.94;
  private static final int MAX_EVICTIONS = 2000;

  /** With shorter fingerprints a key has too few second buckets for a large table to fill. */
  private static final int MIN_FINGERPRINT_BITS = 8;

  private static final int MAX_FINGERPRINT_BITS = 40;
  private static final long EMPTY = 0;

  private final long[] words;
  private final long buckets;
  private final int fingerprintBits;
  private long count;

  private CuckooFilter(long[] words, long buckets, int fingerprintBits, long count) {
    this.words = words;
    this.buckets = buckets;
    this.fingerprintBits = fingerprintBits;
    this.count = count;
  }

  /** An empty filter with room for {@code count} keys, at which it has at most this rate. */
  public static CuckooFilter forKeys(long count, double rate) {
    Sizing sizing = Sizing.ofKeysAndRate(FilterType.CUCKOO, count, rate);
    return new CuckooFilter(
        Checks.newWords(sizing.bits()), bucketsFor(count), fingerprintBitsFor(rate), 0);
  }

  static Sizing sizing(long keys, double rate) {
    return new Sizing(
        FilterType.CUCKOO,
        keys,
        rate,
        bucketsFor(keys) * BUCKET_SLOTS * fingerprintBitsFor(rate),
        2);
  }

  /** A small table fills less evenly, so it gets more slack. */
  private static long bucketsFor(long keys) {
    return (long) Math.ceil((keys / LOAD + 3 * Math.sqrt((double) keys) + 16) / BUCKET_SLOTS);
  }

  private static int fingerprintBitsFor(double rate) {
    return Math.max(
        MIN_FINGERPRINT_BITS,
        (int) Math.ceil(Math.log(1 + 2 * BUCKET_SLOTS * LOAD / rate) / Math.log(2)));
  }

  private long fingerprint(long hash) {
    return 1 + BloomFilter.position(hash, 0, (1L << fingerprintBits) - 1);
  }

  private long firstBucket(long hash) {
    return BloomFilter.position(hash, 1, buckets);
  }

  /**
   * Its own inverse, and needs only the fingerprint: so an evicted one knows where else it may go.
   */
  private long otherBucket(long bucket, long fingerprint) {
    long other = BloomFilter.position(fingerprint, 0, buckets) - bucket;
    return other < 0 ? other + buckets : other;
  }

  /** The slot in either of the key's buckets that holds {@code wanted}, or -1. */
  private long find(long hash, long wanted) {
    long first = firstBucket(hash);
    long slot = findIn(first, wanted);
    return slot >= 0 ? slot : findIn(otherBucket(first, fingerprint(hash)), wanted);
  }

  private long findIn(long bucket, long wanted) {
    for (long slot = bucket * BUCKET_SLOTS; slot < (bucket + 1) * BUCKET_SLOTS; slot++) {
      if (get(slot) == wanted) {
        return slot;
      }
    }
    return -1;
  }

  @Override
  public synchronized boolean mightContainHash(long hash) {
    return find(hash, fingerprint(hash)) >= 0;
  }

  /** All in one turn. */
  @Override
  public synchronized boolean[] mightContainEachHash(long[] hashes) {
    return RemovableFilter.super.mightContainEachHash(hashes);
  }

  @Override
  public synchronized boolean addHash(long hash) {
    boolean isNew = !mightContainHash(hash);
    long free = find(hash, EMPTY);
    if (free >= 0) {
      swap(free, fingerprint(hash));
    } else if (!evictFor(hash)) {
      throw new FilterFullException(
          "the cuckoo filter has no place for the key, with %s of %s slots taken%s"
              .formatted(
                  count,
                  buckets * BUCKET_SLOTS,
                  isNew ? "" : "; one key can be added at most eight times"));
    }
    count++;
    return isNew;
  }

  /**
   * Pushes fingerprints on to their other buckets until one finds room, or else walks all the way
   * back.
   */
  private boolean evictFor(long hash) {
    long homeless = fingerprint(hash);
    long bucket = firstBucket(hash);
    for (int step = 0; step < MAX_EVICTIONS; step++) {
      homeless = swap(victim(bucket, hash, step), homeless);
      bucket = otherBucket(bucket, homeless);
      long free = findIn(bucket, EMPTY);
      if (free >= 0) {
        swap(free, homeless);
        return true;
      }
    }
    for (int step = MAX_EVICTIONS - 1; step >= 0; step--) {
      bucket = otherBucket(bucket, homeless);
      homeless = swap(victim(bucket, hash, step), homeless);
    }
    return false;
  }

  private static long victim(long bucket, long hash, int step) {
    return bucket * BUCKET_SLOTS + BloomFilter.position(hash, 2 + step, BUCKET_SLOTS);
  }

  @Override
  public synchronized boolean removeHash(long hash) {
    long slot = find(hash, fingerprint(hash));
    if (slot >= 0) {
      swap(slot, EMPTY);
      count--;
    }
    return slot >= 0;
  }

  // Slots are packed end to end, so one may straddle two words.
  private long get(long slot) {
    long bit = slot * fingerprintBits;
    int index = (int) (bit >>> 6);
    long value = words[index] >>> bit;
    if ((bit & 63) + fingerprintBits > Long.SIZE) {
      value |= words[index + 1] << -bit;
    }
    return value & ((1L << fingerprintBits) - 1);
  }

  private long swap(long slot, long value) {
    long old = get(slot);
    long bit = slot * fingerprintBits;
    int index = (int) (bit >>> 6);
    words[index] ^= (old ^ value) << bit;
    if ((bit & 63) + fingerprintBits > Long.SIZE) {
      words[index + 1] ^= (old ^ value) >>> -bit;
    }
    return old;
  }

  /** The adds that have not been undone. */
  public synchronized long count() {
    return count;
  }

  @Override
  public double currentRate() {
    return -Math.expm1(-2.0 * count() / buckets / ((1L << fingerprintBits) - 1));
  }

  @Override
  public long bits() {
    return buckets * BUCKET_SLOTS * fingerprintBits;
  }

  @Override
  public FilterType type() {
    return FilterType.CUCKOO;
  }

  @Override
  public synchronized void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(out, type(), buckets, fingerprintBits, count).words(words).end();
  }

  static CuckooFilter read(FilterInput in, long buckets, long fingerprintBits, long count)
      throws IOException {
    Checks.range("the number of buckets", buckets, 1, Checks.MAX_BITS);
    Checks.range(
        "the bits of a fingerprint", fingerprintBits, MIN_FINGERPRINT_BITS, MAX_FINGERPRINT_BITS);
    Checks.range("the number of keys", count, 0, buckets * BUCKET_SLOTS);
    return new CuckooFilter(
        in.bits(buckets * BUCKET_SLOTS * fingerprintBits), buckets, (int) fingerprintBits, count);
  }

  @Override
  public String toString() {
    return "CuckooFilter["
        + count()
        + " of "
        + buckets * BUCKET_SLOTS
        + " slots, "
        + fingerprintBits
        + " bits each]";
  }
}
