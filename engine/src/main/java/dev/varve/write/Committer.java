package dev.varve.write;

import dev.varve.base.KeySpan;
import dev.varve.read.KeyspaceReader;
import dev.varve.task.Retry;
import dev.varve.wal.Batch;
import java.util.function.Supplier;

/** Where a keyspace's writes go: into the store, or into a transaction. */
public interface Committer {
  /** Takes a batch if its preconditions hold, and returns whether they did. */
  boolean write(Batch batch, Preconditions preconditions);

  /** Throws unless writes are taken at present. */
  void checkWritable();

  /**
   * If what was found has a lifetime that will start only at a later commit, that lifetime, and
   * otherwise 0. A write that keeps the key's deadline must then keep the lifetime.
   */
  default long pendingLifetimeOf(KeyspaceReader.Found found) {
    return 0;
  }

  /** Starts a loop of conditional writes that depend on the keys of this span. */
  Retry retrying(Supplier<KeySpan> reads);
}
