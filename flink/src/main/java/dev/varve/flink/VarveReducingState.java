package dev.varve.flink;

import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.jspecify.annotations.Nullable;

/** One object, into which each added one is folded at once. */
final class VarveReducingState<K, N, V> extends VarveState<K, N, V>
    implements InternalReducingState<K, N, V> {
  private final ReduceFunction<V> function;

  VarveReducingState(
      StoredState state,
      StateKeys<K, N> keys,
      TypeSerializer<V> values,
      ReduceFunction<V> function) {
    super(state, keys, values);
    this.function = function;
  }

  @Override
  public @Nullable V get() throws IOException {
    return getInternal();
  }

  @Override
  public void add(V value) throws Exception {
    byte[] key = key();
    V present = read(key);
    write(key, present == null ? value : function.reduce(present, value));
  }

  @Override
  public void mergeNamespaces(N target, @Nullable Collection<N> sources) throws Exception {
    merge(target, sources, function);
  }

  @Override
  public @Nullable V getInternal() throws IOException {
    return read(key());
  }

  @Override
  public void updateInternal(V value) throws IOException {
    write(key(), value);
  }
}
