package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.Bytes;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads, checks and decompresses one {@link BlockFormat} at a time into arrays that it reuses. The
 * checksum comes first, as half of all bit flips would decompress without complaint. For one thread
 * at a time.
 */
public final class BlockReader {
  private static final int KEEP_BYTES = 16 << 10;
  static final int MAX_LZ4_RATIO = 255;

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
  ByteReader readBlock(ReadableFile file, long offset, int length, int aheadBytes) {
    blocksRead++;
    return read(file, offset, length, aheadBytes);
  }

  /** Reads a frame that is no data block, and decodes it. The decoder must copy what it keeps. */
  <T> T decode(ReadableFile file, BlockHandle extent, Function<ByteReader, T> decoder) {
    try {
      return decoder.apply(read(file, extent.offset(), extent.length(), 0));
    } catch (MalformedException e) {
      throw e.at(file.path(), extent.offset());
    }
  }

  private ByteReader read(ReadableFile file, long offset, int length, int aheadBytes) {
    MalformedException.check(
        length >= BlockFormat.TRAILER_BYTES && offset >= 0 && offset <= file.size() - length,
        "a frame lies outside the file");
    int from = fetchChecked(file, offset, length, aheadBytes);
    int end = from + length - BlockFormat.TRAILER_BYTES;
    payload.reset(stored, from, end);
    if (stored[end] != BlockFormat.PLAIN) {
      MalformedException.check(stored[end] == BlockFormat.LZ4, "the encoding is unknown");
      decompress();
    }
    return payload;
  }

  private int fetchChecked(ReadableFile file, long offset, int length, int aheadBytes) {
    int checked = length - Integer.BYTES;
    try {
      int from = fetch(file, offset, length, aheadBytes);
      if (Bytes.getInt(stored, from + checked)
          == BlockFormat.checksum(stored, from, checked, offset)) {
        return from;
      }
      file.raiseLateFault();
    } catch (InternalError e) {
      throw new MalformedException("the file is cut short or cannot be read there");
    }
    throw new MalformedException("the checksum does not match");
  }

  /** Makes {@link #stored} hold the frame, and returns where. */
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

  private void decompress() {
    int length =
        payload.getVarint(
            (int)
                Math.min(BlockFormat.MAX_PLAIN_BYTES, (long) MAX_LZ4_RATIO * payload.remaining()));
    plain = withRoom(plain, length);
    Lz4.decompress(stored, payload.position(), payload.remaining(), plain, 0, length);
    payload.reset(plain, 0, length);
  }

  /** The array if it is large enough and not vastly too large; otherwise a new one. */
  private static byte[] withRoom(byte[] array, int length) {
    boolean fits = length <= array.length && array.length - length < (1 << 20);
    return fits ? array : new byte[length + 256];
  }
}
