package dev.varve.bench.peers;

/** What a kind of work needs of an engine beyond its usual settings. */
public enum Feature {
  NONE,
  /** Each write is durable when it returns. Otherwise it survives the death of the process. */
  SYNCED,
  /** Zstd with trained dictionaries. */
  ZSTD,
  /** RocksDB's blob files. Varve needs no setting. */
  LARGE_VALUES,
  /** RocksDB's merge operator for counters. Varve needs no setting. */
  COUNTERS,
  /** RocksDB's merge operator for strings, with no delimiter. Varve needs no setting. */
  APPENDS,
  /** RocksDB's {@code OptimisticTransactionDB}. Varve needs no setting. */
  TRANSACTIONS
}
