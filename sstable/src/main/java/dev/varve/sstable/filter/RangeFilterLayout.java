package dev.varve.sstable.filter;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.sstable.block.BlockHandle;

/**
 * Where a table's range filter lies: its partitions, each in a block, and then one block of index
 * that lists each under its last key.
 *
 * @param partitions 0 if the table has no range filter
 * @param predictedRate about what share of short empty scans gets through. If the filter was left
 *     out as useless, the share that would have; if none was asked for, 0
 */
public record RangeFilterLayout(
    long start, int partitions, BlockHandle index, double predictedRate) {
  public static RangeFilterLayout none(long offset, double predictedRate) {
    return new RangeFilterLayout(offset, 0, new BlockHandle(offset, 0), predictedRate);
  }

  public boolean isPresent() {
    return partitions > 0;
  }

  /** Whether the policy asked for one, and the table's keys made it useless. */
  public boolean wasLeftOut() {
    return !isPresent() && predictedRate > 0;
  }

  public long end() {
    return index.end();
  }

  /** Its size in the file, the index included. */
  public long bytes() {
    return end() - start;
  }

  /** This also bounds the count of partitions by the file's size. */
  public boolean isConsistent() {
    return predictedRate >= 0
        && predictedRate <= 1
        && start <= index.offset()
        && partitions <= index.length() / Long.BYTES
        && isPresent() == (bytes() > 0);
  }

  /** Encodes where it lies. The rate is a field of its own. */
  public void encode(ByteWriter out) {
    out.putVarint(start);
    out.putVarint(partitions);
    index.encode(out);
  }

  public static RangeFilterLayout decode(ByteReader in, double predictedRate) {
    return new RangeFilterLayout(
        in.getVarint(), in.getVarint(Integer.MAX_VALUE), BlockHandle.decode(in), predictedRate);
  }
}
