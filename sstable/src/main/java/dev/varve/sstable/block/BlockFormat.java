package dev.varve.sstable.block;

import dev.varve.base.Limits;

/**
 * The wrapping of every block of a table: {@code payload | encoding (1) | checksum (4)}.
 *
 * <p>A compressed payload is its plain length as a varint, and then the compressed bytes. {@link
 * ChunkedBlock} describes the {@link #CHUNKED} one.
 */
public final class BlockFormat {
  public static final int TRAILER_BYTES = 5;
  public static final int PLAIN = 0;
  static final int LZ4 = 1;
  static final int CHUNKED = 2;
  static final int ZSTD = 3;

  /** Compressed with the table's {@link CompressionDictionary}. It is the highest encoding. */
  public static final int WITH_DICTIONARY = 4;

  /** A longer value has a chunked block to itself, and a cursor loads it only when asked. */
  public static final int LARGE_VALUE_BYTES = 64 << 10;

  /** LZ4 cannot shrink anything further than this, which bounds what a stored length may claim. */
  public static final int MAX_LZ4_RATIO = 255;

  /** Zstd has no such limit, but is given no block with a large value. */
  static final int MAX_ZSTD_PLAIN_BYTES = 256 << 10;

  /** A block is closed once it is full, so at most one entry lies past that size. */
  public static final int MAX_PLAIN_BYTES =
      Limits.STORED_VALUE_BYTES + Limits.STORED_KEY_BYTES + (64 << 10);

  private BlockFormat() {}

  /** Mixing in the offset exposes a block that is intact but in the wrong place. */
  public static int checksum(int crc, long offset) {
    return crc ^ (int) offset ^ 0x5641_5256;
  }
}
