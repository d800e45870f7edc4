package dev.varve.sstable;

import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.cache.PartitionCache;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A table's two-level index: a top partition points to the other partitions, and those point to
 * blocks. Each partition comes from the cache, or else from the file.
 */
final class TableIndex {
  private final ReadableFile file;
  private final IndexLayout layout;

  /** One slot for each partition, and a last one for the top partition. */
  private final PartitionCache.Slots<IndexPartition> cached;

  TableIndex(ReadableFile file, IndexLayout layout, PartitionCache cache) {
    this.file = file;
    this.layout = layout;
    this.cached = cache.new Slots<>(layout.partitions() + 1, IndexPartition::heapBytes);
  }

  IndexPartition top(boolean fillCache) {
    IndexPartition top = cached.get(layout.partitions());
    return top != null ? top : load(layout.partitions(), layout.top(), fillCache);
  }

  IndexPartition partition(IndexPartition top, int number, boolean fillCache) {
    IndexPartition partition = cached.get(number);
    return partition != null ? partition : load(number, top.handle(number), fillCache);
  }

  /** The partition for a key, if that and the top one are both in the cache. */
  @Nullable IndexPartition cachedPartitionOf(byte[] key) {
    IndexPartition top = cached.get(layout.partitions());
    return top == null ? null : cached.get(Math.min(top.ceiling(key, key.length), top.count() - 1));
  }

  private IndexPartition load(int number, BlockHandle handle, boolean fillCache) {
    IndexPartition partition = new BlockReader().decode(file, handle, IndexPartition::decode);
    if (number == layout.partitions() && partition.count() != number) {
      throw new CorruptionException(file.path(), handle.offset(), "the index has a wrong count");
    }
    return fillCache ? cached.offer(number, partition) : partition;
  }

  /**
   * The offset of the first block that may hold the key or a later one. If the key is past all
   * blocks, the offset at which they end.
   */
  long offsetOf(byte[] key) {
    if (layout.isEmpty()) {
      return layout.blocksEnd();
    }
    IndexPartition top = top(true);
    int number = top.ceiling(key, key.length);
    if (number == top.count()) {
      return layout.blocksEnd();
    }
    IndexPartition partition = partition(top, number, true);
    return partition.offset(partition.ceiling(key, key.length));
  }

  /** The block that the offset lies in, or else the nearest. The cache is left alone. */
  BlockHandle blockAt(long offset) {
    IndexPartition top = top(false);
    int number = lastAtOrBefore(offset, top.count(), i -> partition(top, i, false).offset(0));
    IndexPartition partition = partition(top, number, false);
    return partition.handle(lastAtOrBefore(offset, partition.count(), partition::offset));
  }

  /** The last index whose offset is not past the given one, or else 0. */
  private static int lastAtOrBefore(long offset, int count, IntToLongFunction offsets) {
    int low = 0;
    for (int high = count - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (offsets.applyAsLong(middle) <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  void drop() {
    cached.drop();
  }
}
