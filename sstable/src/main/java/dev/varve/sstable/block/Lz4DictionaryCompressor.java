package dev.varve.sstable.block;

import dev.varve.util.Bytes;
import java.util.Arrays;

/**
 * Compresses each block in the {@link Lz4} format as if the dictionary came just before it, so that
 * a match may reach back into that.
 *
 * <p>Each place is looked up twice, in the block so far and in the dictionary, and the longer match
 * wins. That is slower than {@link Lz4}, and is used only where it saves much.
 */
final class Lz4DictionaryCompressor implements Compressor {
  private static final int DICTIONARY_HASH_BITS = 15;
  private static final int BLOCK_HASH_BITS = 10;

  /** The dictionary, and then the block. Every index fits in a char, and so does every offset. */
  private final byte[] window = new byte[Character.MAX_VALUE];

  private final int blockStart;

  // For each hash, the last index at which it was seen. A wrong entry only fails to match.
  private final char[] inDictionary = new char[1 << DICTIONARY_HASH_BITS];
  private final char[] inBlock = new char[1 << BLOCK_HASH_BITS];

  Lz4DictionaryCompressor(byte[] dictionary) {
    blockStart = dictionary.length;
    System.arraycopy(dictionary, 0, window, 0, blockStart);
    for (int i = 0; i + Long.BYTES <= blockStart; i++) {
      inDictionary[dictionarySlot(i)] = (char) i;
    }
  }

  /** Hashing six bytes and not four finds longer matches, where there are many to choose from. */
  private int dictionarySlot(int index) {
    return (int)
        (((Bytes.getLong(window, index) << 16) * 0x9E3779B97F4A7C15L)
            >>> (Long.SIZE - DICTIONARY_HASH_BITS));
  }

  private int blockSlot(int index) {
    return (Bytes.getInt(window, index) * 0x9E37_79B9) >>> (Integer.SIZE - BLOCK_HASH_BITS);
  }

  @Override
  public int encoding() {
    return BlockFormat.WITH_DICTIONARY;
  }

  /** The block may have up to {@link CompressionDictionary#MAX_BLOCK_BYTES}. */
  @Override
  public int compress(byte[] source, int from, int length, byte[] target, int at) {
    System.arraycopy(source, from, window, blockStart, length);
    Arrays.fill(inBlock, (char) 0);
    int end = blockStart + length;
    int literalsFrom = blockStart;
    int out = at;
    for (int in = blockStart; in <= end - Lz4.LAST_MATCH_MARGIN; ) {
      int slot = blockSlot(in);
      int offset = in - inBlock[slot];
      inBlock[slot] = (char) in;
      int matchEnd = matchEnd(in, offset, end);
      int farOffset = in - inDictionary[dictionarySlot(in)];
      int farEnd = matchEnd(in, farOffset, end);
      if (farEnd > matchEnd) {
        matchEnd = farEnd;
        offset = farOffset;
      }
      if (matchEnd == in) {
        in++;
        continue;
      }
      while (in > Math.max(literalsFrom, offset) && window[in - 1] == window[in - 1 - offset]) {
        in--;
      }
      out = Lz4.putSequence(window, literalsFrom, in, matchEnd, offset, end, target, out);
      in = matchEnd;
      literalsFrom = matchEnd;
    }
    return Lz4.putLiterals(window, literalsFrom, end, end, 0, target, out) - at;
  }

  /** Where the match at this offset ends. That is {@code in} if there is none. */
  private int matchEnd(int in, int offset, int end) {
    return Bytes.getInt(window, in) == Bytes.getInt(window, in - offset)
        ? Lz4.matchEnd(window, in + Lz4.MIN_MATCH, offset, end)
        : in;
  }
}
