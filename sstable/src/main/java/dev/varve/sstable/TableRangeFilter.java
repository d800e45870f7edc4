package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.KeySpan;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.filter.kernel.RangePartition;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.filter.RangeFilterLayout;

/**
 * The range filter of one table. It knows every key that has an entry, tombstones too, and nothing
 * of range tombstones. Its partitions and its index come and go through the {@link PartitionCache}.
 */
final class TableRangeFilter {
  private final ReadableFile file;
  private final RangeFilterLayout layout;
  private final PartitionCache.Slots<IndexPartition> cachedIndex;
  private final PartitionCache.Slots<long[]> cached;

  TableRangeFilter(ReadableFile file, RangeFilterLayout layout, PartitionCache cache) {
    this.file = file;
    this.layout = layout;
    this.cachedIndex = cache.new Slots<>(1, IndexPartition::heapBytes);
    this.cached = cache.new Slots<>(layout.partitions(), words -> 16L + 8L * words.length);
  }

  /** False if no key of the table lies in the span, which must not be empty. */
  boolean mightContain(KeySpan span) {
    byte[] start = RangePartition.clipStart(span.start());
    byte[] end = RangePartition.clipEnd(span.end());
    IndexPartition index = index();
    int number = index.ceiling(start, start.length);
    // A partition is listed under its last key, so a span that reaches the next one has that key.
    return number < index.count()
        && (index.ceiling(end, end.length) > number
            || RangePartition.mightContain(partition(index, number), start, end));
  }

  private IndexPartition index() {
    IndexPartition index = cachedIndex.get(0);
    return index != null
        ? index
        : cachedIndex.offer(0, new BlockReader().decode(file, layout.index(), this::decodeIndex));
  }

  private IndexPartition decodeIndex(ByteReader in) {
    IndexPartition index = IndexPartition.decode(in);
    MalformedException.check(index.count() == layout.partitions(), "the index has a wrong count");
    return index;
  }

  private long[] partition(IndexPartition index, int number) {
    long[] words = cached.get(number);
    return words != null
        ? words
        : cached.offer(
            number, new BlockReader().decode(file, index.handle(number), TableRangeFilter::decode));
  }

  static long[] decode(ByteReader in) {
    long[] words = in.getLongs(in.remaining() / Long.BYTES);
    MalformedException.check(
        !in.hasMore() && RangePartition.isWellFormed(words), "a range filter contradicts itself");
    return words;
  }

  /** Reads every partition, for a check of the table. */
  void readAll() {
    IndexPartition index = index();
    for (int number = 0; number < index.count(); number++) {
      partition(index, number);
    }
  }

  void drop() {
    cachedIndex.drop();
    cached.drop();
  }
}
