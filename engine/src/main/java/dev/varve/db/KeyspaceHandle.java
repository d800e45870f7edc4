package dev.varve.db;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.api.Estimate;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.KeySpan;
import dev.varve.base.Printable;
import dev.varve.map.MapView;
import dev.varve.version.ReadState;
import dev.varve.wal.BatchWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The reads and writes of one keyspace, which may be the store's own. Every write is encoded as a
 * batch and goes to the {@link CommitQueue}.
 */
public final class KeyspaceHandle extends DbReader implements Keyspace {
  private final CommitQueue commits;
  private final Consumer<KeySpan> compaction;
  private final String name;
  private final Preconditions notDropped;
  private volatile boolean dropped;

  KeyspaceHandle(
      OpenReads reads, CommitQueue commits, Consumer<KeySpan> compaction, int id, String name) {
    super(reads, id);
    this.compaction = compaction;
    this.commits = commits;
    this.name = name;
    this.notDropped =
        name.isEmpty() ? Preconditions.NONE : new Preconditions(List.of(this), List.of());
  }

  /** A handle of another keyspace of the same store. */
  KeyspaceHandle sibling(int id, String siblingName) {
    return new KeyspaceHandle(reads, commits, compaction, id, siblingName);
  }

  /**
   * The handle behind a user's keyspace. Another store's id would mean some other keyspace here.
   */
  static KeyspaceHandle of(Keyspace keyspace, OpenReads ofThisStore) {
    if (!(requireNonNull(keyspace, "keyspace") instanceof KeyspaceHandle handle)) {
      throw new IllegalArgumentException("a keyspace must come from Varve.keyspace");
    } else if (!handle.reads.equals(ofThisStore)) {
      throw new IllegalArgumentException(
          "the keyspace "
              + handle.name
              + " belongs to another store, or to an earlier opening of this one");
    }
    return handle;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    commits.write(BatchWriter.single(keyspace, key, requireNonNull(value, "value")), notDropped);
  }

  @Override
  public void put(byte[] key, byte[] value, Duration lifetime) {
    commits.write(expiring(key, value, deadlineAfter(lifetime)), notDropped);
  }

  @Override
  public void delete(byte[] key) {
    commits.write(BatchWriter.single(keyspace, key, null), notDropped);
  }

  @Override
  public void deleteRange(KeyRange range) {
    BatchWriter batch = new BatchWriter();
    batch.addRangeDeletion(keyspace, requireNonNull(range, "range").start(), range.end());
    commits.write(batch.toArray(), notDropped);
  }

  @Override
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return commits.write(
        BatchWriter.single(keyspace, key, value),
        expecting(key, expected, Preconditions.ANY_DEADLINE));
  }

  @Override
  public boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime) {
    return commits.write(
        expiring(key, value, deadlineAfter(lifetime)),
        expecting(key, expected, Preconditions.ANY_DEADLINE));
  }

  @Override
  public byte @Nullable [] compute(byte[] key, Remapping function) {
    requireNonNull(function, "function");
    while (true) {
      Found old = find(key);
      // The deadline is expected too, or a renewal with the same value would be undone.
      Preconditions unchanged = expecting(key, old.value(), old.deadline());
      byte[] value = function.apply(old.value());
      byte[] batch;
      if (value != null && old.deadline() != Deadlines.NEVER) {
        batch = expiring(key, value, old.deadline());
      } else {
        batch =
            value == null && old.value() == null
                ? Bytes.empty()
                : BatchWriter.single(keyspace, key, value);
      }
      if (commits.write(batch, unchanged)) {
        return value;
      }
    }
  }

  /** Commits a user's batch, in which no keyspace means this one. */
  public boolean write(WriteBatch batch) {
    List<KeyspaceHandle> keyspaces =
        requireNonNull(batch, "batch").keyspaces().stream().map(each -> of(each, reads)).toList();
    List<Preconditions.Expected> values =
        batch.conditions().stream()
            .map(
                each ->
                    new Preconditions.Expected(
                        each.keyspace() == null ? this : of(each.keyspace(), reads),
                        each.key(),
                        each.value(),
                        Preconditions.ANY_DEADLINE))
            .toList();
    return commits.write(
        batch.toByteArray(Instant.ofEpochMilli(reads.clock.getAsLong())),
        new Preconditions(keyspaces, values));
  }

  private long deadlineAfter(Duration lifetime) {
    return Deadlines.after(reads.clock.getAsLong(), Deadlines.millisOf(lifetime));
  }

  private byte[] expiring(byte[] key, byte[] value, long deadline) {
    BatchWriter batch = new BatchWriter();
    batch.addExpiring(keyspace, key, requireNonNull(value, "value"), deadline);
    return batch.toArray();
  }

  private Preconditions expecting(byte[] key, byte @Nullable [] value, long deadline) {
    return new Preconditions(
        notDropped.keyspaces(),
        List.of(
            new Preconditions.Expected(
                this, key.clone(), value == null ? null : value.clone(), deadline)));
  }

  @Override
  public Estimate estimate(KeyRange range) {
    ReadState state = reads.versions.acquire();
    try {
      return Estimator.estimate(viewOf(state), keyspace, spanOf(range));
    } finally {
      reads.versions.release(state.version());
    }
  }

  @Override
  public void compact(KeyRange range) {
    checkNotDropped();
    compaction.accept(spanOf(range));
  }

  @Override
  public <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
    return MapView.of(this, keys, values);
  }

  @Override
  public int id() {
    return keyspace;
  }

  @Override
  public String name() {
    return name;
  }

  void setDropped(boolean isDropped) {
    dropped = isDropped;
  }

  @Override
  void checkNotDropped() {
    if (dropped) {
      throw new IllegalStateException(
          "the keyspace " + Printable.quoted(name.getBytes(UTF_8)) + " has been dropped");
    }
  }

  @Override
  public String toString() {
    return "Keyspace[" + name + "]";
  }
}
