package dev.varve.version;

import dev.varve.api.FilterPolicy;
import dev.varve.api.TableInfo;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A table of the store: what the manifest says of it, and the file, which is opened at its first
 * read.
 */
public final class TableFile {
  /**
   * How much of a table a sample has found hidden by newer writes, and when that was.
   *
   * @param bytes the part of the table that newer tables hide
   * @param blobBytes the same for its blobs
   * @param byRanges whether it is mostly range deletions that hide those
   * @param bytesAfterFlush how much more of both only the memtables hide
   */
  public record Sample(
      long bytes,
      long blobBytes,
      boolean byRanges,
      long bytesAfterFlush,
      long sequence,
      long flushedSequence,
      long oldestSnapshot) {}

  // What a read touches: a cache line of a filter, and about this much for a block.
  public static final int BYTES_PER_PROBE = 64;
  public static final int BYTES_PER_BLOCK = 1024;

  private final long number;
  private final long epoch;
  private final long bytes;
  private final TableProperties properties;
  private final TableCache cache;
  final AtomicReference<@Nullable Table> opened = new AtomicReference<>();

  // What compaction goes by, beside the properties. Neither outlives the opening of the store.
  private final AtomicLong readBytes = new AtomicLong();
  private volatile @Nullable Sample sample;

  /** The number of the first {@link Version} that had it; -1 until one has. */
  volatile long firstVersion = -1;

  TableFile(long number, long epoch, long bytes, TableProperties properties, TableCache cache) {
    this.epoch = epoch;
    this.number = number;
    this.bytes = bytes;
    this.properties = properties;
    this.cache = cache;
  }

  /** The open table. The caller must hold a reference to a {@link Version} that has it. */
  public Table reader() {
    Table table = opened.get();
    return table != null ? table : cache.open(this);
  }

  public @Nullable Table readerIfOpen() {
    return opened.get();
  }

  /** Notes that a read has touched this much of it, beside other runs. */
  public void chargeRead(long touchedBytes) {
    readBytes.addAndGet(touchedBytes);
  }

  public long readBytes() {
    return readBytes.get();
  }

  public @Nullable Sample sample() {
    return sample;
  }

  public void setSample(Sample newest) {
    sample = newest;
  }

  BlobFiles blobs() {
    return cache.blobs();
  }

  public long number() {
    return number;
  }

  /** Its place in level 0: see {@link VersionEdit.TableEntry}. */
  public long epoch() {
    return epoch;
  }

  public long bytes() {
    return bytes;
  }

  /** What was written for it: its own size, and that of the blob file that was made with it. */
  public long bytesWritten() {
    return bytes + properties.ownBlobFileBytes(number);
  }

  /** Its size together with that of the blobs that it refers to. */
  public long bytesWithBlobs() {
    return bytes + properties.blobBytes();
  }

  public TableProperties properties() {
    return properties;
  }

  public KeySpan span() {
    return properties.span();
  }

  public static List<String> namesOf(Collection<TableFile> tables) {
    return tables.stream().map(table -> StoreDirectory.tableName(table.number())).toList();
  }

  public static long totalBytes(Collection<TableFile> tables) {
    return tables.stream().mapToLong(TableFile::bytes).sum();
  }

  /** The least span that covers all the tables, of which there must be one. */
  public static KeySpan spanOf(Collection<TableFile> tables) {
    return tables.stream().map(TableFile::span).reduce(KeySpan::union).orElseThrow();
  }

  public VersionEdit.TableEntry entry(int level) {
    return new VersionEdit.TableEntry(level, number, epoch, bytes, properties.span(), properties);
  }

  public TableInfo describe(int level, int run) {
    return new TableInfo(
        StoreDirectory.tableName(number),
        level,
        run,
        bytes,
        properties.keys(),
        StoredKey.keyspace(properties.smallest()),
        StoredKey.userKey(properties.smallest()),
        StoredKey.keyspace(properties.largest()),
        StoredKey.userKey(properties.largest()),
        FilterPolicy.Type.valueOf(properties.filter().kind().name()),
        properties.filterBitsPerKey(),
        properties.filter().predictedRate(),
        properties.rangeFilterBitsPerKey(),
        properties.rangeFilter().isPresent() ? properties.rangeFilter().predictedRate() : 1);
  }
}
