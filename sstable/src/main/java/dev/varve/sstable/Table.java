package dev.varve.sstable;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.GetContext;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.filter.kernel.KeyHash;

/**
 * An open table. Only its properties stay in memory: filter and index parts come and go through the
 * {@link PartitionCache}, and a data block is read anew each time. Safe for any number of threads.
 */
public final class Table implements AutoCloseable {
  private final ReadableFile file;
  private final TableProperties properties;
  private final FilterLayout filter;
  private final PartitionCache.Slots<long[]> filterParts;
  private final TableIndex index;

  /** Reads nothing. The table now owns the file. */
  Table(ReadableFile file, TableProperties properties, PartitionCache cache) {
    this.file = file;
    this.properties = properties;
    this.filter = properties.filter();
    this.filterParts = cache.new Slots<>(filter.parts(), part -> 16L + 8L * part.length);
    this.index = new TableIndex(file, properties, cache);
  }

  /** Reads the footer and the properties. Closes the file if that fails. */
  public static Table open(ReadableFile file, PartitionCache cache) {
    try {
      return new Table(file, TableProperties.read(file), cache);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  public TableProperties properties() {
    return properties;
  }

  public long bytes() {
    return file.size();
  }

  public boolean hasFilter() {
    return filter.kind() != FilterKind.NONE;
  }

  /** False if no version of the key with this hash is here. The table must have a filter. */
  public boolean mightContain(long hash, BlockReader reader) {
    int number = KeyHash.part(hash, filter.parts());
    long[] part = filterParts.get(number);
    if (part == null) {
      part = filterParts.offer(number, readFilterPart(number, reader));
    }
    return filter.mightContain(part, hash);
  }

  /** What {@link #mightContain} looks at for this hash. The table must have a Bloom filter. */
  public FilterProbe probeFilter(long hash) {
    int number = KeyHash.part(hash, filter.parts());
    return filter.probe(number, readFilterPart(number, new BlockReader()), hash);
  }

  long[] readFilterPart(int number, BlockReader reader) {
    return reader.decode(file, filter.extent(number), filter::decodePart);
  }

  /**
   * Answers the probe, without asking the filter. It reads one block, or more in the rare case that
   * the key's too-new versions run on into the next.
   */
  public long find(GetContext probe, BlockReader reader) {
    IndexPartition top = index.top(true);
    long result = GetContext.ABSENT;
    for (int number = top.ceiling(probe.key(), probe.keyLength()); number < top.count(); number++) {
      IndexPartition part = index.part(top, number, true);
      for (int block = part.ceiling(probe.key(), probe.keyLength());
          block < part.count();
          block++) {
        long found = searchBlock(part.offset(block), part.length(block), probe, reader);
        if (found != DataBlock.CONTINUES) {
          return found == GetContext.ABSENT ? result : found;
        }
        result = GetContext.TOO_NEW;
      }
    }
    return result;
  }

  private long searchBlock(long offset, int length, GetContext probe, BlockReader reader) {
    try {
      return DataBlock.search(reader.readBlock(file, offset, length, 0), probe);
    } catch (MalformedException e) {
      throw e.at(file.path(), offset);
    }
  }

  /** About how much of the data lies from {@code start} up to {@code end}, to the nearest block. */
  public long bytesBetween(byte[] start, byte[] end) {
    return Math.max(0, offsetOf(end) - offsetOf(start));
  }

  /** Where the block starts that a lookup of the key would read first, or the end of the data. */
  long offsetOf(byte[] key) {
    IndexPartition top = index.top(true);
    int number = top.ceiling(key, key.length);
    if (number == top.count()) {
      return properties.dataBytes();
    }
    IndexPartition part = index.part(top, number, true);
    return part.offset(part.ceiling(key, key.length));
  }

  /** Walks every version. The cursor has {@code reader} to itself while it is in use. */
  public Cursor cursor(Direction direction, ReadPattern pattern, BlockReader reader) {
    return new TableCursor(new IndexCursor(file, index, direction, pattern, reader), direction);
  }

  /** No read may be running. */
  @Override
  public void close() {
    filterParts.drop();
    index.drop();
    file.close();
  }
}
