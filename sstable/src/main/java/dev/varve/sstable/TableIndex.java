package dev.varve.sstable;

import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;

/** Finds the parts of one table's index, in the cache or else in the file. */
final class TableIndex {
  private final ReadableFile file;
  private final TableProperties properties;

  /** The top part comes last. */
  private final PartitionCache.Slots<IndexPartition> parts;

  TableIndex(ReadableFile file, TableProperties properties, PartitionCache cache) {
    this.file = file;
    this.properties = properties;
    this.parts = cache.new Slots<>(properties.indexParts() + 1, IndexPartition::heapBytes);
  }

  IndexPartition top(boolean keep) {
    IndexPartition top = parts.get(properties.indexParts());
    return top != null ? top : load(properties.indexParts(), properties.topIndex(), keep);
  }

  IndexPartition part(IndexPartition top, int number, boolean keep) {
    IndexPartition part = parts.get(number);
    return part != null ? part : load(number, top.extent(number), keep);
  }

  private IndexPartition load(int number, BlockHandle extent, boolean keep) {
    IndexPartition part = new BlockReader().decode(file, extent, IndexPartition::decode);
    if (number == properties.indexParts() && part.count() != number) {
      throw new CorruptionException(file.path(), extent.offset(), "the index has a wrong count");
    }
    return keep ? parts.offer(number, part) : part;
  }

  void drop() {
    parts.drop();
  }
}
