package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Keys;
import dev.varve.sstable.block.BlockHandle;
import java.util.ArrayList;
import java.util.List;

/** Collects boundaries in order, and encodes them as an {@link IndexPartition}. */
final class IndexPartitionBuilder {
  private static final int TARGET_BYTES = 4096;
  private static final int MAX_SPAN_BYTES = 1 << 30;

  private final List<byte[]> boundaries = new ArrayList<>();
  private final List<Long> ends = new ArrayList<>();
  private long base;
  private long boundaryBytes;

  /** Adds the block that follows the last one. */
  void add(byte[] boundary, BlockHandle block) {
    if (isEmpty()) {
      base = block.offset();
    }
    boundaries.add(boundary);
    ends.add(block.end() - base);
    boundaryBytes += boundary.length;
  }

  boolean isEmpty() {
    return boundaries.isEmpty();
  }

  byte[] lastBoundary() {
    return boundaries.get(boundaries.size() - 1);
  }

  /**
   * A partition with only a few boundaries is never full. Otherwise long keys would each get a
   * partition, and the top partition would be as large as all the others together.
   */
  boolean isFull() {
    int count = boundaries.size();
    long tails = boundaryBytes - (long) count * (prefixLength() + Keys.WORD_BYTES);
    return (count >= 16
            && (long) count * IndexPartition.SLOT_BYTES + Math.max(0, tails) >= TARGET_BYTES)
        || ends.get(count - 1) >= MAX_SPAN_BYTES;
  }

  private int prefixLength() {
    return Keys.sharedPrefix(boundaries.get(0), lastBoundary());
  }

  /** Encodes the partition, and starts the next. */
  ByteWriter finish() {
    int prefixLength = prefixLength();

    ByteWriter out = new ByteWriter(TARGET_BYTES + 256);
    out.putInt(boundaries.size());
    out.putInt(prefixLength);
    out.putLong(base);
    out.put(boundaries.get(0), 0, prefixLength);
    ByteWriter tailEnds = new ByteWriter(boundaries.size() * Integer.BYTES);
    ByteWriter tails = new ByteWriter(0);
    for (int i = 0; i < boundaries.size(); i++) {
      byte[] boundary = boundaries.get(i);
      out.putLong(Keys.word(boundary, prefixLength, boundary.length - prefixLength));
      out.putInt(Math.toIntExact(ends.get(i)));
      int tailFrom = Math.min(boundary.length, prefixLength + Keys.WORD_BYTES);
      tails.put(boundary, tailFrom, boundary.length - tailFrom);
      tailEnds.putInt(tails.length());
    }
    if (tails.length() > 0) {
      out.put(tailEnds.array(), 0, tailEnds.length());
      out.put(tails.array(), 0, tails.length());
    }
    boundaries.clear();
    ends.clear();
    boundaryBytes = 0;
    return out;
  }
}
