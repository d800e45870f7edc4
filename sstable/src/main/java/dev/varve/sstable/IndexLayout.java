package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.sstable.block.BlockHandle;

/**
 * Where a two-level index lies in a table, with the blocks that it lists. First come the blocks,
 * then the partitions that point to them, and last the top block that points to the partitions.
 *
 * @param start where the first listed block starts
 * @param blockBytes the size of the listed blocks
 * @param partitions 0 if there are no blocks, and then there is no top block either
 */
public record IndexLayout(long start, long blockBytes, int partitions, BlockHandle top) {
  static IndexLayout empty(long offset) {
    return new IndexLayout(offset, 0, 0, new BlockHandle(offset, 0));
  }

  public long blocksEnd() {
    return start + blockBytes;
  }

  /** The size of the partitions and the top block. */
  public long indexBytes() {
    return top.end() - blocksEnd();
  }

  boolean isEmpty() {
    return partitions == 0;
  }

  /**
   * Whether the sizes fit together, which also bounds the count of partitions by the file's size.
   */
  boolean isConsistent() {
    return isEmpty()
        ? blockBytes == 0 && top.offset() == start && top.length() == 0
        : blockBytes > 0
            && blocksEnd() > start
            && blocksEnd() <= top.offset()
            && partitions <= indexBytes() / IndexPartition.SLOT_BYTES;
  }

  void encode(ByteWriter out) {
    out.putVarint(start);
    out.putVarint(blockBytes);
    out.putVarint(partitions);
    top.encode(out);
  }

  static IndexLayout decode(ByteReader in) {
    return new IndexLayout(
        in.getVarint(), in.getVarint(), in.getVarint(Integer.MAX_VALUE), BlockHandle.decode(in));
  }
}
