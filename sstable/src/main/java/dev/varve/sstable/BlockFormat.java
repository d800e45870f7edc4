package dev.varve.sstable;

import dev.varve.base.Bytes;
import dev.varve.base.Limits;

/**
 * The wrapping of every part of a table: {@code payload | encoding (1) | checksum (4)}. An LZ4
 * payload starts with its plain length as a varint.
 */
final class BlockFormat {
  static final int TRAILER_BYTES = 5;
  static final int PLAIN = 0;
  static final int LZ4 = 1;

  /** A block is closed once it is full, so at most one entry lies past that size. */
  static final int MAX_PLAIN_BYTES =
      Limits.STORED_VALUE_BYTES + Limits.STORED_KEY_BYTES + (64 << 10);

  private BlockFormat() {}

  /** Mixing in the offset exposes a frame that is intact but in the wrong place. */
  static int checksum(byte[] bytes, int from, int length, long offset) {
    return placed(Bytes.crc32c(bytes, from, length), offset);
  }

  static int placed(int crc, long offset) {
    return crc ^ (int) offset ^ 0x5641_5256;
  }
}
