package dev.varve.write;

import dev.varve.base.KeySpan;
import dev.varve.read.KeyspaceReader;
import dev.varve.task.Retry;
import dev.varve.wal.Batch;
import java.util.function.Supplier;

/**
 * Where a keyspace's writes go. The store's {@code WriteAdmission} passes them to the {@link
 * CommitQueue}, and a transaction buffers them until it commits.
 */
public interface Committer {
  /** Takes a batch if its preconditions hold, and returns whether they did. */
  boolean write(Batch batch, Preconditions preconditions);

  /** Throws unless writes are taken at present. */
  void checkWritable();

  /**
   * If a transaction wrote the found value with a lifetime, returns that lifetime, and otherwise 0.
   * The lifetime starts at the commit, so the deadline that was found is provisional. A write that
   * keeps the key's deadline must therefore repeat the lifetime.
   */
  default long pendingLifetimeOf(KeyspaceReader.Found found) {
    return 0;
  }

  /** Starts a loop of conditional writes that depend on the keys of this span. */
  Retry retrying(Supplier<KeySpan> reads);
}
