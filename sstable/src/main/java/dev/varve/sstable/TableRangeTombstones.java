package dev.varve.sstable;

import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.cache.PartitionCache;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The range tombstones of one table. They lie in blocks of their own, with an index that lists each
 * block under the end of its last tombstone. The blocks come and go through the {@link
 * PartitionCache}, so any number of tombstones fits in the memory budget.
 */
final class TableRangeTombstones {
  private final ReadableFile file;
  private final IndexLayout layout;
  private final TableIndex index;

  /**
   * Every block but the last has at least the target size, so dividing a block's offset by that
   * gives each a slot of its own.
   */
  private final PartitionCache.Slots<RangeTombstoneBlock> cached;

  TableRangeTombstones(ReadableFile file, IndexLayout layout, PartitionCache cache) {
    this.file = file;
    this.layout = layout;
    this.index = new TableIndex(file, layout, cache);
    this.cached = cache.new Slots<>(slotOf(layout.blocksEnd()) + 1, RangeTombstoneBlock::heapBytes);
  }

  private int slotOf(long offset) {
    return (int) ((offset - layout.start()) / RangeTombstoneBlock.TARGET_BYTES);
  }

  /** For one thread at a time. It holds on to its last block, which a full cache would not. */
  RangeTombstones newReader() {
    return new RangeTombstones() {
      private @Nullable RangeTombstoneBlock block;

      @Override
      public RangeTombstone covering(byte[] key, int length, long readSequence) {
        if (block == null || !block.answersFor(key, length)) {
          // A tombstone does not cover its own end, so the wanted block's boundary is past the key.
          byte[] afterKey = Keys.successor(Arrays.copyOf(key, length));
          IndexPartition top = index.top(true);
          int number = top.ceiling(afterKey, afterKey.length);
          if (number == top.count()) {
            return RangeTombstone.gap(top.boundary(number - 1), StoredKey.afterAll());
          }
          block = load(index.partition(top, number, true), afterKey);
          if (!block.answersFor(key, length)) {
            throw misleadingIndex();
          }
        }
        return block.covering(key, length, readSequence);
      }
    };
  }

  private RangeTombstoneBlock load(IndexPartition partition, byte[] afterKey) {
    BlockHandle handle =
        partition.handle(
            Math.min(partition.ceiling(afterKey, afterKey.length), partition.count() - 1));
    if (handle.offset() < layout.start() || handle.offset() >= layout.blocksEnd()) {
      throw misleadingIndex();
    }
    int slot = slotOf(handle.offset());
    RangeTombstoneBlock block = cached.get(slot);
    return block != null
        ? block
        : cached.offer(slot, new BlockReader().decode(file, handle, RangeTombstoneBlock::decode));
  }

  private CorruptionException misleadingIndex() {
    return new CorruptionException(
        file.path(), layout.blocksEnd(), "the index leads away from a range tombstone");
  }

  void drop() {
    index.drop();
    cached.drop();
  }
}
