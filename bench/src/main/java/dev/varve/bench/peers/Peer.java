package dev.varve.bench.peers;

import dev.varve.api.FileAccess;
import dev.varve.bench.data.Dataset;
import java.nio.file.Path;

/** An engine with its settings. */
public enum Peer {
  VARVE("Varve"),
  // Two other ways to read the store that Varve loaded.
  VARVE_POSITIONAL("Varve"),
  VARVE_UNFILTERED("Varve"),
  ROCKS_POINT("RocksDB point"),
  ROCKS_MMAP("RocksDB mmap"),
  LMDB("LMDB");

  private final String label;

  Peer(String label) {
    this.label = label;
  }

  String label() {
    return label;
  }

  /** Unless {@code synced}, every engine's writes survive the death of the process and no more. */
  Engine open(Path directory, Dataset data, boolean synced) {
    return switch (this) {
      case VARVE -> new VarveEngine(directory, synced, FileAccess.AUTO, true);
      case VARVE_UNFILTERED -> new VarveEngine(directory, synced, FileAccess.AUTO, false);
      case VARVE_POSITIONAL -> new VarveEngine(directory, synced, FileAccess.POSITIONAL, true);
      case ROCKS_POINT -> RocksEngine.forPointLookups(directory, synced, data);
      case ROCKS_MMAP -> RocksEngine.mapped(directory, synced);
      case LMDB -> new LmdbEngine(directory, synced, data);
    };
  }
}
