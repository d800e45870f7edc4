package dev.varve.cli.store;

import dev.varve.Varve;
import dev.varve.api.StoreAccess;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import dev.varve.batch.Draft;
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
    add(batch, keyspace, key, value, deadline);
    if (batch.bytes() >= batchBytes) {
      finish();
    }
  }

  /** A put with a deadline, where the API takes only a lifetime. */
  public static void add(
      WriteBatch batch, StoreAccess keyspace, byte[] key, byte[] value, long deadline) {
    if (deadline == Deadlines.NEVER) {
      Draft.of(batch).set(Inspector.idOf(keyspace), key, value);
    } else {
      Draft.of(batch).setUntil(Inspector.idOf(keyspace), key, value, deadline);
    }
  }

  public void finish() {
    db.write(batch);
    batch.clear();
  }
}
