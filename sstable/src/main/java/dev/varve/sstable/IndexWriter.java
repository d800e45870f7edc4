package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Keys;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds a table's two-level index as its blocks are written, and writes it after them. */
final class IndexWriter {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Partition(byte[] lastBoundary, ByteWriter encoded) {}

  private final IndexPartitionBuilder builder = new IndexPartitionBuilder();
  private final List<Partition> partitions = new ArrayList<>();

  private long start;

  void add(byte[] boundary, BlockHandle block) {
    if (builder.isEmpty() && partitions.isEmpty()) {
      start = block.offset();
    }
    builder.add(boundary, block);
    if (builder.isFull()) {
      finishPartition();
    }
  }

  private void finishPartition() {
    partitions.add(new Partition(builder.lastBoundary(), builder.finish()));
  }

  /** Writes the partitions and then the top block, right after the last block that they list. */
  IndexLayout finish(BlockWriter out) {
    if (!builder.isEmpty()) {
      finishPartition();
    }
    if (partitions.isEmpty()) {
      return IndexLayout.empty(out.position());
    }
    long blockBytes = out.position() - start;
    for (Partition partition : partitions) {
      builder.add(partition.lastBoundary(), out.plain(partition.encoded()));
    }
    return new IndexLayout(start, blockBytes, partitions.size(), out.plain(builder.finish()));
  }

  /**
   * A short key that is at least {@code last} and, unless the two are equal, below {@code next}.
   */
  static byte[] boundaryBetween(byte[] last, byte[] next, int nextLength) {
    int shared = Keys.sharedPrefix(last, 0, next, 0, Math.min(last.length, nextLength));
    for (int i = shared; i < last.length - 1; i++) {
      boolean wouldEqualNext =
          i == shared && nextLength == i + 1 && (byte) (last[i] + 1) == next[i];
      if (last[i] != (byte) 0xFF && !wouldEqualNext) {
        byte[] boundary = Arrays.copyOf(last, i + 1);
        boundary[i]++;
        return boundary;
      }
    }
    return last;
  }
}
