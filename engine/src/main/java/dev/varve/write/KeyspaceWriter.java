package dev.varve.write;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.api.KeyRange;
import dev.varve.base.Deadlines;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.map.MapSource;
import dev.varve.map.MapView;
import dev.varve.read.KeyspaceData;
import dev.varve.read.KeyspaceReader;
import dev.varve.read.Lookup;
import dev.varve.read.OpenReads;
import dev.varve.read.ReadViewSource;
import dev.varve.task.Retry;
import dev.varve.util.Bytes;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where every write starts. It encodes a write to one keyspace as a batch, and hands that to a
 * {@link Committer}. It is a reader too, since conditional writes read.
 *
 * <p>Outside a transaction the committer is the store's {@code WriteAdmission}, which may refuse or
 * delay the batch, and then calls {@link CommitQueue#write}. To follow a put, go on there.
 */
public class KeyspaceWriter extends KeyspaceReader implements MapSource {
  private final Committer committer;

  /** The one precondition of a plain write: that its keyspace has not been dropped. */
  private final Preconditions notDropped;

  public KeyspaceWriter(
      OpenReads reads, KeyspaceData keyspace, ReadViewSource views, Committer committer) {
    super(reads, keyspace, views, true);
    this.committer = committer;
    this.notDropped = new Preconditions(List.of(keyspace), null);
  }

  @Override
  public final void put(byte[] key, byte[] value) {
    write(BatchWriter.single(keyspace.id, key, requireNonNull(value, "value")));
  }

  private void write(byte[] encoded) {
    committer.write(Batch.of(encoded), notDropped);
  }

  private void writeOne(Consumer<BatchWriter> encoder) {
    write(BatchWriter.single(encoder));
  }

  @Override
  public final void put(byte[] key, byte[] value, Duration lifetime) {
    write(withLifetime(key, value, Deadlines.millisOf(lifetime)));
  }

  @Override
  public final void put(byte[] key, byte[] value, Instant deadline) {
    writeOne(batch -> batch.addExpiring(keyspace.id, key, value, Deadlines.at(deadline)));
  }

  @Override
  public final void delete(byte[] key) {
    write(BatchWriter.single(keyspace.id, key, null));
  }

  @Override
  public final void deleteRange(KeyRange range) {
    requireNonNull(range, "range");
    writeOne(batch -> batch.addRangeDeletion(keyspace.id, range.start(), range.end()));
  }

  @Override
  public final void add(byte[] key, long amount) {
    writeOne(batch -> batch.addIncrement(keyspace.id, key, amount, 0));
  }

  @Override
  public final void add(byte[] key, long amount, Duration lifetime) {
    writeOne(batch -> batch.addIncrement(keyspace.id, key, amount, Deadlines.millisOf(lifetime)));
  }

  @Override
  public final void append(byte[] key, byte[] suffix) {
    writeOne(batch -> batch.addAppend(keyspace.id, key, suffix, 0));
  }

  @Override
  public final void append(byte[] key, byte[] suffix, Duration lifetime) {
    writeOne(batch -> batch.addAppend(keyspace.id, key, suffix, Deadlines.millisOf(lifetime)));
  }

  @Override
  public final boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return writeIf(
        Conditions.hasValue(this, key, expected), BatchWriter.single(keyspace.id, key, value));
  }

  @Override
  public final boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime) {
    return writeIf(
        Conditions.hasValue(this, key, expected),
        withLifetime(key, value, Deadlines.millisOf(lifetime)));
  }

  @Override
  public final boolean deleteIfPresent(byte[] key) {
    return writeIf(Conditions.isPresent(this, key), BatchWriter.single(keyspace.id, key, null));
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
    try (Retry retry = retrying(key)) {
      while (true) {
        Found old = find(key, Lookup.Wanted.VALUE, clock);
        Conditions.Condition unchanged = Conditions.isUnchanged(this, key, old);
        byte[] value = function.apply(old.value());
        long lifetime =
            old.value() == null
                ? lifetimeMillis
                : committer.pendingLifetimeOf(keyspace.id, key, old.deadline());
        byte[] batch;
        if (value == null) {
          batch = old.value() == null ? Bytes.empty() : BatchWriter.single(keyspace.id, key, null);
        } else if (lifetime > 0) {
          batch = withLifetime(key, value, lifetime);
        } else if (old.deadline() != Deadlines.NEVER) {
          batch =
              BatchWriter.single(out -> out.addExpiring(keyspace.id, key, value, old.deadline()));
        } else {
          batch = BatchWriter.single(keyspace.id, key, value);
        }
        if (writeIf(unchanged, batch)) {
          return value;
        }
        retry.afterConflict();
      }
    }
  }

  @Override
  public final Retry retrying(byte[] key) {
    return committer.retrying(() -> KeySpan.of(keyspace.id, key, Keys.successor(key)));
  }

  @Override
  public final Retry retrying(KeyRange range) {
    return committer.retrying(() -> spanOf(range));
  }

  private boolean writeIf(Conditions.Condition condition, byte[] encoded) {
    return committer.write(
        Batch.of(encoded),
        new Preconditions(notDropped.keyspaces(), new Conditions(List.of(condition))));
  }

  private byte[] withLifetime(byte[] key, byte[] value, long lifetimeMillis) {
    return BatchWriter.single(
        batch -> batch.addWithLifetime(keyspace.id, key, value, lifetimeMillis));
  }

  @Override
  public final <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
    return MapView.of(this, keys, values);
  }

  @Override
  public final String keyspaceName() {
    return keyspace.name;
  }
}
