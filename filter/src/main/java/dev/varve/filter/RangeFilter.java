package dev.varve.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.filter.kernel.RangePartition;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a range may hold a key of a fixed set. It never denies a range that holds one, and
 * says "maybe" to a share of the empty ones. That share is small for short ranges that lie as the
 * keys do. A range that lies very close to a key nearly always gets a "maybe".
 *
 * <p>It is built once, from keys in ascending order, and is safe for any number of threads. Keys
 * are ordered as unsigned bytes. A string stands for its UTF-8 bytes, and longs have their usual
 * order. Do not mix longs with other keys. Only the first 256 bytes of a key tell it from others.
 *
 * <pre>{@code
 * RangeFilter filter = RangeFilter.builder(10).add(5).add(9_000).build();
 * filter.mightContainBetween(100, 200);
 * }</pre>
 */
public final class RangeFilter {
  /** The stored type. It is no {@link FilterType}, since it answers another question. */
  static final int STORED_CODE = 9;

  /** The last key of each partition. */
  private final byte[][] lastKeys;

  private final long[][] partitions;
  private final double rate;

  private RangeFilter(List<byte[]> lastKeys, List<long[]> partitions, double rate) {
    this.rate = rate;
    this.lastKeys = lastKeys.toArray(byte[][]::new);
    this.partitions = partitions.toArray(long[][]::new);
  }

  /**
   * Starts a filter of about this many bits for each key. At 10, about 0.5% of short empty ranges
   * get through if the keys are spread evenly, and each further bit halves that.
   *
   * @throws IllegalArgumentException unless {@code bitsPerKey} is from 4 to 32
   */
  public static Builder builder(double bitsPerKey) {
    return new Builder(RangePartition.checkBitsPerKey(bitsPerKey));
  }

  /** False if no key lies from {@code start} up to {@code end}, which is not included. */
  public boolean mightContain(byte[] start, byte[] end) {
    if (Arrays.compareUnsigned(requireNonNull(start, "start"), requireNonNull(end, "end")) >= 0) {
      return false;
    }
    byte[] low = RangePartition.clipStart(start);
    byte[] high = RangePartition.clipEnd(end);
    int found = Arrays.binarySearch(lastKeys, low, Arrays::compareUnsigned);
    int index = found >= 0 ? found : ~found;
    return index < lastKeys.length
        && (Arrays.compareUnsigned(lastKeys[index], high) < 0
            || RangePartition.mightContain(partitions[index], low, high));
  }

  /**
   * False if no key lies from {@code start} up to {@code end}, which is not included. For a prefix,
   * use {@link #mightContainPrefix(String)}: in UTF-8, U+FFFF sorts before an emoji, so it does not
   * end the range of a prefix.
   */
  public boolean mightContain(String start, String end) {
    return mightContain(start.getBytes(UTF_8), end.getBytes(UTF_8));
  }

  /** False if no key starts with these bytes. */
  public boolean mightContainPrefix(byte[] prefix) {
    for (int i = prefix.length - 1; i >= 0; i--) {
      if (prefix[i] != (byte) 0xFF) {
        byte[] end = Arrays.copyOf(prefix, i + 1);
        end[i]++;
        return mightContain(prefix, end);
      }
    }
    // Every key from this prefix on starts with it.
    return lastKeys.length > 0
        && Arrays.compareUnsigned(lastKeys[lastKeys.length - 1], RangePartition.clipStart(prefix))
            >= 0;
  }

  /** False if no key starts with this text. */
  public boolean mightContainPrefix(String prefix) {
    return mightContainPrefix(prefix.getBytes(UTF_8));
  }

  /** False if no key lies from {@code first} to {@code last}, which are both included. */
  public boolean mightContainBetween(long first, long last) {
    return mightContain(bytesOf(first), Arrays.copyOf(bytesOf(last), Long.BYTES + 1));
  }

  private static byte[] bytesOf(long key) {
    return ByteBuffer.allocate(Long.BYTES).putLong(key ^ Long.MIN_VALUE).array();
  }

  /** The bits that the filter takes. */
  public long bits() {
    return Arrays.stream(partitions).mapToLong(words -> (long) Long.SIZE * words.length).sum()
        + Arrays.stream(lastKeys).mapToLong(key -> (long) Byte.SIZE * key.length).sum();
  }

  /** About what share of short empty ranges get a "maybe", if they lie as the keys do. */
  public double predictedRate() {
    return rate;
  }

  /** Writes the filter with a version and checksums. The stream stays open. */
  public void writeTo(OutputStream out) throws IOException {
    FilterOutput output =
        FilterOutput.begin(
            out, 1, STORED_CODE, partitions.length, Double.doubleToLongBits(rate), 0);
    for (int i = 0; i < partitions.length; i++) {
      output.words(new long[] {lastKeys[i].length, partitions[i].length});
      output.bytes(lastKeys[i]).words(partitions[i]);
    }
    output.end();
  }

  /**
   * Reads one range filter, and not a byte more.
   *
   * @throws FilterFormatException if the input is none, is damaged or cut short, or is too new
   */
  public static RangeFilter readFrom(InputStream in) throws IOException {
    return FilterInput.read(in, RangeFilter.class);
  }

  static RangeFilter read(FilterInput in, long count, long rate) throws IOException {
    List<byte[]> lastKeys = new ArrayList<>();
    List<long[]> partitions = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      long[] lengths = in.bits(2 * Long.SIZE);
      lastKeys.add(
          in.bytes(
              (int) Checks.range("a key's length", lengths[0], 0, RangePartition.MAX_KEY_BYTES)));
      long[] words =
          in.bits(
              Long.SIZE * Checks.range("a part's length", lengths[1], 1, RangePartition.MAX_WORDS));
      if (!RangePartition.isWellFormed(words)) {
        throw new FilterFormatException("the filter is damaged: a part contradicts itself");
      }
      partitions.add(words);
    }
    return new RangeFilter(lastKeys, partitions, Double.longBitsToDouble(rate));
  }

  /**
   * Takes keys in ascending order. It holds only the last few thousand. For one thread at a time.
   */
  public static final class Builder {
    private final RangePartition.Builder keys;
    private final List<byte[]> lastKeys = new ArrayList<>();
    private final List<long[]> partitions = new ArrayList<>();
    private byte @Nullable [] previous;

    private Builder(double bitsPerKey) {
      keys = new RangePartition.Builder(bitsPerKey);
    }

    /**
     * Adds a key. One that equals the key before it changes nothing.
     *
     * @throws IllegalArgumentException if it sorts before that key
     */
    public Builder add(byte[] key) {
      int order = previous == null ? 1 : Arrays.compareUnsigned(key, previous);
      if (order < 0) {
        throw new IllegalArgumentException(
            "the keys must come in ascending order of their unsigned bytes, and this one sorts before the last");
      } else if (order > 0) {
        keys.add(key, key.length, previous == null ? 0 : Arrays.mismatch(key, previous));
        previous = key.clone();
        if (keys.isFull()) {
          finishPartition();
        }
      }
      return this;
    }

    /**
     * Adds the key's UTF-8 bytes. They sort by code point, as {@code String.compareTo} nearly does.
     */
    public Builder add(String key) {
      return add(key.getBytes(UTF_8));
    }

    /** Adds a number. */
    public Builder add(long key) {
      return add(bytesOf(key));
    }

    private void finishPartition() {
      lastKeys.add(keys.lastKey());
      partitions.add(keys.build());
    }

    /** The filter of all the keys so far. */
    public RangeFilter build() {
      if (keys.count() > 0) {
        finishPartition();
      }
      return new RangeFilter(lastKeys, partitions, keys.rate());
    }
  }
}
