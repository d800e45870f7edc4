package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.Bytes;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import java.util.function.Function;
import java.util.zip.CRC32C;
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

  public BlockReader() {}

  /** The data blocks that went through this reader. */
  public long blocksRead() {
    return blocksRead;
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
  ByteReader readDataBlock(ReadableFile file, long offset, int length, int aheadBytes) {
    blocksRead++;
    return read(file, offset, length, aheadBytes);
  }

  /** Reads a block without counting it, and decodes it. The decoder must copy what it keeps. */
  <T> T decode(ReadableFile file, BlockHandle handle, Function<ByteReader, T> decoder) {
    try {
      return decoder.apply(read(file, handle.offset(), handle.length(), 0));
    } catch (MalformedException e) {
      throw e.at(file.path(), handle.offset());
    }
  }

  private ByteReader read(ReadableFile file, long offset, int length, int aheadBytes) {
    MalformedException.check(
        length >= BlockFormat.TRAILER_BYTES && offset >= 0 && offset <= file.size() - length,
        "a block lies outside the file");
    try {
      try {
        if (length <= BlockFormat.LARGE_VALUE_BYTES) {
          readWhole(file, offset, length, aheadBytes);
        } else if (file.read(offset + length - BlockFormat.TRAILER_BYTES, 1)[0]
            == BlockFormat.CHUNKED) {
          readChunks(file, offset, length);
        } else {
          readWhole(file, offset, length, 0);
        }
        return payload;
      } catch (MalformedException e) {
        file.raiseLateFault();
        throw e;
      }
    } catch (InternalError e) {
      throw new MalformedException("the file is cut short or cannot be read there");
    }
  }

  /** The checksum comes first, as half of all bit flips would decompress without complaint. */
  private void readWhole(ReadableFile file, long offset, int length, int aheadBytes) {
    int from = fetch(file, offset, length, aheadBytes);
    int end = from + length - BlockFormat.TRAILER_BYTES;
    checkChecksum(Bytes.crc32c(stored, from, end + 1 - from), offset, end + 1);
    payload.reset(stored, from, end);
    switch (stored[end]) {
      case BlockFormat.PLAIN -> {}
      case BlockFormat.LZ4 -> {
        int plainLength = makeRoomForPlain(payload.getVarint(), length);
        Lz4.decompress(stored, payload.position(), payload.remaining(), plain, 0, plainLength);
        payload.reset(plain, 0, plainLength);
      }
      case BlockFormat.CHUNKED -> readChunks(file, offset, length);
      default -> throw new MalformedException("the encoding is unknown");
    }
  }

  /** Nothing is handed out before the checksum at the end has been checked. */
  private void readChunks(ReadableFile file, long offset, int length) {
    CRC32C crc = new CRC32C();
    long end = offset + length - BlockFormat.TRAILER_BYTES;
    long at = fetchChunk(file, offset, Integer.BYTES, end, crc);
    int plainLength = makeRoomForPlain(Bytes.getInt(stored, 0), length);
    for (int done = 0; done < plainLength; ) {
      at = fetchChunk(file, at, BlockFormat.CHUNK_HEADER_BYTES, end, crc);
      int chunkLength = Bytes.getInt(stored, 0);
      int storedLength = Bytes.getInt(stored, Integer.BYTES);
      MalformedException.check(
          storedLength > 0
              && storedLength <= chunkLength
              && chunkLength <= Math.min(BlockFormat.CHUNK_BYTES, plainLength - done),
          "a chunk has a wrong length");
      at = fetchChunk(file, at, storedLength, end, crc);
      if (storedLength == chunkLength) {
        System.arraycopy(stored, 0, plain, done, chunkLength);
      } else {
        Lz4.decompress(stored, 0, storedLength, plain, done, chunkLength);
      }
      done += chunkLength;
    }
    MalformedException.check(at == end, "bytes are left over");
    fetch(file, end, BlockFormat.TRAILER_BYTES, 0);
    crc.update(stored[0]);
    checkChecksum((int) crc.getValue(), offset, 1);
    payload.reset(plain, 0, plainLength);
  }

  /** Reads to the start of {@link #stored}, and returns the offset that follows. */
  private long fetchChunk(ReadableFile file, long offset, int length, long end, CRC32C crc) {
    MalformedException.check(offset + length <= end, "a chunk runs past the end");
    windowFile = null;
    fetch(file, offset, length, 0);
    crc.update(stored, 0, length);
    return offset + length;
  }

  private void checkChecksum(int crc, long offset, int storedAt) {
    MalformedException.check(
        Bytes.getInt(stored, storedAt) == BlockFormat.checksum(crc, offset),
        "the checksum does not match");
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

  private int makeRoomForPlain(long plainLength, int storedLength) {
    MalformedException.check(
        plainLength >= 0
            && plainLength
                <= Math.min(
                    BlockFormat.MAX_PLAIN_BYTES, (long) BlockFormat.MAX_LZ4_RATIO * storedLength),
        "a block claims an impossible length");
    plain = withRoom(plain, (int) plainLength);
    return (int) plainLength;
  }

  /** The array if it is large enough and not vastly too large; otherwise a new one. */
  private static byte[] withRoom(byte[] array, int length) {
    boolean fits = length <= array.length && array.length - length < (1 << 20);
    return fits ? array : new byte[length + 256];
  }
}
