package dev.varve.api;

import static java.util.Objects.requireNonNull;

import dev.varve.base.StoredKey;
import dev.varve.batch.BatchWriter;

/**
 * Writes that take effect together or not at all; of two on the same key, the later wins. Keys and
 * values are copied in. For one thread at a time. Writing a batch does not empty it.
 *
 * <p>A batch holds up to 256 MiB, counting a few bytes for each write. A call that would pass a
 * limit throws {@link IllegalArgumentException} and leaves the batch as it was.
 */
public final class WriteBatch {
  private BatchWriter writes = new BatchWriter();
  private int size;

  /** An empty batch. */
  public WriteBatch() {}

  /** Adds a put, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value) {
    writes.add(StoredKey.DEFAULT_KEYSPACE, key, requireNonNull(value, "value"));
    size++;
    return this;
  }

  /** Adds a deletion, and returns this batch. */
  public WriteBatch delete(byte[] key) {
    writes.add(StoredKey.DEFAULT_KEYSPACE, key, null);
    size++;
    return this;
  }

  /** Empties the batch, and returns it. */
  public WriteBatch clear() {
    writes = new BatchWriter();
    size = 0;
    return this;
  }

  /** The number of writes. */
  public int size() {
    return size;
  }

  /** Whether there are no writes. */
  public boolean isEmpty() {
    return size == 0;
  }

  /** The size that counts towards the limit. */
  public int bytes() {
    return writes.bytes();
  }

  /** A copy of the batch as the log will hold it. */
  public byte[] toLogRecord() {
    return writes.toArray();
  }
}
