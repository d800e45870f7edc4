package dev.varve.flink;

import dev.varve.api.Keyspace;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.jspecify.annotations.Nullable;

/** What all kinds of state have in common: the entry of the current key and namespace. */
abstract class VarveState<K, N, V> implements InternalKvState<K, N, V> {
  final StoredState state;
  final Keyspace keyspace;
  final StateKeys<K, N> keys;
  final DataInputDeserializer in = new DataInputDeserializer();
  final DataOutputSerializer out = new DataOutputSerializer(128);

  @SuppressWarnings("NullAway.Init") // Flink sets it before any other call.
  N namespace;

  private final TypeSerializer<V> values;

  VarveState(StoredState state, StateKeys<K, N> keys, TypeSerializer<V> values) {
    this.state = state;
    this.keyspace = state.keyspace;
    this.keys = keys;
    this.values = values;
  }

  final byte[] key() {
    return keys.current(namespace);
  }

  /** For the kinds that store one object under a key. */
  final @Nullable V read(byte[] key) throws IOException {
    byte[] stored = keyspace.get(key);
    if (stored == null) {
      return null;
    }
    in.setBuffer(stored);
    return values.deserialize(in);
  }

  final void write(byte[] key, V value) throws IOException {
    out.clear();
    values.serialize(value, out);
    state.put(key, out.getCopyOfBuffer());
  }

  /** Moves the sources' objects into the target, as when session windows join. */
  final void merge(N target, @Nullable Collection<N> sources, ReduceFunction<V> combine)
      throws Exception {
    V merged = null;
    for (N source : sources == null ? List.<N>of() : sources) {
      V value = source == null ? null : read(keys.current(source));
      if (value != null) {
        keyspace.delete(keys.current(source));
        merged = merged == null ? value : combine.reduce(merged, value);
      }
    }
    if (merged != null) {
      // The order of the operands, and the namespace that is left, are those of RocksDB's backend.
      namespace = target;
      V present = read(key());
      write(key(), present == null ? merged : combine.reduce(merged, present));
    }
  }

  @Override
  public void clear() {
    keyspace.delete(key());
  }

  @Override
  public final void setCurrentNamespace(N namespace) {
    this.namespace = namespace;
  }

  @Override
  public final TypeSerializer<K> getKeySerializer() {
    return keys.keys;
  }

  @Override
  public final TypeSerializer<N> getNamespaceSerializer() {
    return keys.namespaces;
  }

  @Override
  public final TypeSerializer<V> getValueSerializer() {
    return values;
  }

  /** For queryable state, which asks on other threads. */
  @Override
  public final byte @Nullable [] getSerializedValue(
      byte[] query,
      TypeSerializer<K> ownKeys,
      TypeSerializer<N> ownNamespaces,
      TypeSerializer<V> ownValues)
      throws IOException {
    Tuple2<K, N> asked =
        KvStateSerializer.deserializeKeyAndNamespace(query, ownKeys, ownNamespaces);
    return answer(keys.of(asked.f0, ownKeys, asked.f1, ownNamespaces));
  }

  byte @Nullable [] answer(byte[] key) throws IOException {
    byte[] stored = keyspace.get(key);
    return stored == null ? null : state.toCanonical(stored);
  }

  /** Flink takes this to mean that the backend removes expired state by itself. */
  @Override
  public final StateIncrementalVisitor<K, N, V> getStateIncrementalVisitor(int entries) {
    throw new UnsupportedOperationException("Varve removes expired state in the background");
  }
}
