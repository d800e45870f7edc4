package dev.varve.api;

import static java.util.Objects.requireNonNull;

import dev.varve.batch.Draft;
import dev.varve.batch.Guard;
import dev.varve.batch.KeyspaceId;
import java.time.Duration;

/**
 * Writes that take effect together or not at all, across keyspaces; of two on the same key, the
 * later wins. Each method copies its arrays and returns this batch. Those with no keyspace act on
 * the store's own. For one thread at a time. Writing a batch does not empty it.
 *
 * <p>Conditions are checked at commit, against every earlier write and before any of the batch's
 * own. If one fails, nothing is written and {@link dev.varve.Varve#write} returns false.
 *
 * <p>A batch holds up to 256 MiB, counting a few bytes for each write. A call that would pass a
 * limit throws {@link IllegalArgumentException} and leaves the batch as it was.
 */
public final class WriteBatch {
  static {
    Draft.openBatchesWith(batch -> ((WriteBatch) batch).draft);
  }

  private Draft draft = new Draft();

  /** An empty batch. */
  public WriteBatch() {}

  /** Sets a value that does not expire. */
  public WriteBatch put(byte[] key, byte[] value) {
    draft.set(KeyspaceId.DEFAULT, key, requireNonNull(value, "value"));
    return this;
  }

  /** Sets a value that does not expire. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value) {
    draft.set(KeyspaceId.of(keyspace), key, requireNonNull(value, "value"));
    return this;
  }

  /** Sets a value that expires this long after the batch is written. */
  public WriteBatch put(byte[] key, byte[] value, Duration lifetime) {
    draft.setFor(KeyspaceId.DEFAULT, key, value, lifetime);
    return this;
  }

  /** Sets a value that expires this long after the batch is written. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value, Duration lifetime) {
    draft.setFor(KeyspaceId.of(keyspace), key, value, lifetime);
    return this;
  }

  /** Removes a key. */
  public WriteBatch delete(byte[] key) {
    draft.set(KeyspaceId.DEFAULT, key, null);
    return this;
  }

  /** Removes a key. */
  public WriteBatch delete(Keyspace keyspace, byte[] key) {
    draft.set(KeyspaceId.of(keyspace), key, null);
    return this;
  }

  /** Removes every key of a range. */
  public WriteBatch deleteRange(KeyRange range) {
    draft.deleteRange(KeyspaceId.DEFAULT, range.start(), range.end());
    return this;
  }

  /** Removes every key of a range. */
  public WriteBatch deleteRange(Keyspace keyspace, KeyRange range) {
    draft.deleteRange(KeyspaceId.of(keyspace), range.start(), range.end());
    return this;
  }

  /** Requires that the key is absent. An expired key is. */
  public WriteBatch ifAbsent(byte[] key) {
    draft.expect(KeyspaceId.DEFAULT, key, null, Guard.ANY_DEADLINE);
    return this;
  }

  /** Requires that the key is absent. An expired key is. */
  public WriteBatch ifAbsent(Keyspace keyspace, byte[] key) {
    draft.expect(KeyspaceId.of(keyspace), key, null, Guard.ANY_DEADLINE);
    return this;
  }

  /** Requires that the key has this value. */
  public WriteBatch ifEquals(byte[] key, byte[] value) {
    draft.expect(KeyspaceId.DEFAULT, key, requireNonNull(value, "value"), Guard.ANY_DEADLINE);
    return this;
  }

  /** Requires that the key has this value. */
  public WriteBatch ifEquals(Keyspace keyspace, byte[] key, byte[] value) {
    draft.expect(KeyspaceId.of(keyspace), key, requireNonNull(value, "value"), Guard.ANY_DEADLINE);
    return this;
  }

  /** Empties the batch of writes and conditions. */
  public WriteBatch clear() {
    draft = new Draft();
    return this;
  }

  /** The number of writes. */
  public int size() {
    return draft.size();
  }

  /** Whether there are no writes. */
  public boolean isEmpty() {
    return draft.size() == 0;
  }

  /** The size that counts towards the limit. */
  public int bytes() {
    return draft.bytes();
  }
}
