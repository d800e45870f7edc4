package dev.varve.batch;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.Limits;
import dev.varve.base.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A batch that is being put together: its writes, and its {@link Guard}. It shares no array. */
public final class Draft {
  private static Function<Object, Draft> opener =
      batch -> {
        throw new IllegalArgumentException(batch + " is no WriteBatch");
      };

  private final BatchWriter writes = new BatchWriter();
  private final Set<KeyspaceId> keyspaces = new LinkedHashSet<>();
  private final List<Guard.Expectation> expectations = new ArrayList<>();
  private long expectedBytes;
  private int size;
  private boolean hasLifetimes;
  private boolean hasDeadlines;

  public Draft() {}

  /** Lets the engine reach the draft inside a public batch, which has no public way to it. */
  public static void openBatchesWith(Function<Object, Draft> draftOfBatch) {
    opener = draftOfBatch;
  }

  public static Draft of(Object batch) {
    return opener.apply(requireNonNull(batch, "batch"));
  }

  /** A null value is a deletion. */
  public Draft set(KeyspaceId keyspace, byte[] key, byte @Nullable [] value) {
    writes.add(keyspace.number(), key, value);
    return counted(keyspace);
  }

  /** The lifetime starts when the batch is written. */
  public Draft setFor(KeyspaceId keyspace, byte[] key, byte[] value, Duration lifetime) {
    if (requireNonNull(lifetime, "lifetime").isNegative() || lifetime.isZero()) {
      throw new IllegalArgumentException("a lifetime must be positive, not " + lifetime);
    }
    boolean endless = lifetime.toSeconds() >= Long.MAX_VALUE / 2000;
    addExpiring(
        keyspace,
        key,
        value,
        endless ? Long.MAX_VALUE : lifetime.plusNanos(999_999).toMillis(),
        hasDeadlines);
    hasLifetimes = true;
    return this;
  }

  public Draft setUntil(KeyspaceId keyspace, byte[] key, byte[] value, long deadline) {
    addExpiring(keyspace, key, value, deadline, hasLifetimes);
    hasDeadlines = true;
    return this;
  }

  /**
   * A lifetime waits in the place of its deadline, so {@link #encode} could not tell the two apart.
   */
  private void addExpiring(
      KeyspaceId keyspace, byte[] key, byte[] value, long millis, boolean mixed) {
    if (mixed) {
      throw new IllegalStateException("a batch cannot have both lifetimes and deadlines");
    }
    writes.addExpiring(keyspace.number(), key, requireNonNull(value, "value"), millis);
    counted(keyspace);
  }

  public Draft deleteRange(KeyspaceId keyspace, byte[] start, byte @Nullable [] end) {
    writes.addRangeDeletion(keyspace.number(), start, end);
    return counted(keyspace);
  }

  public Draft expect(KeyspaceId keyspace, byte[] key, byte @Nullable [] value, long deadline) {
    Limits.check("key", requireNonNull(key, "key").length, Limits.KEY_BYTES);
    long bytes = key.length + (value == null ? 0L : value.length);
    Limits.check("batch's conditions", expectedBytes + bytes, Limits.BATCH_BYTES);
    expectations.add(
        new Guard.Expectation(
            keyspace, key.clone(), value == null ? null : value.clone(), deadline));
    expectedBytes += bytes;
    keyspaces.add(keyspace);
    return this;
  }

  private Draft counted(KeyspaceId keyspace) {
    keyspaces.add(keyspace);
    size++;
    return this;
  }

  public int size() {
    return size;
  }

  public int bytes() {
    return writes.bytes();
  }

  public Collection<KeyspaceId> keyspaces() {
    return keyspaces;
  }

  public Guard guard() {
    return new Guard(List.copyOf(keyspaces), List.copyOf(expectations));
  }

  /** The log record, with each lifetime turned into a deadline. */
  public byte[] encode(LongSupplier clock) {
    byte[] batch = writes.toArray();
    long now = hasLifetimes ? clock.getAsLong() : 0;
    for (BatchReader write = new BatchReader(batch); hasLifetimes && write.next(); ) {
      if (write.kind() == ValueType.EXPIRING_PUT) {
        Bytes.putLong(
            batch,
            write.valueFrom(),
            Deadlines.after(now, Bytes.getLong(batch, write.valueFrom())));
      }
    }
    return batch;
  }
}
