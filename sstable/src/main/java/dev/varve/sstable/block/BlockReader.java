package dev.varve.sstable.block;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteReader;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.cache.RowCache;
import dev.varve.util.Bytes;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads, checks and decompresses one block at a time into arrays that it reuses. For one thread at
 * a time.
 */
public final class BlockReader {
  private static final int KEEP_BYTES = 16 << 10;

  private final ByteReader payload = new ByteReader();
  private byte[] stored = Bytes.empty();
  private byte[] plain = Bytes.empty();

  /** The part of a file that {@link #stored} still holds from reading ahead. */
  private @Nullable ReadableFile windowFile;

  private long windowStart;
  private long windowEnd;
  private long blocksRead;
  private long rowCacheHits;
  private long blocksAtMark;
  private long hitsAtMark;

  /** The dictionary that was loaded last, in case the cache did not keep it. */
  private @Nullable CompressionDictionary loadedDictionary;

  private CompressionDictionary.@Nullable Decompressor loadedDecompressor;

  public BlockReader() {}

  /** The data blocks that were asked of this reader, the {@link #rowCacheHits} included. */
  public long blocksRead() {
    return blocksRead;
  }

  /** The reads of a block that the {@link RowCache} answered. */
  public long rowCacheHits() {
    return rowCacheHits;
  }

  /** Notes the counts so far, so that {@code explain} can tell what one table cost. */
  public void mark() {
    blocksAtMark = blocksRead;
    hitsAtMark = rowCacheHits;
  }

  public int blocksSinceMark() {
    return (int) (blocksRead - blocksAtMark);
  }

  public boolean hitRowCacheSinceMark() {
    return rowCacheHits > hitsAtMark;
  }

  public void countRowCacheHit() {
    blocksRead++;
    rowCacheHits++;
  }

  /** Lets go of arrays that a large value needed. */
  public void trim() {
    if (stored.length > KEEP_BYTES || plain.length > KEEP_BYTES) {
      stored = Bytes.empty();
      plain = Bytes.empty();
      windowFile = null;
      payload.reset(plain, 0, 0);
    }
  }

  /** Reads a data block. If the file must be asked, asks for {@code aheadBytes} more as well. */
  public ByteReader readDataBlock(
      ReadableFile file,
      CompressionDictionary dictionary,
      long offset,
      int length,
      int aheadBytes) {
    blocksRead++;
    return read(file, dictionary, offset, length, aheadBytes);
  }

  /** Reads a block without counting it, and decodes it. The decoder must copy what it keeps. */
  public <T> T decode(ReadableFile file, BlockHandle handle, Function<ByteReader, T> decoder) {
    return decode(file, null, handle, decoder);
  }

  /** The same for a data block. */
  public <T> T decode(
      ReadableFile file,
      @Nullable CompressionDictionary dictionary,
      BlockHandle handle,
      Function<ByteReader, T> decoder) {
    try {
      return decoder.apply(read(file, dictionary, handle.offset(), handle.length(), 0));
    } catch (MalformedException e) {
      throw e.at(file.path(), handle.offset());
    }
  }

  private ByteReader read(
      ReadableFile file,
      @Nullable CompressionDictionary dictionary,
      long offset,
      int length,
      int aheadBytes) {
    MalformedException.check(
        length >= BlockFormat.TRAILER_BYTES && offset >= 0 && offset <= file.size() - length,
        "a block lies outside the file");
    try {
      try {
        if (length <= BlockFormat.LARGE_VALUE_BYTES) {
          readWhole(file, dictionary, offset, length, aheadBytes);
        } else if (file.read(offset + length - BlockFormat.TRAILER_BYTES, 1)[0]
            == BlockFormat.CHUNKED) {
          readChunks(file, offset, length);
        } else {
          readWhole(file, dictionary, offset, length, 0);
        }
        return payload;
      } catch (MalformedException e) {
        ReadableFile.raiseLateFault();
        throw e;
      }
    } catch (InternalError e) {
      throw new MalformedException("the file is cut short or cannot be read there");
    }
  }

  /** The checksum comes first, as half of all bit flips would decompress without complaint. */
  private void readWhole(
      ReadableFile file,
      @Nullable CompressionDictionary dictionary,
      long offset,
      int length,
      int aheadBytes) {
    int from = fetch(file, offset, length, aheadBytes);
    int end = from + length - BlockFormat.TRAILER_BYTES;
    MalformedException.check(
        Bytes.getInt(stored, end + 1)
            == BlockFormat.checksum(Bytes.crc32c(stored, from, end + 1 - from), offset),
        "the checksum does not match");
    payload.reset(stored, from, end);
    switch (stored[end]) {
      case BlockFormat.PLAIN -> {}
      case BlockFormat.CHUNKED -> readChunks(file, offset, length);
      default -> decompress(stored[end], dictionary);
    }
  }

  private void decompress(int encoding, @Nullable CompressionDictionary dictionary) {
    long limit =
        encoding == BlockFormat.LZ4
            ? (long) BlockFormat.MAX_LZ4_RATIO * payload.remaining()
            : BlockFormat.MAX_ZSTD_PLAIN_BYTES;
    int plainLength = payload.getVarint((int) Math.min(limit, BlockFormat.MAX_PLAIN_BYTES));
    plain = withRoom(plain, plainLength);
    int from = payload.position();
    int length = payload.remaining();
    if (encoding == BlockFormat.LZ4) {
      Lz4.decompress(stored, from, length, plain, 0, plainLength);
    } else if (encoding == BlockFormat.ZSTD) {
      CompressionType.ZSTD.decompress(stored, from, length, plain, 0, plainLength);
    } else if (encoding == BlockFormat.WITH_DICTIONARY && dictionary != null) {
      decompressorOf(dictionary).decompress(stored, from, length, plain, plainLength);
    } else {
      throw new MalformedException("the encoding is unknown");
    }
    payload.reset(plain, 0, plainLength);
  }

  private CompressionDictionary.Decompressor decompressorOf(CompressionDictionary dictionary) {
    CompressionDictionary.Decompressor cached = dictionary.cached();
    if (cached != null) {
      return cached;
    } else if (dictionary != loadedDictionary) {
      loadedDecompressor = dictionary.load();
      loadedDictionary = dictionary;
    }
    return requireNonNull(loadedDecompressor);
  }

  private void readChunks(ReadableFile file, long offset, int length) {
    ChunkedBlock block = new ChunkedBlock(file::read, offset, offset + length);
    int plainLength = block.start(BlockFormat.MAX_PLAIN_BYTES);
    plain = withRoom(plain, plainLength);
    block.finish(plainLength, plain, offset);
    MalformedException.check(block.offset() == offset + length, "bytes are left over");
    payload.reset(plain, 0, plainLength);
  }

  /** Makes {@link #stored} hold these bytes of the file, and returns where. */
  private int fetch(ReadableFile file, long offset, int length, int aheadBytes) {
    if (windowFile != null) {
      if (file == windowFile && offset >= windowStart && offset + length <= windowEnd) {
        return (int) (offset - windowStart);
      }
      windowFile = null;
    }
    // A negative read-ahead reaches towards the start of the file.
    long start = Math.max(0, offset + Math.min(0, aheadBytes));
    long end = Math.min(file.size(), offset + length + Math.max(0, aheadBytes));
    stored = withRoom(stored, (int) (end - start));
    file.read(start, stored, 0, (int) (end - start));
    if (aheadBytes != 0) {
      windowFile = file;
      windowStart = start;
      windowEnd = end;
    }
    return (int) (offset - start);
  }

  /** The array if it is large enough and not vastly too large; otherwise a new one. */
  private static byte[] withRoom(byte[] array, int length) {
    boolean fits = length <= array.length && array.length - length < (1 << 20);
    return fits ? array : new byte[length + 256];
  }
}
