package dev.varve.write;

import dev.varve.base.KeySpan;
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
   * If a transaction gave the key this deadline by a lifetime, returns that lifetime, and otherwise
   * 0. The lifetime starts at the commit, so the deadline is provisional. A write that keeps the
   * key's deadline must therefore repeat the lifetime.
   */
  default long pendingLifetimeOf(int keyspace, byte[] key, long deadline) {
    return 0;
  }

  /** Starts a loop of conditional writes that depend on the keys of this span. */
  Retry retrying(Supplier<KeySpan> reads);
}
