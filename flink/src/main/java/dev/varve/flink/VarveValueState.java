package dev.varve.flink;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.jspecify.annotations.Nullable;

/** One object for each key and namespace. */
final class VarveValueState<K, N, V> extends VarveState<K, N, V>
    implements InternalValueState<K, N, V> {
  private final Supplier<V> defaultValue;

  VarveValueState(
      StoredState state, StateKeys<K, N> keys, TypeSerializer<V> values, Supplier<V> defaultValue) {
    super(state, keys, values);
    this.defaultValue = defaultValue;
  }

  @Override
  public @Nullable V value() throws IOException {
    V value = read(key());
    return value != null ? value : defaultValue.get();
  }

  @Override
  public void update(@Nullable V value) throws IOException {
    if (value == null) {
      clear();
    } else {
      write(key(), value);
    }
  }
}
