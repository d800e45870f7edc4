package dev.varve.map;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import org.jspecify.annotations.Nullable;

/** The entries of a {@link MapView}. Setting an entry's value writes it. */
final class EntrySet<K, V> extends AbstractSet<Map.Entry<K, V>> {
  private final MapView<K, V> map;

  EntrySet(MapView<K, V> map) {
    this.map = map;
  }

  @Override
  public Iterator<Map.Entry<K, V>> iterator() {
    return new PagedEntries(map.store, map.window, true)
        .mapped(
            entry ->
                new Live<>(
                    map,
                    map.decoder.key(entry.key()),
                    map.decoder.value(entry.key(), entry.value())));
  }

  @Override
  public Spliterator<Map.Entry<K, V>> spliterator() {
    return Spliterators.spliteratorUnknownSize(iterator(), Values.TRAITS | Spliterator.DISTINCT);
  }

  @Override
  public boolean contains(@Nullable Object other) {
    return other instanceof Map.Entry<?, ?> entry
        && entry.getKey() != null
        && entry.getValue() != null
        && Objects.deepEquals(entry.getValue(), map.get(entry.getKey()));
  }

  @Override
  public boolean remove(@Nullable Object other) {
    return other instanceof Map.Entry<?, ?> entry
        && entry.getKey() != null
        && map.remove(entry.getKey(), entry.getValue());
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

  @SuppressWarnings("serial") // A view is never serialized.
  private static final class Live<K, V> extends AbstractMap.SimpleEntry<K, V> {
    private final transient Map<K, V> map;

    Live(Map<K, V> map, K key, V value) {
      super(key, value);
      this.map = map;
    }

    @Override
    public V setValue(V value) {
      map.put(getKey(), value);
      return super.setValue(value);
    }
  }
}
