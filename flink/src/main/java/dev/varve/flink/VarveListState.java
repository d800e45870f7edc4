package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.jspecify.annotations.Nullable;

/** A list as one value, to which an add appends without reading it. */
final class VarveListState<K, N, E> extends VarveState<K, N, List<E>>
    implements InternalListState<K, N, E> {
  private final TypeSerializer<E> elements;
  private final ListDelimitedSerializer reader = new ListDelimitedSerializer();

  VarveListState(StoredState state, StateKeys<K, N> keys, ListSerializer<E> lists) {
    super(state, keys, lists);
    this.elements = lists.getElementSerializer();
  }

  @Override
  public @Nullable Iterable<E> get() throws IOException {
    return getInternal();
  }

  @Override
  public @Nullable List<E> getInternal() throws IOException {
    return reader.deserializeList(keyspace.get(key()), elements);
  }

  @Override
  public void add(E element) throws IOException {
    addAll(Collections.singletonList(element));
  }

  @Override
  public void addAll(List<E> more) throws IOException {
    if (!more.isEmpty()) {
      state.appendInPieces(key(), encode(more), 0);
    }
  }

  @Override
  public void update(List<E> list) throws IOException {
    if (list.isEmpty()) {
      clear();
    } else {
      state.putInPieces(key(), encode(list));
    }
  }

  @Override
  public void updateInternal(List<E> list) throws IOException {
    update(list);
  }

  @Override
  public void mergeNamespaces(N target, @Nullable Collection<N> sources) {
    for (N source : sources == null ? List.<N>of() : sources) {
      byte[] stored = source == null ? null : keyspace.get(keys.current(source));
      if (stored != null) {
        keyspace.delete(keys.current(source));
        state.appendInPieces(keys.current(target), stored, 0);
      }
    }
  }

  private byte[] encode(List<E> list) throws IOException {
    out.clear();
    for (E element : list) {
      elements.serialize(requireNonNull(element, "a ListState cannot hold null"), out);
      out.write(StoredState.COMMA);
    }
    return out.getCopyOfBuffer();
  }
}
