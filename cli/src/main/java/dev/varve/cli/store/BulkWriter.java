package dev.varve.cli.store;

import dev.varve.Varve;
import dev.varve.api.StoreAccess;
import dev.varve.api.WriteBatch;
import dev.varve.inspect.Inspector;

/**
 * Gathers puts into batches of the size that suits a target. The caller ends with {@link #finish}.
 */
public final class BulkWriter {
  private final Varve db;
  private final int batchBytes;
  private final WriteBatch batch = new WriteBatch();

  public BulkWriter(Target target) {
    this.db = target.open(Target.Intent.CREATE).db();
    this.batchBytes = target.batchBytes();
  }

  public void put(StoreAccess keyspace, byte[] key, byte[] value, long deadline) {
    Inspector.putUntil(batch, keyspace, key, value, deadline);
    if (batch.bytes() >= batchBytes) {
      finish();
    }
  }

  public void finish() {
    db.write(batch);
    batch.clear();
  }
}
