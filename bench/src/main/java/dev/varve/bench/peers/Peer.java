package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import java.nio.file.Path;

/** An engine with its settings. */
public enum Peer {
  VARVE("Varve", "its defaults."),
  VARVE_UNCACHED("Varve, no row cache", "withoutRowCache(), as when the rows do not fit."),
  VARVE_UNFILTERED("Varve, no filters", "the same, and withoutFilters()."),
  VARVE_RANGES("Varve, range filters", "its defaults, and withRanges(10)."),
  ROCKS_POINT(
      "RocksDB point",
      "optimizeForPointLookup, LZ4, a HyperClockCache of 2 GiB, and a restart interval of 4."),
  ROCKS_ROWS("RocksDB rows", "the same, with a row cache of 2 GiB."),
  ROCKS_MMAP("RocksDB mmap", "Bloom filters of 10 bits per key, mapped reads, no compression."),
  ROCKS_WRITE(
      "RocksDB write",
      "universal compaction from 8 runs, no concurrent memtable writes, four memtables, four background jobs, Bloom filters, LZ4."),
  LMDB("LMDB", "lmdbjava with its checks off; NOSYNC and WRITEMAP unless writes are synced."),
  MVSTORE("MVStore", "H2's, with a cache of 1 GiB. It has no log, and commits in the background.");

  private final String label;
  private final String settings;

  Peer(String label, String settings) {
    this.label = label;
    this.settings = settings;
  }

  String label() {
    return label;
  }

  String describe() {
    return label + ": " + settings;
  }

  boolean isRocks() {
    return name().startsWith("ROCKS");
  }

  boolean isVarve() {
    return name().startsWith("VARVE");
  }

  /** The peer whose files this one reads: some differ only in how they read. */
  Peer writer() {
    return isVarve() && this != VARVE_RANGES ? VARVE : this == ROCKS_ROWS ? ROCKS_POINT : this;
  }

  Engine open(Path directory, Dataset data, Feature feature) {
    return switch (this) {
      case LMDB -> new LmdbEngine(directory, feature == Feature.SYNCED, data);
      case MVSTORE -> new MvStoreEngine(directory);
      default -> openLsm(directory, feature);
    };
  }

  Engine.Lsm openLsm(Path directory, Feature feature) {
    return isVarve()
        ? new VarveEngine(directory, this, feature)
        : new RocksEngine(directory, this, feature);
  }
}
