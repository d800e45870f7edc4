package dev.varve.flink;

import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.jspecify.annotations.Nullable;

/** An accumulator of type {@code A}, which takes values {@code I} and yields a result {@code O}. */
final class VarveAggregatingState<K, N, I, A, O> extends VarveState<K, N, A>
    implements InternalAggregatingState<K, N, I, A, O> {
  private final AggregateFunction<I, A, O> function;

  VarveAggregatingState(
      StoredState state,
      StateKeys<K, N> keys,
      TypeSerializer<A> accumulators,
      AggregateFunction<I, A, O> function) {
    super(state, keys, accumulators);
    this.function = function;
  }

  @Override
  public @Nullable O get() throws IOException {
    A accumulator = getInternal();
    return accumulator == null ? null : function.getResult(accumulator);
  }

  @Override
  public void add(I value) throws IOException {
    byte[] key = key();
    A accumulator = read(key);
    write(
        key, function.add(value, accumulator == null ? function.createAccumulator() : accumulator));
  }

  @Override
  public void mergeNamespaces(N target, @Nullable Collection<N> sources) throws Exception {
    merge(target, sources, function::merge);
  }

  @Override
  public @Nullable A getInternal() throws IOException {
    return read(key());
  }

  @Override
  public void updateInternal(A accumulator) throws IOException {
    write(key(), accumulator);
  }
}
