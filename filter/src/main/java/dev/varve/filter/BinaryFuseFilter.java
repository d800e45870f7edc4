package dev.varve.filter;

import dev.varve.filter.kernel.KeyHash;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * A binary fuse filter (Graf and Lemire, 2022): built once from a known set, and the fastest to
 * ask. A key has one slot in each of three neighbouring segments, and those XOR to its fingerprint.
 * A fingerprint has a whole number of bits, so the rate is a power of two. From a million keys on
 * it takes 1.13 log2(1/rate) bits for each key, and for fewer keys somewhat more.
 *
 * <p>Immutable, so safe for any number of threads.
 */
public final class BinaryFuseFilter implements Filter {
  private static final int MAX_SEGMENT_BITS = 16;
  private static final int MAX_FINGERPRINT_BITS = 32;
  private static final long MAX_BITS = 8L * (Integer.MAX_VALUE - 64);
  private static final int TRIES_PER_SIZE = 4;
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The slots end to end, and room for reading a whole word at the last. */
  private final byte[] slots;

  private final int fingerprintBits;
  private final int segmentLength;

  /** The slots that can be a key's first: all but the last two segments. */
  private final int firstSlots;

  /** Odd. Another one gives the keys other slots. */
  private final long seed;

  private BinaryFuseFilter(int segments, int segmentLength, int fingerprintBits, long seed) {
    long bits = bitsOf(segments, segmentLength, fingerprintBits);
    Checks.fitsHeap(bits, MAX_BITS);
    Checks.range("the number of slots", (segments + 2L) * segmentLength, 1, Integer.MAX_VALUE - 64);
    this.slots = new byte[(int) (bits / 8) + Long.BYTES];
    this.fingerprintBits = fingerprintBits;
    this.segmentLength = segmentLength;
    this.firstSlots = segments * segmentLength;
    this.seed = seed;
  }

  /** Starts a filter that will have at most this rate. */
  public static Builder builder(double rate) {
    return new Builder(Checks.rate(rate));
  }

  /**
   * Collects keys, in 8 bytes each, and takes about 30 for each to build. They may repeat. For one
   * thread at a time.
   */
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
    public BinaryFuseFilter build() {
      long[] distinct = hashes.distinct();
      int segments = (int) segmentsFor(distinct.length);
      for (int attempt = 1; ; attempt++) {
        BinaryFuseFilter filter =
            new BinaryFuseFilter(
                segments,
                segmentLengthFor(distinct.length),
                fingerprintBitsFor(rate),
                KeyHash.derive(0, attempt) | 1);
        if (filter.fill(distinct)) {
          return filter;
        }
        segments += attempt % TRIES_PER_SIZE == 0 ? 1 + segments / 100 : 0;
      }
    }
  }

  static Sizing sizing(long keys, double rate) {
    return new Sizing(
        FilterType.FUSE,
        keys,
        rate,
        bitsOf(segmentsFor(keys), segmentLengthFor(keys), fingerprintBitsFor(rate)),
        3);
  }

  // The next two formulas are the paper's, which found them by experiment.
  private static int segmentLengthFor(long keys) {
    return 1
        << (int)
            Math.min(
                MAX_SEGMENT_BITS, Math.log((double) Math.max(1, keys)) / Math.log(3.33) + 2.25);
  }

  private static long segmentsFor(long keys) {
    double slotsPerKey =
        Math.max(1.125, 0.875 + 0.25 * Math.log(1e6) / Math.log((double) Math.max(2, keys)));
    return Math.max(1, (long) Math.ceil(keys * slotsPerKey / segmentLengthFor(keys)) - 2);
  }

  private static int fingerprintBitsFor(double rate) {
    return -Math.getExponent(rate);
  }

  /** In whole words. */
  private static long bitsOf(long segments, int segmentLength, int fingerprintBits) {
    return ((segments + 2) * segmentLength * fingerprintBits + Long.SIZE - 1) & -Long.SIZE;
  }

  /**
   * Peeling: a slot that only one key uses can be set last, to whatever that key needs. Taking that
   * key away may leave another slot with only one, and so on. False if some keys are left.
   */
  private boolean fill(long[] hashes) {
    int[] users = new int[firstSlots + 2 * segmentLength];
    // The XOR of a slot's keys, which is the key itself once there is only one.
    long[] mixed = new long[users.length];
    for (long hash : hashes) {
      for (int which = 0; which < 3; which++) {
        users[slot(hash, which)]++;
        mixed[slot(hash, which)] ^= hash;
      }
    }
    // The slots that have come down to one user, in order. Those that were peeled move to its
    // start.
    int[] queue = new int[users.length];
    int queued = 0;
    for (int slot = 0; slot < users.length; slot++) {
      if (users[slot] == 1) {
        queue[queued++] = slot;
      }
    }
    int peeled = 0;
    for (int next = 0; next < queued; next++) {
      int own = queue[next];
      if (users[own] == 1) {
        queue[peeled++] = own;
        for (int which = 0; which < 3; which++) {
          int slot = slot(mixed[own], which);
          mixed[slot] ^= slot == own ? 0 : mixed[own];
          if (--users[slot] == 1) {
            queue[queued++] = slot;
          }
        }
      }
    }
    for (int i = peeled - 1; peeled == hashes.length && i >= 0; i--) {
      long bit = (long) queue[i] * fingerprintBits;
      int at = (int) (bit >>> 3);
      LONG.set(slots, at, (long) LONG.get(slots, at) | (difference(mixed[queue[i]]) << (bit & 7)));
    }
    return peeled == hashes.length;
  }

  /** The key's slot in the first, second or third of its segments. */
  private int slot(long hash, int which) {
    long spread = hash * seed;
    int first = (int) (((spread >>> 32) * firstSlots) >>> 32);
    int within = which == 0 ? 0 : (int) (spread >>> (which == 1 ? MAX_SEGMENT_BITS : 0));
    return (first + which * segmentLength) ^ (within & (segmentLength - 1));
  }

  /** The XOR of the key's fingerprint and its three slots: 0 if it may be there. */
  private long difference(long hash) {
    long fingerprint = hash >>> -fingerprintBits;
    if (fingerprintBits == Byte.SIZE) {
      return (fingerprint ^ slots[slot(hash, 0)] ^ slots[slot(hash, 1)] ^ slots[slot(hash, 2)])
          & 0xFF;
    }
    return (fingerprint ^ read(slot(hash, 0)) ^ read(slot(hash, 1)) ^ read(slot(hash, 2)))
        & (-1L >>> -fingerprintBits);
  }

  /** A slot, in the lowest bits. */
  private long read(int slot) {
    long bit = (long) slot * fingerprintBits;
    return (long) LONG.get(slots, (int) (bit >>> 3)) >>> (bit & 7);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return difference(hash) == 0;
  }

  @Override
  public double currentRate() {
    return Math.scalb(1.0, -fingerprintBits);
  }

  @Override
  public long bits() {
    return 8L * (slots.length - Long.BYTES);
  }

  @Override
  public FilterType type() {
    return FilterType.FUSE;
  }

  private LongBuffer asWords() {
    return ByteBuffer.wrap(slots, 0, slots.length - Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer();
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput.begin(
            out,
            type(),
            firstSlots / segmentLength,
            ((long) segmentLength << 8) | fingerprintBits,
            seed)
        .words(asWords())
        .end();
  }

  static BinaryFuseFilter read(FilterInput in, long segments, long shape, long seed)
      throws IOException {
    Checks.range("the number of segments", segments, 1, Integer.MAX_VALUE);
    int fingerprintBits =
        (int) Checks.range("the bits of a fingerprint", shape & 0xFF, 1, MAX_FINGERPRINT_BITS);
    int segmentLength =
        Integer.highestOneBit(
            (int) Checks.range("the length of a segment", shape >> 8, 1, 1 << MAX_SEGMENT_BITS));
    long[] words = in.bits(bitsOf(segments, segmentLength, fingerprintBits));
    BinaryFuseFilter filter =
        new BinaryFuseFilter((int) segments, segmentLength, fingerprintBits, seed);
    filter.asWords().put(words);
    return filter;
  }

  @Override
  public String toString() {
    return "BinaryFuseFilter[" + bits() + " bits, " + fingerprintBits + " a slot]";
  }
}
