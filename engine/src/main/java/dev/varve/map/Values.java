package dev.varve.map;

import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;

/** The values of a {@link MapView}. */
final class Values<V> extends AbstractCollection<V> {
  /** Not sized: a stream would count first, and then fail if a write got in between. */
  static final int TRAITS = Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT;

  private final MapView<?, V> map;

  Values(MapView<?, V> map) {
    this.map = map;
  }

  @Override
  public Iterator<V> iterator() {
    return new PagedEntries(map.store, map.window, true)
        .mapped(entry -> map.decoder.value(entry.key(), entry.value()));
  }

  @Override
  public Spliterator<V> spliterator() {
    return Spliterators.spliteratorUnknownSize(iterator(), TRAITS);
  }

  @Override
  public int size() {
    return map.size();
  }

  @Override
  public boolean isEmpty() {
    return map.isEmpty();
  }

  @Override
  public void clear() {
    map.clear();
  }
}
