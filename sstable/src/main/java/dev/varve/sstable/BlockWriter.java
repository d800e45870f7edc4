package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.disk.WritableFile;

/** Appends {@link BlockFormat}s to a file, gathering them into large writes. */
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

  BlockHandle plain(ByteWriter payload) {
    int start = buffer.length();
    buffer.put(payload.array(), 0, payload.length());
    return finishFrame(start, BlockFormat.PLAIN);
  }

  /** Falls back to a plain frame unless compression saves a sixteenth. */
  BlockHandle compressed(ByteWriter payload) {
    int start = buffer.length();
    int length = payload.length();
    buffer.putVarint(length);
    int at = buffer.extend(Lz4.maxCompressedLength(length));
    int end = at + lz4.compress(payload.array(), 0, length, buffer.array(), at);
    if (end - start >= length - length / 16) {
      buffer.truncate(start);
      return plain(payload);
    }
    buffer.truncate(end);
    return finishFrame(start, BlockFormat.LZ4);
  }

  private BlockHandle finishFrame(int start, int encoding) {
    long offset = written + start;
    buffer.putByte(encoding);
    buffer.putInt(BlockFormat.checksum(buffer.array(), start, buffer.length() - start, offset));
    BlockHandle extent = new BlockHandle(offset, buffer.length() - start);
    if (buffer.length() >= WRITE_BYTES) {
      flush();
    }
    return extent;
  }

  /** Appends the last bytes of the file, which are no frame, and writes everything out. */
  void finish(byte[] footer) {
    buffer.put(footer);
    flush();
  }

  private void flush() {
    file.append(buffer.array(), 0, buffer.length());
    written += buffer.length();
    buffer.clear(2 * WRITE_BYTES);
  }
}
