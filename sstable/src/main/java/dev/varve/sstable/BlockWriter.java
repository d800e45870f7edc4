package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.disk.WritableFile;
import java.util.zip.CRC32C;

/** Appends blocks in the {@link BlockFormat} to a file, gathering them into large writes. */
final class BlockWriter {
  private static final int WRITE_BYTES = 64 << 10;

  private final WritableFile file;
  private final ByteWriter buffer = new ByteWriter(4096);
  private final Lz4 lz4 = new Lz4();
  private long written;

  BlockWriter(WritableFile file) {
    this.file = file;
  }

  long position() {
    return written + buffer.length();
  }

  /** Appends bytes that are no block: the stamp and the footer. */
  void raw(byte[] bytes) {
    buffer.put(bytes);
  }

  BlockHandle plain(ByteWriter payload) {
    int start = buffer.length();
    buffer.put(payload.array(), 0, payload.length());
    return finishBlock(start, BlockFormat.PLAIN);
  }

  BlockHandle compressed(ByteWriter payload) {
    int start = buffer.length();
    buffer.putVarint(payload.length());
    if (appendCompressed(payload.array(), 0, payload.length())) {
      return finishBlock(start, BlockFormat.LZ4);
    }
    buffer.truncate(start);
    return plain(payload);
  }

  /** Appends nothing, and returns false, unless compression saves a sixteenth. */
  private boolean appendCompressed(byte[] bytes, int from, int length) {
    int at = buffer.extend(Lz4.maxCompressedLength(length));
    int compressedLength = lz4.compress(bytes, from, length, buffer.array(), at);
    boolean worthwhile = compressedLength < length - length / 16;
    buffer.truncate(worthwhile ? at + compressedLength : at);
    return worthwhile;
  }

  private BlockHandle finishBlock(int start, int encoding) {
    long offset = written + start;
    buffer.putByte(encoding);
    buffer.putInt(
        BlockFormat.checksum(Bytes.crc32c(buffer.array(), start, buffer.length() - start), offset));
    BlockHandle handle = new BlockHandle(offset, buffer.length() - start);
    if (buffer.length() >= WRITE_BYTES) {
      flush();
    }
    return handle;
  }

  /** One block of {@code head} and then a large value, which is never copied whole. */
  BlockHandle chunked(ByteWriter head, byte[] value, int from, int length) {
    flush();
    long offset = written;
    CRC32C crc = new CRC32C();
    buffer.putInt(head.length() + length);
    appendChunks(head.array(), 0, head.length(), crc);
    appendChunks(value, from, length, crc);
    buffer.putByte(BlockFormat.CHUNKED);
    crc.update(buffer.array(), 0, buffer.length());
    buffer.putInt(BlockFormat.checksum((int) crc.getValue(), offset));
    return new BlockHandle(offset, (int) (position() - offset));
  }

  private void appendChunks(byte[] bytes, int from, int length, CRC32C crc) {
    for (int done = 0; done < length; done += BlockFormat.CHUNK_BYTES) {
      int plainLength = Math.min(length - done, BlockFormat.CHUNK_BYTES);
      buffer.putInt(plainLength);
      int storedLengthAt = buffer.extend(Integer.BYTES);
      if (!appendCompressed(bytes, from + done, plainLength)) {
        buffer.put(bytes, from + done, plainLength);
      }
      Bytes.putInt(
          buffer.array(), storedLengthAt, buffer.length() - storedLengthAt - Integer.BYTES);
      if (buffer.length() >= WRITE_BYTES) {
        crc.update(buffer.array(), 0, buffer.length());
        flush();
      }
    }
  }

  void flush() {
    if (buffer.length() > 0) {
      file.append(buffer.array(), 0, buffer.length());
      written += buffer.length();
      buffer.clear(2 * WRITE_BYTES);
    }
  }
}
