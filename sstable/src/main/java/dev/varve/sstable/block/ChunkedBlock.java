package dev.varve.sstable.block;

import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.util.Bytes;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A block that holds one large value, in chunks that are compressed one by one. That lets the value
 * be written and read with no second array of its size.
 *
 * <pre>
 * plain length (4) | chunk | chunk | ... | encoding (1) | checksum (4)
 * chunk = plain length (4) | stored length (4) | bytes
 * </pre>
 *
 * <p>A chunk is plain if its two lengths are equal. Otherwise it is LZ4, or Zstd if the top bit of
 * the stored length is set. An instance reads such blocks from one stretch of a file.
 */
public final class ChunkedBlock {
  private static final int CHUNK_BYTES = 128 << 10;
  private static final int CHUNK_HEADER_BYTES = 8;
  private static final int ZSTD_BIT = Integer.MIN_VALUE;

  /** Where the bytes come from. */
  public interface Source {
    void read(long offset, byte[] target, int at, int length);
  }

  private final Source source;
  private final long end;
  private final CRC32C crc = new CRC32C();

  // The bytes that have been read ahead: buffer[next, filled), which end at this offset.
  private final byte[] buffer;
  private int next;
  private int filled;
  private long filledOffset;

  /**
   * Appends the block of {@code head} and then the value, all but its checksum, and returns its
   * CRC. {@code afterChunk} may empty {@code out}.
   */
  public static int write(
      ByteWriter out,
      Runnable afterChunk,
      Compressor compressor,
      byte[] head,
      byte[] value,
      int from,
      int length) {
    CRC32C crc = new CRC32C();
    out.putInt(head.length + length);
    crc.update(out.array(), out.length() - Integer.BYTES, Integer.BYTES);
    appendChunks(out, afterChunk, compressor, head, 0, head.length, crc);
    appendChunks(out, afterChunk, compressor, value, from, length, crc);
    out.putByte(BlockFormat.CHUNKED);
    crc.update(BlockFormat.CHUNKED);
    return (int) crc.getValue();
  }

  private static void appendChunks(
      ByteWriter out,
      Runnable afterChunk,
      Compressor compressor,
      byte[] bytes,
      int from,
      int length,
      CRC32C crc) {
    for (int done = 0; done < length; done += CHUNK_BYTES) {
      int plainLength = Math.min(length - done, CHUNK_BYTES);
      int start = out.extend(CHUNK_HEADER_BYTES);
      boolean compressed = compressor.append(out, bytes, from + done, plainLength);
      if (!compressed) {
        out.put(bytes, from + done, plainLength);
      }
      int flag = compressed && compressor.encoding() == BlockFormat.ZSTD ? ZSTD_BIT : 0;
      Bytes.putInt(out.array(), start, plainLength);
      Bytes.putInt(
          out.array(), start + Integer.BYTES, flag | (out.length() - start - CHUNK_HEADER_BYTES));
      crc.update(out.array(), start, out.length() - start);
      afterChunk.run();
    }
  }

  public ChunkedBlock(Source source, long offset, long end) {
    this.source = source;
    this.end = end;
    this.filledOffset = offset;
    this.buffer = new byte[(int) Math.min(end - offset, CHUNK_BYTES + 64)];
  }

  /** Starts on the next block, and returns its plain length. */
  public int start(int maxLength) {
    crc.reset();
    int plainLength = Bytes.getInt(buffer, take(Integer.BYTES));
    MalformedException.check(
        plainLength >= 0
            && plainLength <= maxLength
            && plainLength / CHUNK_BYTES <= (end - offset()) / CHUNK_HEADER_BYTES,
        "a block claims an impossible length");
    return plainLength;
  }

  /**
   * Reads the rest of the block into the start of the target, or only checks it if that is null.
   * Returns its checksum.
   *
   * @param place the offset that the checksum was mixed with
   */
  public int finish(int plainLength, byte @Nullable [] target, long place) {
    for (int done = 0; done < plainLength; ) {
      int header = take(CHUNK_HEADER_BYTES);
      int chunkLength = Bytes.getInt(buffer, header);
      int stored = Bytes.getInt(buffer, header + Integer.BYTES);
      int storedLength = stored & ~ZSTD_BIT;
      MalformedException.check(
          storedLength > 0
              && storedLength <= chunkLength
              && chunkLength <= Math.min(CHUNK_BYTES, plainLength - done),
          "a chunk has a wrong length");
      int from = take(storedLength);
      if (target != null && storedLength == chunkLength) {
        System.arraycopy(buffer, from, target, done, chunkLength);
      } else if (target != null) {
        CompressionType type = stored < 0 ? CompressionType.ZSTD : CompressionType.LZ4;
        type.decompress(buffer, from, storedLength, target, done, chunkLength);
      }
      done += chunkLength;
    }
    take(1);
    int checksum = BlockFormat.checksum((int) crc.getValue(), place);
    MalformedException.check(
        Bytes.getInt(buffer, take(Integer.BYTES)) == checksum, "the checksum does not match");
    return checksum;
  }

  /** How far it has got. */
  public long offset() {
    return filledOffset - (filled - next);
  }

  /** Steps over this many bytes, adds them to the CRC, and returns where the buffer has them. */
  private int take(int count) {
    if (count > filled - next) {
      MalformedException.check(count <= end - offset(), "a chunk runs past the end");
      System.arraycopy(buffer, next, buffer, 0, filled - next);
      filled -= next;
      next = 0;
      int more = (int) Math.min(buffer.length - filled, end - filledOffset);
      source.read(filledOffset, buffer, filled, more);
      filled += more;
      filledOffset += more;
    }
    crc.update(buffer, next, count);
    next += count;
    return next - count;
  }
}
