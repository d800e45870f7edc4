package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.FlushOptions;
import org.rocksdb.LevelMetaData;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** RocksDB through RocksJava, in the two set-ups that read fastest. */
final class RocksEngine implements Engine {
  static {
    RocksDB.loadLibrary();
  }

  private interface Call<T> {
    T run() throws RocksDBException;
  }

  private final Options options;
  private final WriteOptions writeOptions;
  private final ReadOptions readOptions = new ReadOptions();
  private final RocksDB db;

  private RocksEngine(Path directory, boolean synced, Options options) {
    this.options = options.setCreateIfMissing(true);
    this.writeOptions = new WriteOptions().setSync(synced);
    this.db = unchecked(() -> RocksDB.open(options, directory.toString()));
  }

  /** LZ4 on disk, and a block cache that holds all of the data uncompressed. */
  static Engine forPointLookups(Path directory, boolean synced, Dataset data) {
    Options options = new Options();
    options.optimizeForPointLookup(256 + ((2 * data.bytes()) >> 20));
    return new RocksEngine(
        directory, synced, options.setCompressionType(CompressionType.LZ4_COMPRESSION));
  }

  /** No compression, so that blocks are read in place from the mapping. */
  static Engine mapped(Path directory, boolean synced) {
    BlockBasedTableConfig tables =
        new BlockBasedTableConfig()
            .setFilterPolicy(new BloomFilter(10))
            .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
            .setNoBlockCache(true);
    return new RocksEngine(
        directory,
        synced,
        new Options()
            .setTableFormatConfig(tables)
            .setAllowMmapReads(true)
            .setCompressionType(CompressionType.NO_COMPRESSION));
  }

  private static <T> T unchecked(Call<T> call) {
    try {
      return call.run();
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    try {
      db.put(writeOptions, key, value);
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(readOptions, key);
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void scan(byte[] start, int limit, Visitor visitor) {
    try (RocksIterator entries = db.newIterator(readOptions)) {
      entries.seek(start);
      for (int left = limit; entries.isValid(); entries.next()) {
        visitor.visit(entries.key(), entries.value());
        if (--left == 0) {
          break;
        }
      }
    }
  }

  @Override
  public void settle() {
    try (FlushOptions wait = new FlushOptions().setWaitForFlush(true)) {
      db.flush(wait);
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
    while (property("compaction-pending")
            + property("num-running-compactions")
            + property("num-running-flushes")
        > 0) {
      LockSupport.parkNanos(2_000_000);
    }
  }

  private long property(String name) {
    return unchecked(() -> db.getLongProperty("rocksdb." + name));
  }

  @Override
  public void compactFully() {
    try {
      db.compactRange();
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public int sortedRuns() {
    int runs = 0;
    for (LevelMetaData level : db.getColumnFamilyMetaData().levels()) {
      runs += level.level() == 0 ? level.files().size() : Math.min(1, level.files().size());
    }
    return runs;
  }

  @Override
  public long diskBytes() {
    return property("live-sst-files-size");
  }

  @Override
  public void close() {
    db.close();
    readOptions.close();
    writeOptions.close();
    options.close();
  }
}
