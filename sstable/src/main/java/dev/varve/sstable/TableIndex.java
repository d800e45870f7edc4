package dev.varve.sstable;

import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.cache.PartitionCache;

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
    int low = 0;
    for (int high = top.count() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (partition(top, middle, false).offset(0) <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    IndexPartition partition = partition(top, low, false);
    int block = 0;
    while (block < partition.count() - 1 && partition.offset(block + 1) <= offset) {
      block++;
    }
    return partition.handle(block);
  }

  void drop() {
    cached.drop();
  }
}
