package dev.varve.sstable;

import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;

/** Finds the parts of one table's index, in the cache or else in the file. */
final class TableIndex {
  private final ReadableFile file;
  private final TableProperties properties;

  /** The top part comes last. */
  private final PartCache.Shelf<IndexPart> parts;

  TableIndex(ReadableFile file, TableProperties properties, PartCache cache) {
    this.file = file;
    this.properties = properties;
    this.parts = cache.new Shelf<>(properties.indexParts() + 1, IndexPart::heapBytes);
  }

  IndexPart top(boolean keep) {
    IndexPart top = parts.get(properties.indexParts());
    return top != null ? top : load(properties.indexParts(), properties.topIndex(), keep);
  }

  IndexPart part(IndexPart top, int number, boolean keep) {
    IndexPart part = parts.get(number);
    return part != null ? part : load(number, top.extent(number), keep);
  }

  private IndexPart load(int number, Extent extent, boolean keep) {
    IndexPart part = new FrameReader().decode(file, extent, IndexPart::decode);
    if (number == properties.indexParts() && part.count() != number) {
      throw new CorruptionException(file.path(), extent.offset(), "the index has a wrong count");
    }
    return keep ? parts.offer(number, part) : part;
  }

  void drop() {
    parts.drop();
  }
}
