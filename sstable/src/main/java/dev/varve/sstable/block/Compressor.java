package dev.varve.sstable.block;

import dev.varve.base.ByteWriter;

/** One way to compress blocks. For one thread at a time. */
public interface Compressor {
  /** Saves nothing, so its output is never kept. */
  Compressor NONE =
      new Compressor() {
        @Override
        public int encoding() {
          return BlockFormat.PLAIN;
        }

        @Override
        public int compress(byte[] source, int from, int length, byte[] target, int at) {
          return length;
        }
      };

  /** The room that {@link #compress} needs, with LZ4 or with Zstd. */
  static int maxCompressedLength(int length) {
    return length + length / 255 + 80;
  }

  /** What the {@link BlockFormat} calls its output. */
  int encoding();

  /**
   * Returns the compressed length. May write anywhere in the {@link #maxCompressedLength} bytes of
   * the target from {@code at}.
   */
  int compress(byte[] source, int from, int length, byte[] target, int at);

  /** Appends nothing, and returns false, unless compression saves a sixteenth. */
  default boolean append(ByteWriter out, byte[] source, int from, int length) {
    int at = out.extend(maxCompressedLength(length));
    int compressedLength = compress(source, from, length, out.array(), at);
    boolean worthwhile = compressedLength < length - length / 16;
    out.truncate(worthwhile ? at + compressedLength : at);
    return worthwhile;
  }

  /** Appends a block's payload and encoding: all of it but the checksum. */
  default void appendBlock(ByteWriter out, byte[] plain, int length) {
    int start = out.length();
    out.putVarint(length);
    if (append(out, plain, 0, length)) {
      out.putByte(encoding());
    } else {
      out.truncate(start);
      out.put(plain, 0, length);
      out.putByte(BlockFormat.PLAIN);
    }
  }
}
