package dev.varve.filter;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * Reads what {@link FilterOutput} wrote. Memory is taken only as fast as the bytes really arrive.
 */
final class FilterInput {
  private final CheckedInputStream in;

  private FilterInput(InputStream in) {
    this.in = new CheckedInputStream(in, new CRC32C());
  }

  static <T> T read(InputStream stream, Class<T> expected) throws IOException {
    FilterInput in = new FilterInput(stream);
    ByteBuffer magic = ByteBuffer.wrap(in.in.readNBytes(Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    if (magic.remaining() < Long.BYTES || magic.getLong() != FilterOutput.MAGIC) {
      throw new FilterFormatException("this is not a Varve filter");
    }
    ByteBuffer header = in.next(FilterOutput.HEADER_BYTES - Long.BYTES);
    in.checksum();
    int version = header.getInt();
    if (version < 1 || version > FilterOutput.VERSION) {
      throw new FilterFormatException(
          "the filter has format version "
              + version
              + ", and this library reads up to version "
              + FilterOutput.VERSION);
    }
    int code = header.getInt();
    FilterType type = code == RangeFilter.STORED_CODE ? null : typeOf(code);
    Class<?> found = type == null ? RangeFilter.class : classOf(type);
    if (!expected.isAssignableFrom(found)) {
      throw new FilterFormatException(
          "the filter is a " + found.getSimpleName() + ", not a " + expected.getSimpleName());
    }
    try {
      Object filter =
          type == null
              ? RangeFilter.read(in, header.getLong(), header.getLong())
              : in.body(type, header.getLong(), header.getLong(), header.getLong());
      in.checksum();
      return expected.cast(filter);
    } catch (IllegalArgumentException e) {
      throw new FilterFormatException("the filter cannot be read: " + e.getMessage());
    }
  }

  private static FilterType typeOf(int code) throws FilterFormatException {
    return Arrays.stream(FilterType.values())
        .filter(type -> type.storedCode == code)
        .findFirst()
        .orElseThrow(() -> new FilterFormatException("the filter has the unknown type " + code));
  }

  private static Class<?> classOf(FilterType type) {
    return switch (type) {
      case BLOOM -> BloomFilter.class;
      case BLOCKED -> BlockedBloomFilter.class;
      case SECTORIZED -> SectorizedBloomFilter.class;
      case COUNTING -> CountingBloomFilter.class;
      case SCALABLE -> ScalableBloomFilter.class;
      case CUCKOO -> CuckooFilter.class;
      case RIBBON -> RibbonFilter.class;
      case FUSE -> BinaryFuseFilter.class;
    };
  }

  private Filter body(FilterType type, long first, long second, long third) throws IOException {
    return switch (type) {
      case BLOOM -> BloomFilter.read(this, first, second);
      case BLOCKED -> BlockedBloomFilter.read(this, first, second);
      case SECTORIZED -> SectorizedBloomFilter.read(this, first);
      case COUNTING -> CountingBloomFilter.read(this, first, second);
      case SCALABLE -> ScalableBloomFilter.read(this, first, second, third);
      case CUCKOO -> CuckooFilter.read(this, first, second, third);
      case RIBBON -> RibbonFilter.read(this, first, second);
      case FUSE -> BinaryFuseFilter.read(this, first, second, third);
    };
  }

  /** The array grows eightfold towards its final size, so the last copy wastes only an eighth. */
  long[] bits(long bits) throws IOException {
    int total = Checks.wordsFor(Checks.range("the number of bits", bits, 1, Checks.MAX_BITS));
    long[] words = {};
    for (int shift = 18; shift >= 0; shift -= 3) {
      int filled = words.length;
      long[] larger = Checks.newWords((long) (total >> shift) * Long.SIZE);
      System.arraycopy(words, 0, larger, 0, filled);
      words = larger;
      for (int count; filled < words.length; filled += count) {
        count = Math.min(FilterOutput.CHUNK_WORDS, words.length - filled);
        next(count * Long.BYTES).asLongBuffer().get(words, filled, count);
      }
    }
    return words;
  }

  <T extends Filter> T nested(Class<T> expected) throws IOException {
    return read(in, expected);
  }

  private void checksum() throws IOException {
    int expected = (int) in.getChecksum().getValue();
    if (next(Integer.BYTES).getInt() != expected) {
      throw new FilterFormatException("the filter is damaged: a checksum does not match");
    }
  }

  private ByteBuffer next(int length) throws IOException {
    return ByteBuffer.wrap(bytes(length)).order(ByteOrder.LITTLE_ENDIAN);
  }

  byte[] bytes(int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new FilterFormatException("the filter is cut short");
    }
    return bytes;
  }
}
