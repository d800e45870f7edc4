package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.api.Estimate;
import dev.varve.api.KeyRange;
import dev.varve.api.StoreAccess;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.map.MapView;
import dev.varve.version.ReadState;
import dev.varve.wal.BatchWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The writes to one keyspace. Each is encoded as a batch, which a {@link KeyspaceHandle} commits at
 * once and a {@link DbTransaction} keeps for later.
 */
abstract class DbWriter extends DbReader implements StoreAccess {
  DbWriter(OpenReads reads, KeyspaceData keyspace, ReadViewSource views) {
    super(reads, keyspace, views, true);
  }

  abstract void write(byte[] batch);

  /** Writes the batch if the key is as expected, and returns whether it was. */
  abstract boolean writeIf(byte[] batch, ExpectedValues.Expected expected);

  @Override
  public final void put(byte[] key, byte[] value) {
    write(BatchWriter.single(keyspace.id, key, requireNonNull(value, "value")));
  }

  @Override
  public final void put(byte[] key, byte[] value, Duration lifetime) {
    write(expiring(key, value, deadlineAfter(Deadlines.millisOf(lifetime))));
  }

  @Override
  public final void put(byte[] key, byte[] value, Instant deadline) {
    write(expiring(key, value, Deadlines.at(deadline)));
  }

  @Override
  public final void delete(byte[] key) {
    write(BatchWriter.single(keyspace.id, key, null));
  }

  @Override
  public final void deleteRange(KeyRange range) {
    requireNonNull(range, "range");
    write(batchOf(batch -> batch.addRangeDeletion(keyspace.id, range.start(), range.end())));
  }

  @Override
  public final void add(byte[] key, long amount) {
    write(batchOf(batch -> batch.addIncrement(keyspace.id, key, amount, 0)));
  }

  @Override
  public final void add(byte[] key, long amount, Duration lifetime) {
    write(
        batchOf(
            batch -> batch.addIncrement(keyspace.id, key, amount, Deadlines.millisOf(lifetime))));
  }

  @Override
  public final void append(byte[] key, byte[] suffix) {
    write(batchOf(batch -> batch.addAppend(keyspace.id, key, suffix, 0)));
  }

  @Override
  public final void append(byte[] key, byte[] suffix, Duration lifetime) {
    write(
        batchOf(batch -> batch.addAppend(keyspace.id, key, suffix, Deadlines.millisOf(lifetime))));
  }

  @Override
  public final boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return writeIf(
        BatchWriter.single(keyspace.id, key, value),
        expecting(key, expected, ExpectedValues.ANY_DEADLINE));
  }

  @Override
  public final boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime) {
    return writeIf(
        expiring(key, value, deadlineAfter(Deadlines.millisOf(lifetime))),
        expecting(key, expected, ExpectedValues.ANY_DEADLINE));
  }

  @Override
  public final byte @Nullable [] compute(byte[] key, Remapping function) {
    return compute(key, function, 0);
  }

  @Override
  public final byte @Nullable [] compute(byte[] key, Remapping function, Duration lifetime) {
    return compute(key, function, Deadlines.millisOf(lifetime));
  }

  private byte @Nullable [] compute(byte[] key, Remapping function, long lifetimeMillis) {
    requireNonNull(function, "function");
    while (true) {
      Found old = find(key);
      // The deadline is expected too, or a renewal with the same value would be undone.
      ExpectedValues.Expected unchanged = expecting(key, old.value(), old.deadline());
      byte[] value = function.apply(old.value());
      long deadline =
          old.value() == null && lifetimeMillis > 0
              ? deadlineAfter(lifetimeMillis)
              : old.deadline();
      byte[] batch;
      if (value != null && deadline != Deadlines.NEVER) {
        batch = expiring(key, value, deadline);
      } else {
        batch =
            value == null && old.value() == null
                ? Bytes.empty()
                : BatchWriter.single(keyspace.id, key, value);
      }
      if (writeIf(batch, unchanged)) {
        return value;
      }
    }
  }

  private long deadlineAfter(long lifetimeMillis) {
    return Deadlines.after(reads.clock.getAsLong(), lifetimeMillis);
  }

  private byte[] expiring(byte[] key, byte[] value, long deadline) {
    requireNonNull(value, "value");
    return batchOf(batch -> batch.addExpiring(keyspace.id, key, value, deadline));
  }

  private static byte[] batchOf(Consumer<BatchWriter> write) {
    BatchWriter batch = new BatchWriter();
    write.accept(batch);
    return batch.toArray();
  }

  private ExpectedValues.Expected expecting(byte[] key, byte @Nullable [] value, long deadline) {
    return new ExpectedValues.Expected(
        this, key.clone(), value == null ? null : value.clone(), deadline);
  }

  @Override
  public final Estimate estimate(KeyRange range) {
    ReadState state = reads.versions.acquire();
    try {
      return Estimator.estimate(views.viewOf(state, keyspace), keyspace.id, spanOf(range), clock);
    } finally {
      reads.versions.release(state.version());
    }
  }

  @Override
  public final <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
    return MapView.of(this, keys, values);
  }
}
