package dev.varve.bench.peers;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.HyperClockCache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.UInt64AddOperator;

/** RocksDB's set-ups. Each kind of work is tried on all that could be best at it. */
final class RocksSettings {
  private static final long CACHE_BYTES = 2L << 30;

  private RocksSettings() {}

  static Options of(Peer peer, Feature feature) {
    Options options =
        new Options().setCreateIfMissing(true).setCompressionType(CompressionType.LZ4_COMPRESSION);
    BlockBasedTableConfig tables = new BlockBasedTableConfig().setFilterPolicy(new BloomFilter(10));
    switch (peer) {
      case ROCKS_MMAP -> {
        tables
            .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
            .setNoBlockCache(true);
        options.setAllowMmapReads(true).setCompressionType(CompressionType.NO_COMPRESSION);
      }
      case ROCKS_WRITE ->
          options
              .setCompactionStyle(CompactionStyle.UNIVERSAL)
              .setLevel0FileNumCompactionTrigger(8)
              .setMaxBackgroundJobs(4)
              .setMaxWriteBufferNumber(4)
              .setAllowConcurrentMemtableWrite(false);
      default -> {
        // What optimizeForPointLookup sets, which cannot be combined with another cache.
        tables
            .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
            .setDataBlockHashTableUtilRatio(0.75);
        options.setMemtablePrefixBloomSizeRatio(0.02).setMemtableWholeKeyFiltering(true);
        tables
            .setBlockCache(new HyperClockCache(CACHE_BYTES, 4096, -1, false))
            .setBlockRestartInterval(4);
        if (peer == Peer.ROCKS_ROWS) {
          options.setRowCache(new LRUCache(CACHE_BYTES));
        }
      }
    }
    switch (feature) {
      case ZSTD ->
          options
              .setCompressionType(CompressionType.ZSTD_COMPRESSION)
              .setCompressionOptions(
                  new CompressionOptions()
                      .setMaxDictBytes(64 << 10)
                      .setZStdMaxTrainBytes(100 * (64 << 10)));
      case LARGE_VALUES ->
          options
              .setEnableBlobFiles(true)
              .setMinBlobSize(4096)
              .setBlobCompressionType(options.compressionType());
      case COUNTERS -> options.setMergeOperator(new UInt64AddOperator());
      case APPENDS -> options.setMergeOperator(new StringAppendOperator(""));
      case NONE, SYNCED, TRANSACTIONS -> {}
    }
    return options.setTableFormatConfig(tables);
  }
}
