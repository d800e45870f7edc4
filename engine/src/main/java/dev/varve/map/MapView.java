package dev.varve.map;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.base.Keys;
import dev.varve.task.Retry;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** A window of a keyspace as a sorted map. It has no state of its own. */
public final class MapView<K, V> extends CodedMap<K, V> {
  private MapView(MapSource store, Codec<K> keys, Codec<V> values, Window window) {
    super(store, keys, values, window);
  }

  public static <K, V> ConcurrentNavigableMap<K, V> of(
      MapSource store, Codec<K> keys, Codec<V> values) {
    return new MapView<>(
        store, requireNonNull(keys, "keys"), requireNonNull(values, "values"), Window.ALL);
  }

  private MapView<K, V> through(Window other) {
    return new MapView<>(store, keys, values, other);
  }

  private Window.Bound bound(K key, boolean inclusive) {
    return new Window.Bound(encode(keys, key), inclusive);
  }

  private Window.Bound innerBound(K key, boolean inclusive) {
    Window.Bound bound = bound(key, inclusive);
    if (!window.admits(bound)) {
      throw new IllegalArgumentException("the key " + key + " is outside this view's range");
    }
    return bound;
  }

  @Override
  public Comparator<? super K> comparator() {
    Comparator<K> ascending = (a, b) -> Keys.compare(encode(keys, a), encode(keys, b));
    return window.descending() ? ascending.reversed() : ascending;
  }

  @Override
  public ConcurrentNavigableMap<K, V> descendingMap() {
    return through(window.reversed());
  }

  @Override
  public ConcurrentNavigableMap<K, V> subMap(
      K from, boolean fromInclusive, K to, boolean toInclusive) {
    if (comparator().compare(from, to) > 0) {
      throw new IllegalArgumentException("the key " + from + " comes after " + to);
    }
    return through(window.from(innerBound(from, fromInclusive)).upTo(innerBound(to, toInclusive)));
  }

  @Override
  public ConcurrentNavigableMap<K, V> subMap(K from, K to) {
    return subMap(from, true, to, false);
  }

  @Override
  public ConcurrentNavigableMap<K, V> headMap(K to, boolean inclusive) {
    return through(window.upTo(innerBound(to, inclusive)));
  }

  @Override
  public ConcurrentNavigableMap<K, V> headMap(K to) {
    return headMap(to, false);
  }

  @Override
  public ConcurrentNavigableMap<K, V> tailMap(K from, boolean inclusive) {
    return through(window.from(innerBound(from, inclusive)));
  }

  @Override
  public ConcurrentNavigableMap<K, V> tailMap(K from) {
    return tailMap(from, true);
  }

  private Map.@Nullable Entry<K, V> firstOf(Window part, boolean remove) {
    try (Retry retry = remove ? store.retrying(part.range()) : Retry.NONE) {
      for (; ; retry.afterConflict()) {
        PagedEntries entries = new PagedEntries(store, part, true);
        if (!entries.hasNext()) {
          return null;
        }
        var first = entries.next();
        // Decoding comes first, so that an entry that cannot be decoded is not lost.
        var decoded =
            new SimpleImmutableEntry<>(
                decoder.key(first.key().clone()),
                decoder.value(first.key(), first.value().clone()));
        if (!remove || store.compareAndSet(first.key(), first.value(), null)) {
          return decoded;
        }
      }
    }
  }

  private @Nullable K firstKeyOf(Window part) {
    PagedEntries entries = new PagedEntries(store, part, false);
    return entries.hasNext() ? decoder.key(entries.next().key()) : null;
  }

  @Nullable K pollFirstKey(Window part) {
    try (Retry retry = store.retrying(part.range())) {
      for (; ; retry.afterConflict()) {
        PagedEntries entries = new PagedEntries(store, part, false);
        if (!entries.hasNext()) {
          return null;
        }
        byte[] first = entries.next().key();
        K decoded = decoder.key(first.clone());
        if (store.deleteIfPresent(first)) {
          return decoded;
        }
      }
    }
  }

  private K existingKey(@Nullable K key) {
    if (key == null) {
      throw new NoSuchElementException("the map is empty");
    }
    return key;
  }

  @Override
  public Map.@Nullable Entry<K, V> firstEntry() {
    return firstOf(window, false);
  }

  @Override
  public Map.@Nullable Entry<K, V> lastEntry() {
    return firstOf(window.reversed(), false);
  }

  @Override
  public Map.@Nullable Entry<K, V> pollFirstEntry() {
    return firstOf(window, true);
  }

  @Override
  public Map.@Nullable Entry<K, V> pollLastEntry() {
    return firstOf(window.reversed(), true);
  }

  @Override
  public Map.@Nullable Entry<K, V> ceilingEntry(K key) {
    return firstOf(window.from(bound(key, true)), false);
  }

  @Override
  public Map.@Nullable Entry<K, V> higherEntry(K key) {
    return firstOf(window.from(bound(key, false)), false);
  }

  @Override
  public Map.@Nullable Entry<K, V> floorEntry(K key) {
    return firstOf(window.reversed().from(bound(key, true)), false);
  }

  @Override
  public Map.@Nullable Entry<K, V> lowerEntry(K key) {
    return firstOf(window.reversed().from(bound(key, false)), false);
  }

  @Override
  public K firstKey() {
    return existingKey(firstKeyOf(window));
  }

  @Override
  public K lastKey() {
    return existingKey(firstKeyOf(window.reversed()));
  }

  @Override
  public @Nullable K ceilingKey(K key) {
    return firstKeyOf(window.from(bound(key, true)));
  }

  @Override
  public @Nullable K higherKey(K key) {
    return firstKeyOf(window.from(bound(key, false)));
  }

  @Override
  public @Nullable K floorKey(K key) {
    return firstKeyOf(window.reversed().from(bound(key, true)));
  }

  @Override
  public @Nullable K lowerKey(K key) {
    return firstKeyOf(window.reversed().from(bound(key, false)));
  }

  @Override
  public NavigableSet<K> keySet() {
    return new KeySet<>(this);
  }

  @Override
  public NavigableSet<K> navigableKeySet() {
    return keySet();
  }

  @Override
  public NavigableSet<K> descendingKeySet() {
    return descendingMap().keySet();
  }

  @Override
  public Set<Map.Entry<K, V>> entrySet() {
    return new EntrySet<>(this);
  }

  @Override
  public Collection<V> values() {
    return new Values<>(this);
  }
}
