package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.base.Deadlines;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.util.Printable;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes that take effect together or not at all, across keyspaces; of two on the same key, the
 * later wins. Each method copies its arrays and returns this batch. Those with no keyspace act on
 * the store's own. For one thread at a time. Writing a batch does not empty it.
 *
 * <p>Conditions are checked at commit, against every earlier write and before any of the batch's
 * own. If one fails, nothing is written and {@link dev.varve.Varve#write} returns false; {@link
 * dev.varve.Varve#tryWrite} says which.
 *
 * <p>A batch holds up to 256 MiB, counting a few bytes for each write. A call that would pass a
 * limit throws {@link IllegalArgumentException} and leaves the batch as it was.
 */
public final class WriteBatch {
  /**
   * That a key has a value, or is absent.
   *
   * @param keyspace null for the store's own keys
   * @param key the key
   * @param value null if the key must be absent
   */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
  public record Condition(@Nullable Keyspace keyspace, byte[] key, byte @Nullable [] value) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Condition that
          && Objects.equals(keyspace, that.keyspace)
          && Arrays.equals(key, that.key)
          && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(key);
    }

    @Override
    public String toString() {
      return Printable.quoted(key)
          + (keyspace == null ? "" : " in " + Printable.quoted(keyspace.name().getBytes(UTF_8)))
          + (value == null ? " is absent" : " equals " + Printable.quoted(value));
    }
  }

  private final BatchWriter writes = new BatchWriter();
  private final Set<Keyspace> keyspaces = new LinkedHashSet<>();
  private final List<Condition> conditions = new ArrayList<>();

  private long conditionBytes;
  private int size;

  /** An empty batch. */
  public WriteBatch() {}

  /** Sets a value that does not expire. */
  public WriteBatch put(byte[] key, byte[] value) {
    return set(null, key, requireNonNull(value, "value"));
  }

  /** Sets a value that does not expire. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value) {
    return set(named(keyspace), key, requireNonNull(value, "value"));
  }

  /** Sets a value that expires this long after the batch is written. */
  public WriteBatch put(byte[] key, byte[] value, Duration lifetime) {
    return setFor(null, key, value, lifetime);
  }

  /** Sets a value that expires this long after the batch is written. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value, Duration lifetime) {
    return setFor(named(keyspace), key, value, lifetime);
  }

  /** Sets a value that expires at the deadline. If that has passed, the key is absent at once. */
  public WriteBatch put(byte[] key, byte[] value, Instant deadline) {
    return setUntil(null, key, value, deadline);
  }

  /** Sets a value that expires at the deadline. If that has passed, the key is absent at once. */
  public WriteBatch put(Keyspace keyspace, byte[] key, byte[] value, Instant deadline) {
    return setUntil(named(keyspace), key, value, deadline);
  }

  /** Adds to a counter, as {@link StoreAccess#add(byte[], long)} does. */
  public WriteBatch add(byte[] key, long amount) {
    writes.addIncrement(idOf(null), key, amount, 0);
    return counted(null);
  }

  /** Adds to a counter, as {@link StoreAccess#add(byte[], long)} does. */
  public WriteBatch add(Keyspace keyspace, byte[] key, long amount) {
    writes.addIncrement(idOf(named(keyspace)), key, amount, 0);
    return counted(keyspace);
  }

  /** The same, with a lifetime for a key that it creates. */
  public WriteBatch add(byte[] key, long amount, Duration lifetime) {
    writes.addIncrement(idOf(null), key, amount, Deadlines.millisOf(lifetime));
    return counted(null);
  }

  /** The same, with a lifetime for a key that it creates. */
  public WriteBatch add(Keyspace keyspace, byte[] key, long amount, Duration lifetime) {
    writes.addIncrement(idOf(named(keyspace)), key, amount, Deadlines.millisOf(lifetime));
    return counted(keyspace);
  }

  /** Adds to the end of a value, as {@link StoreAccess#append(byte[], byte[])} does. */
  public WriteBatch append(byte[] key, byte[] suffix) {
    writes.addAppend(idOf(null), key, suffix, 0);
    return counted(null);
  }

  /** Adds to the end of a value, as {@link StoreAccess#append(byte[], byte[])} does. */
  public WriteBatch append(Keyspace keyspace, byte[] key, byte[] suffix) {
    writes.addAppend(idOf(named(keyspace)), key, suffix, 0);
    return counted(keyspace);
  }

  /** The same, with a lifetime for a key that it creates. */
  public WriteBatch append(byte[] key, byte[] suffix, Duration lifetime) {
    writes.addAppend(idOf(null), key, suffix, Deadlines.millisOf(lifetime));
    return counted(null);
  }

  /** The same, with a lifetime for a key that it creates. */
  public WriteBatch append(Keyspace keyspace, byte[] key, byte[] suffix, Duration lifetime) {
    writes.addAppend(idOf(named(keyspace)), key, suffix, Deadlines.millisOf(lifetime));
    return counted(keyspace);
  }

  /** Removes a key. */
  public WriteBatch delete(byte[] key) {
    return set(null, key, null);
  }

  /** Removes a key. */
  public WriteBatch delete(Keyspace keyspace, byte[] key) {
    return set(named(keyspace), key, null);
  }

  /** Removes every key of a range. */
  public WriteBatch deleteRange(KeyRange range) {
    writes.addRangeDeletion(idOf(null), range.start(), range.end());
    return counted(null);
  }

  /** Removes every key of a range. */
  public WriteBatch deleteRange(Keyspace keyspace, KeyRange range) {
    writes.addRangeDeletion(idOf(named(keyspace)), range.start(), range.end());
    return counted(keyspace);
  }

  /** Requires that the key is absent. An expired key is. */
  public WriteBatch ifAbsent(byte[] key) {
    return expect(null, key, null);
  }

  /** Requires that the key is absent. An expired key is. */
  public WriteBatch ifAbsent(Keyspace keyspace, byte[] key) {
    return expect(named(keyspace), key, null);
  }

  /** Requires that the key has this value. */
  public WriteBatch ifEquals(byte[] key, byte[] value) {
    return expect(null, key, requireNonNull(value, "value"));
  }

  /** Requires that the key has this value. */
  public WriteBatch ifEquals(Keyspace keyspace, byte[] key, byte[] value) {
    return expect(named(keyspace), key, requireNonNull(value, "value"));
  }

  /** Empties the batch of writes and conditions. */
  public WriteBatch clear() {
    writes.clear();
    keyspaces.clear();
    conditions.clear();

    conditionBytes = 0;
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

  /** The named keyspaces that its writes and conditions concern. */
  public List<Keyspace> keyspaces() {
    return List.copyOf(keyspaces);
  }

  /** Its conditions, in the order in which they were added. Their arrays are the batch's own. */
  public List<Condition> conditions() {
    return List.copyOf(conditions);
  }

  /**
   * The writes as a store would log them at that moment, which is when their lifetimes would start.
   */
  public byte[] toByteArray(Instant now) {
    byte[] batch = toByteArray();
    Batch.stamp(batch, Deadlines.at(now));
    return batch;
  }

  /** The writes as a store takes them, before their commit has given them its time. */
  public byte[] toByteArray() {
    return writes.toArray();
  }

  private WriteBatch set(@Nullable Keyspace keyspace, byte[] key, byte @Nullable [] value) {
    writes.add(idOf(keyspace), key, value);
    return counted(keyspace);
  }

  private WriteBatch setFor(
      @Nullable Keyspace keyspace, byte[] key, byte[] value, Duration lifetime) {
    writes.addWithLifetime(idOf(keyspace), key, value, Deadlines.millisOf(lifetime));
    return counted(keyspace);
  }

  private WriteBatch setUntil(
      @Nullable Keyspace keyspace, byte[] key, byte[] value, Instant deadline) {
    writes.addExpiring(idOf(keyspace), key, value, Deadlines.at(deadline));
    return counted(keyspace);
  }

  private WriteBatch expect(@Nullable Keyspace keyspace, byte[] key, byte @Nullable [] value) {
    Limits.checkKey(key);
    long bytes = key.length + (value == null ? 0L : value.length);
    Limits.check("batch's conditions", conditionBytes + bytes, Limits.BATCH_BYTES);
    conditions.add(new Condition(keyspace, key.clone(), value == null ? null : value.clone()));
    conditionBytes += bytes;
    return using(keyspace);
  }

  private WriteBatch counted(@Nullable Keyspace keyspace) {
    size++;
    return using(keyspace);
  }

  private WriteBatch using(@Nullable Keyspace keyspace) {
    if (keyspace != null) {
      keyspaces.add(keyspace);
    }
    return this;
  }

  private static Keyspace named(Keyspace keyspace) {
    return requireNonNull(keyspace, "keyspace");
  }

  private static int idOf(@Nullable Keyspace keyspace) {
    return keyspace == null ? StoredKey.DEFAULT_KEYSPACE : keyspace.id();
  }
}
