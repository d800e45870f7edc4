package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.filter.kernel.RangePartition;
import dev.varve.sstable.block.BlockWriter;
import dev.varve.sstable.filter.RangeFilterLayout;
import java.util.ArrayList;
import java.util.List;

/** Builds a table's range filter as its keys go by, and writes it unless it would be useless. */
final class RangeFilterWriter {
  /** A filter that lets more scans through than this is not worth its memory. */
  private static final double MAX_RATE = 0.5;

  private final RangePartition.Builder keys;
  private final List<long[]> partitions = new ArrayList<>();
  private final List<byte[]> lastKeys = new ArrayList<>();
  private long builtBytes;

  RangeFilterWriter(double bitsPerKey) {
    keys = new RangePartition.Builder(bitsPerKey);
  }

  /** Takes a new key, which has {@code shared} bytes in common with the one before it. */
  void add(byte[] storedKey, int length, int shared) {
    keys.add(storedKey, length, shared);
    if (keys.isFull()) {
      finishPartition();
    }
  }

  private void finishPartition() {
    lastKeys.add(keys.lastKey());
    long[] words = keys.build();
    partitions.add(words);
    builtBytes += (long) Long.BYTES * words.length;
  }

  /** The heap that its finished partitions take. The open one's keys add at most 512 KiB. */
  long builtBytes() {
    return builtBytes;
  }

  RangeFilterLayout finish(BlockWriter out) {
    if (keys.count() > 0) {
      finishPartition();
    }
    long start = out.position();
    if (partitions.isEmpty() || keys.rate() > MAX_RATE) {
      return RangeFilterLayout.none(start, keys.rate());
    }
    IndexPartitionBuilder index = new IndexPartitionBuilder();
    ByteWriter encoded = new ByteWriter(0);
    for (int i = 0; i < partitions.size(); i++) {
      encoded.truncate(0);
      encoded.putLongs(partitions.get(i));
      index.add(lastKeys.get(i), out.plain(encoded));
    }
    return new RangeFilterLayout(start, partitions.size(), out.plain(index.finish()), keys.rate());
  }
}
