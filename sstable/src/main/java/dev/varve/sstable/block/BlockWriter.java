package dev.varve.sstable.block;

import dev.varve.base.ByteWriter;
import dev.varve.disk.WritableFile;
import dev.varve.util.Bytes;

/** Appends blocks in the {@link BlockFormat} to a file, gathering them into large writes. */
public final class BlockWriter {
  private static final int WRITE_BYTES = 64 << 10;

  private final WritableFile file;
  private final ByteWriter buffer = new ByteWriter(4096);

  private long written;

  public BlockWriter(WritableFile file) {
    this.file = file;
  }

  public long position() {
    return written + buffer.length();
  }

  /** Appends bytes that are no block: the stamp and the footer. */
  public void raw(byte[] bytes) {
    buffer.put(bytes);
  }

  public BlockHandle plain(ByteWriter payload) {
    int start = buffer.length();
    buffer.put(payload.array(), 0, payload.length());
    buffer.putByte(BlockFormat.PLAIN);
    return finishBlock(start);
  }

  public BlockHandle compressed(Compressor compressor, byte[] plain, int length) {
    int start = buffer.length();
    compressor.appendBlock(buffer, plain, length);
    return finishBlock(start);
  }

  /** Takes a block that lacks only its checksum. */
  public BlockHandle encoded(byte[] block) {
    buffer.put(block);
    return finishBlock(buffer.length() - block.length);
  }

  private BlockHandle finishBlock(int start) {
    long offset = written + start;
    buffer.putInt(
        BlockFormat.checksum(Bytes.crc32c(buffer.array(), start, buffer.length() - start), offset));
    BlockHandle handle = new BlockHandle(offset, buffer.length() - start);
    flushIfFull();
    return handle;
  }

  public BlockHandle chunked(
      Compressor compressor, ByteWriter head, byte[] value, int from, int length) {
    long offset = position();
    int crc =
        ChunkedBlock.write(
            buffer, this::flushIfFull, compressor, head.toArray(), value, from, length);
    buffer.putInt(BlockFormat.checksum(crc, offset));
    return new BlockHandle(offset, (int) (position() - offset));
  }

  private void flushIfFull() {
    if (buffer.length() >= WRITE_BYTES) {
      flush();
    }
  }

  public void flush() {
    if (buffer.length() > 0) {
      file.append(buffer.array(), 0, buffer.length());
      written += buffer.length();
      buffer.truncate(0);
    }
  }
}
