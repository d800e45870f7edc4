package dev.varve.sstable;

import dev.varve.base.Limits;

/**
 * The wrapping of every block of a table: {@code payload | encoding (1) | checksum (4)}.
 *
 * <p>An {@link #LZ4} payload is its plain length as a varint, and then the compressed bytes. A
 * {@link #CHUNKED} payload is its plain length (4), and then chunks that are each {@code plain
 * length (4) | stored length (4) | bytes}, compressed unless the two lengths are equal. Chunks let
 * a large value be written and read with no second array of its size.
 */
final class BlockFormat {
  static final int TRAILER_BYTES = 5;
  static final int PLAIN = 0;
  static final int LZ4 = 1;
  static final int CHUNKED = 2;

  /** A longer value has a chunked block to itself, and a cursor loads it only when asked. */
  static final int LARGE_VALUE_BYTES = 64 << 10;

  static final int CHUNK_BYTES = 32 << 10;
  static final int CHUNK_HEADER_BYTES = 8;

  /** LZ4 cannot shrink anything further than this, which bounds what a stored length may claim. */
  static final int MAX_LZ4_RATIO = 255;

  /** A block is closed once it is full, so at most one entry lies past that size. */
  static final int MAX_PLAIN_BYTES =
      Limits.STORED_VALUE_BYTES + Limits.STORED_KEY_BYTES + (64 << 10);

  private BlockFormat() {}

  /** Mixing in the offset exposes a block that is intact but in the wrong place. */
  static int checksum(int crc, long offset) {
    return crc ^ (int) offset ^ 0x5641_5256;
  }
}
