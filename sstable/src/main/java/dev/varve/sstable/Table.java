package dev.varve.sstable;

import dev.varve.base.Direction;
import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.MalformedException;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstones;
import dev.varve.disk.ReadableFile;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionDictionary;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.cache.RowCache;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.sstable.filter.FilterProbe;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An open table. Only its properties stay in memory: partitions of the filter and the index come
 * and go through the {@link PartitionCache}. A data block is read anew each time, unless the {@link
 * RowCache} has the answer. Safe for any number of threads.
 */
public final class Table implements AutoCloseable {
  final ReadableFile file;
  private final TableProperties properties;
  private final FilterLayout filter;
  private final PartitionCache.Slots<long[]> filterPartitions;
  final TableIndex index;
  final @Nullable TableRangeFilter rangeFilter;
  private final @Nullable TableRangeTombstones rangeTombstones;
  final RowCache.@Nullable TableRows rows;
  final CompressionDictionary dictionary;
  private final AtomicReference<long @Nullable []> blobSamples = new AtomicReference<>();

  /** Reads nothing. The table now owns the file. */
  public Table(ReadableFile file, TableProperties properties, PartitionCache cache) {
    this(file, properties, cache, null);
  }

  /** The same, with a cache for the entries that gets find. */
  public Table(
      ReadableFile file,
      TableProperties properties,
      PartitionCache cache,
      @Nullable RowCache rowCache) {
    this.file = file;
    this.dictionary = new CompressionDictionary(file, properties.dictionaryCopies(), cache);
    this.properties = properties;
    this.filter = properties.filter();
    this.filterPartitions =
        cache.new Slots<>(filter.partitions(), words -> 16L + 8L * words.length);
    this.index = new TableIndex(file, properties.dataIndex(), cache);
    this.rangeFilter =
        properties.rangeFilter().isPresent()
            ? new TableRangeFilter(file, properties.rangeFilter(), cache)
            : null;
    this.rangeTombstones =
        properties.rangeTombstoneIndex().isEmpty()
            ? null
            : new TableRangeTombstones(file, properties.rangeTombstoneIndex(), cache);
    long plainBytes =
        properties.plainBytes() > 0 ? properties.plainBytes() : 2 * properties.dataBytes();
    this.rows = rowCache == null ? null : rowCache.join(properties.keys(), plainBytes);
  }

  public TableProperties properties() {
    return properties;
  }

  public boolean hasFilter() {
    return filter.kind() != FilterKind.NONE;
  }

  /** False if no version of the key with this hash is here. With no filter, any may be. */
  public boolean mightContain(long hash, BlockReader reader) {
    if (!hasFilter()) {
      return true;
    }
    int number = KeyHash.part(hash, filter.partitions());
    long[] partition = filterPartitions.get(number);
    if (partition == null) {
      partition = filterPartitions.offer(number, readFilterPartition(number, reader));
    }
    return filter.mightContain(partition, hash);
  }

  /** False if no key lies in the span, which must not be empty. With no range filter, any may. */
  public boolean mightContain(KeySpan span) {
    return rangeFilter == null || rangeFilter.mightContain(span);
  }

  long @Nullable [] cachedFilterPartition(long hash) {
    return hasFilter() ? filterPartitions.get(KeyHash.part(hash, filter.partitions())) : null;
  }

  /**
   * Offers the versions of the key that the reader may see, and returns false if it has no version
   * at all. It tries the row cache, and then the index and one block. Only versions that run on
   * into the next block make it read more. The table must have entries.
   */
  public boolean get(GetContext get, BlockReader reader) {
    if (rows != null && rows.find(get)) {
      reader.countRowCacheHit();
      return true;
    }
    IndexPartition top = index.top(true);
    boolean hasKey = false;
    for (int number = top.ceiling(get.key(), get.keyLength()); number < top.count(); number++) {
      IndexPartition partition = index.partition(top, number, true);
      for (int block = partition.ceiling(get.key(), get.keyLength());
          block < partition.count();
          block++) {
        // Only a key's newest version is cached, and that is in the first of its blocks.
        boolean cacheable = !hasKey && get.fillsCache();
        DataBlock.Search search =
            searchBlock(partition.offset(block), partition.length(block), get, reader, cacheable);
        hasKey |= search != DataBlock.Search.ABSENT;
        if (search != DataBlock.Search.CONTINUES) {
          return hasKey;
        }
      }
    }
    return hasKey;
  }

  /** Reads, checks and decompresses one data block, and searches it for the key. */
  private DataBlock.Search searchBlock(
      long offset, int length, GetContext get, BlockReader reader, boolean cacheable) {
    try {
      return DataBlock.search(
          reader.readDataBlock(file, dictionary, offset, length, 0),
          get,
          properties.globalSequence(),
          cacheable ? rows : null);
    } catch (MalformedException e) {
      throw e.at(file.path(), offset);
    }
  }

  /** Walks every version. The cursor has {@code reader} to itself while it is in use. */
  public InternalCursor cursor(Direction direction, ReadPattern pattern, BlockReader reader) {
    return properties.entries() == 0
        ? MergingCursor.of(List.of(), direction)
        : new TableCursor(
            new IndexCursor(file, index, dictionary, direction, pattern, reader),
            direction,
            properties.globalSequence());
  }

  /** A reader of the range tombstones, for one thread at a time. */
  public RangeTombstones rangeTombstones() {
    return rangeTombstones == null ? RangeTombstones.NONE : rangeTombstones.newReader();
  }

  /** About how much of the data lies in the span, to the nearest block. It reads only the index. */
  public long bytesIn(KeySpan span) {
    return Math.max(0, index.offsetOf(span.end()) - index.offsetOf(span.start()));
  }

  /** Where the data block lies in which {@link #get} would look first. */
  public long blockOffsetOf(byte[] storedKey) {
    return index.offsetOf(storedKey);
  }

  /** For one thread at a time. The table must have entries. */
  public TableSampler sampler() {
    return new TableSampler(file, index, dictionary, properties, blobSamples);
  }

  /**
   * What {@link #mightContain(long, BlockReader)} looks at for this hash. The table must have a
   * filter.
   */
  public FilterProbe probeFilter(long hash) {
    int number = KeyHash.part(hash, filter.partitions());
    return filter.probe(number, readFilterPartition(number, new BlockReader()), hash);
  }

  long[] readFilterPartition(int number, BlockReader reader) {
    return reader.decode(file, filter.handle(number), filter::decodePartition);
  }

  /** No read may be running. */
  @Override
  public void close() {
    try (file) {
      filterPartitions.drop();
      index.drop();
      dictionary.drop();
      if (rows != null) {
        rows.leave();
      }
      if (rangeFilter != null) {
        rangeFilter.drop();
      }
      if (rangeTombstones != null) {
        rangeTombstones.drop();
      }
    }
  }
}
