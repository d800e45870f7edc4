package dev.varve.cli.store;

import dev.varve.Varve;
import dev.varve.api.Keyspace;
import dev.varve.api.StoreAccess;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import java.time.Instant;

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

  /**
   * Adds a put to the keyspace, or to the store's own keys, with a deadline unless that is never.
   */
  public static void add(
      WriteBatch batch, StoreAccess keyspace, byte[] key, byte[] value, long deadline) {
    if (keyspace instanceof Keyspace named && deadline == Deadlines.NEVER) {
      batch.put(named, key, value);
    } else if (keyspace instanceof Keyspace named) {
      batch.put(named, key, value, Instant.ofEpochMilli(deadline));
    } else if (deadline == Deadlines.NEVER) {
      batch.put(key, value);
    } else {
      batch.put(key, value, Instant.ofEpochMilli(deadline));
    }
  }

  public void finish() {
    db.write(batch);
    batch.clear();
  }
}
