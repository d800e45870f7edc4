package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.disk.WritableFile;

/** Appends {@link Frame}s to a file, gathering them into large writes. */
final class FrameWriter {
  private static final int WRITE_BYTES = 64 << 10;

  private final WritableFile file;
  private final ByteWriter buffer = new ByteWriter(4096);
  private long written;

  FrameWriter(WritableFile file) {
    this.file = file;
  }

  long position() {
    return written + buffer.length();
  }

  Extent plain(ByteWriter payload) {
    int start = buffer.length();
    buffer.put(payload.array(), 0, payload.length());
    return finishFrame(start, Frame.PLAIN);
  }

  /** Falls back to a plain frame unless compression saves a sixteenth. */
  Extent compressed(ByteWriter payload) {
    int start = buffer.length();
    int length = payload.length();
    buffer.putVarint(length);
    int room = Frame.COMPRESSOR.maxCompressedLength(length);
    int at = buffer.extend(room);
    int end = at + Frame.COMPRESSOR.compress(payload.array(), 0, length, buffer.array(), at, room);
    if (end - start >= length - length / 16) {
      buffer.truncate(start);
      return plain(payload);
    }
    buffer.truncate(end);
    return finishFrame(start, Frame.LZ4);
  }

  private Extent finishFrame(int start, int encoding) {
    long offset = written + start;
    buffer.putByte(encoding);
    buffer.putInt(Frame.checksum(buffer.array(), start, buffer.length() - start, offset));
    Extent extent = new Extent(offset, buffer.length() - start);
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
