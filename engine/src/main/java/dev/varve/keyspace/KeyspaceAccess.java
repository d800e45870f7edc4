package dev.varve.keyspace;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.api.Estimate;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.base.Deadlines;
import dev.varve.batch.BatchWriter;
import dev.varve.batch.Draft;
import dev.varve.batch.Guard;
import dev.varve.batch.KeyspaceId;
import dev.varve.map.MapView;
import dev.varve.read.Current;
import dev.varve.read.ReadPath;
import dev.varve.read.Reads;
import dev.varve.write.WritePath;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** The verbs of one keyspace. Every write is a batch, and every conditional one has a guard. */
final class KeyspaceAccess extends Reads implements Keyspace, KeyspaceId.Holder {
  private final ReadPath reads;
  private final WritePath writes;
  private final KeyspaceId id;
  private final Guard unlessDropped;

  KeyspaceAccess(ReadPath reads, WritePath writes, KeyspaceId id) {
    super(reads, id);
    this.reads = reads;
    this.writes = writes;
    this.id = id;
    this.unlessDropped =
        id.equals(KeyspaceId.DEFAULT) ? Guard.NONE : new Guard(List.of(id), List.of());
  }

  @Override
  public KeyspaceId id() {
    return id;
  }

  @Override
  public String name() {
    return id.name();
  }

  @Override
  public void put(byte[] key, byte[] value) {
    writes.write(
        BatchWriter.single(id.number(), key, requireNonNull(value, "value")), unlessDropped);
  }

  @Override
  public void put(byte[] key, byte[] value, Duration lifetime) {
    writes.write(new Draft().setFor(id, key, value, lifetime));
  }

  @Override
  public void delete(byte[] key) {
    writes.write(BatchWriter.single(id.number(), key, null), unlessDropped);
  }

  @Override
  public void deleteRange(KeyRange range) {
    writes.write(new Draft().deleteRange(id, requireNonNull(range, "range").start(), range.end()));
  }

  @Override
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return writes.write(
        new Draft().expect(id, key, expected, Guard.ANY_DEADLINE).set(id, key, value));
  }

  @Override
  public boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime) {
    return writes.write(
        new Draft().expect(id, key, expected, Guard.ANY_DEADLINE).setFor(id, key, value, lifetime));
  }

  @Override
  public byte @Nullable [] compute(byte[] key, Remapping function) {
    requireNonNull(function, "function");
    while (true) {
      Current old = reads.current(id, key);
      // The deadline is expected too, or a renewal with the same value would be undone.
      Draft draft = new Draft().expect(id, key, old.value(), old.deadline());
      byte[] value = function.apply(old.value());
      if (value != null && old.deadline() != Deadlines.NEVER) {
        draft.setUntil(id, key, value, old.deadline());
      } else if (value != null || old.value() != null) {
        draft.set(id, key, value);
      }
      if (writes.write(draft)) {
        return value;
      }
    }
  }

  @Override
  public Estimate estimate(KeyRange range) {
    return reads.estimate(id, range);
  }

  @Override
  public <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
    return MapView.of(this, keys, values);
  }

  @Override
  public String toString() {
    return "Keyspace[" + name() + "]";
  }
}
