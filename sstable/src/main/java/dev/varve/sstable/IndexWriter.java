package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds a table's two-level index as its blocks are written, and writes it after them. */
final class IndexWriter {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Part(byte[] lastBoundary, ByteWriter encoded) {}

  private final IndexPartitionBuilder builder = new IndexPartitionBuilder();
  private final List<Part> parts = new ArrayList<>();

  void add(byte[] boundary, BlockHandle block) {
    builder.add(boundary, block);
    if (builder.isFull()) {
      finishPart();
    }
  }

  private void finishPart() {
    parts.add(new Part(builder.lastBoundary(), builder.finish()));
  }

  /** Writes the parts and then the top part, and returns where that is. */
  BlockHandle finish(BlockWriter out) {
    if (!builder.isEmpty()) {
      finishPart();
    }
    for (Part part : parts) {
      builder.add(part.lastBoundary(), out.plain(part.encoded()));
    }
    return out.plain(builder.finish());
  }

  int partCount() {
    return parts.size();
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
