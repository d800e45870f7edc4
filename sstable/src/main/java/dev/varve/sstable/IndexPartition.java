package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.util.Bytes;

/**
 * A few KiB of index: sorted boundary keys, each with the block that holds the keys up to it. The
 * partitions of a table point to data blocks, and its top partition points to the partitions.
 *
 * <p>It is searched in the form in which it is stored, so loading one is a copy and a check:
 *
 * <pre>
 * count (4) | prefix length (4) | base offset (8) | prefix that all boundaries share
 * count x [ {@linkplain Keys#word word} after the prefix (8) | end of the block, from base (4) ]
 * count x end of tail (4) | tails: what is left of each boundary after its word
 * </pre>
 *
 * <p>Each block starts where the one before it ends. Most boundaries fit in their word. If all do,
 * the last line is left out. Immutable.
 */
final class IndexPartition {
  private static final int HEADER_BYTES = 16;
  static final int SLOT_BYTES = 12;

  private static final int STRIDE = 16;

  private final byte[] bytes;
  private final int count;
  private final int prefixLength;
  private final long base;

  private final int slotsAt;

  /**
   * Copies a stored partition, and inserts a sample after the prefix: every {@link #STRIDE}th word.
   * A search scans the sample first, and then only one stride of the slots.
   */
  private IndexPartition(byte[] stored, int from, int to, int count, int prefixLength, long base) {
    this.count = count;
    this.prefixLength = prefixLength;
    this.base = base;
    int samplesAt = HEADER_BYTES + prefixLength;
    this.slotsAt = samplesAt + count / STRIDE * Long.BYTES;
    this.bytes = new byte[to - from + slotsAt - samplesAt];
    System.arraycopy(stored, from, bytes, 0, samplesAt);
    System.arraycopy(stored, from + samplesAt, bytes, slotsAt, to - from - samplesAt);
    for (int i = 0; i < count / STRIDE; i++) {
      Bytes.putLong(bytes, samplesAt + i * Long.BYTES, word(STRIDE * i + STRIDE - 1));
    }
  }

  static IndexPartition decode(ByteReader in) {
    int from = in.position();
    int count = in.getInt();
    int prefixLength = in.getInt();
    long base = in.getLong();
    in.skip(prefixLength);
    MalformedException.check(
        count > 0 && count <= in.remaining() / SLOT_BYTES, "an index has a wrong count");
    in.skip(count * SLOT_BYTES);
    if (in.hasMore()) {
      int tailsLength = 0;
      for (int i = 0; i < count; i++) {
        int end = in.getInt();
        MalformedException.check(end >= tailsLength, "an index has overlapping keys");
        tailsLength = end;
      }
      in.skip(tailsLength);
      in.expectEnd();
    }
    return new IndexPartition(in.array(), from, in.position(), count, prefixLength, base);
  }

  int count() {
    return count;
  }

  long offset(int index) {
    return index == 0 ? base : base + Bytes.getInt(bytes, slot(index - 1) + Long.BYTES);
  }

  int length(int index) {
    return (int) (offset(index + 1) - offset(index));
  }

  BlockHandle handle(int index) {
    return new BlockHandle(offset(index), length(index));
  }

  /** Rebuilds the whole boundary key. */
  byte[] boundary(int index) {
    long word = word(index) ^ Long.MIN_VALUE;
    ByteWriter key = new ByteWriter(prefixLength + Long.BYTES);
    key.put(bytes, HEADER_BYTES, prefixLength);
    for (int i = 0; i < Math.min(Keys.WORD_BYTES, word & 0xFF); i++) {
      key.putByte((int) (word >>> (56 - 8 * i)));
    }
    key.put(bytes, tailFrom(index), tailFrom(index + 1) - tailFrom(index));
    return key.toArray();
  }

  /** The first index whose boundary is at least the key, or {@link #count()} if there is none. */
  int ceiling(byte[] key, int length) {
    int byPrefix =
        Keys.compare(key, 0, Math.min(length, prefixLength), bytes, HEADER_BYTES, prefixLength);
    if (byPrefix != 0) {
      return byPrefix < 0 ? 0 : count;
    }
    long word = Keys.word(key, prefixLength, length - prefixLength);
    // Two linear scans, of the samples and then of one stride. Their cache misses overlap, where a
    // binary search would wait for each.
    int index = strideOf(word);
    for (int i = index, end = Math.min(count, index + STRIDE - 1); i < end; i++) {
      index += word(i) < word ? 1 : 0;
    }
    return Keys.isPartial(word) && index < count && word(index) == word
        ? breakTie(index, word, key, length)
        : index;
  }

  /** The first index of the stride in which the search for a word ends. */
  private int strideOf(long word) {
    int index = 0;
    for (int at = HEADER_BYTES + prefixLength; at < slotsAt; at += Long.BYTES) {
      index += Bytes.getLong(bytes, at) < word ? STRIDE : 0;
    }
    return index;
  }

  /** Prefetches the bytes from this place on: a stride, or the samples if it is 0. */
  int touch(int at) {
    int last = bytes.length - 1;
    return bytes[Math.min(at, last)]
        + bytes[Math.min(at + 64, last)]
        + bytes[Math.min(at + 128, last)];
  }

  /** Where the stride lies in which the search for this key ends. */
  int strideAt(byte[] key) {
    int skip = Math.min(prefixLength, key.length);
    return slot(strideOf(Keys.word(key, skip, key.length - skip)));
  }

  private int breakTie(int index, long word, byte[] key, int length) {
    int rest = prefixLength + Keys.WORD_BYTES;
    for (int end = count; index < end; ) {
      int middle = (index + end) >>> 1;
      int from = tailFrom(middle);
      if (word(middle) == word
          && Keys.compare(bytes, from, tailFrom(middle + 1) - from, key, rest, length - rest) < 0) {
        index = middle + 1;
      } else {
        end = middle;
      }
    }
    return index;
  }

  private long word(int index) {
    return Bytes.getLong(bytes, slot(index));
  }

  private int slot(int index) {
    return slotsAt + index * SLOT_BYTES;
  }

  private int tailFrom(int index) {
    int ends = slot(count);
    if (ends == bytes.length) {
      return ends;
    }
    int tails = ends + count * Integer.BYTES;
    return index == 0 ? tails : tails + Bytes.getInt(bytes, ends + (index - 1) * Integer.BYTES);
  }

  int heapBytes() {
    return bytes.length + 56;
  }
}
