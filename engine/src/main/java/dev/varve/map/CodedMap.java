package dev.varve.map;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codec;
import dev.varve.api.Cursor;
import dev.varve.task.Retry;
import dev.varve.util.EntryDecoder;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The methods of a map view that concern one key, or all of them. {@link MapView} adds the order.
 */
abstract class CodedMap<K, V> extends AbstractMap<K, V> implements ConcurrentNavigableMap<K, V> {
  final MapSource store;
  final Codec<K> keys;
  final Codec<V> values;
  final EntryDecoder<K, V> decoder;
  final Window window;

  CodedMap(MapSource store, Codec<K> keys, Codec<V> values, Window window) {
    this.store = store;
    this.keys = keys;
    this.values = values;
    this.decoder = new EntryDecoder<>(store.keyspaceName(), keys::decode, values::decode);
    this.window = window;
  }

  @SuppressWarnings("unchecked") // An object of another type makes the codec throw, as Map allows.
  static <T> byte[] encode(Codec<T> codec, Object value) {
    return codec.encode((T) requireNonNull(value));
  }

  private byte[] writableKey(K key) {
    byte[] encoded = encode(keys, key);
    if (!window.contains(encoded)) {
      throw new IllegalArgumentException("the key " + key + " is outside this view's range");
    }
    return encoded;
  }

  /** Writes {@code value} if the old one passes the test, and returns the old one either way. */
  private @Nullable V exchange(
      byte[] key, byte @Nullable [] value, Predicate<byte @Nullable []> test) {
    try (Retry retry = store.retrying(key)) {
      for (; ; retry.afterConflict()) {
        byte[] old = store.get(key);
        V decoded = decoder.valueOrNull(key, old == null ? null : old.clone());
        if (!test.test(old) || store.compareAndSet(key, old, value)) {
          return decoded;
        }
      }
    }
  }

  @Override
  public @Nullable V get(Object key) {
    byte[] encoded = encode(keys, key);
    return window.contains(encoded) ? decoder.valueOrNull(encoded, store.get(encoded)) : null;
  }

  @Override
  public boolean containsKey(Object key) {
    byte[] encoded = encode(keys, key);
    return window.contains(encoded) && store.contains(encoded);
  }

  @Override
  public @Nullable V put(K key, V value) {
    return exchange(writableKey(key), encode(values, value), old -> true);
  }

  @Override
  public @Nullable V putIfAbsent(K key, V value) {
    return exchange(writableKey(key), encode(values, value), Objects::isNull);
  }

  @Override
  public @Nullable V remove(Object key) {
    byte[] encoded = encode(keys, key);
    return window.contains(encoded) ? exchange(encoded, null, Objects::nonNull) : null;
  }

  @Override
  public boolean remove(Object key, @Nullable Object value) {
    byte[] encoded = encode(keys, key);
    return value != null && window.contains(encoded) && swapIfEqual(encoded, value, null);
  }

  @Override
  public @Nullable V replace(K key, V value) {
    return exchange(writableKey(key), encode(values, value), Objects::nonNull);
  }

  @Override
  public boolean replace(K key, V expected, V value) {
    return swapIfEqual(writableKey(key), expected, encode(values, value));
  }

  /**
   * A codec may read older bytes that it would now write differently, so equal values count too.
   */
  private boolean swapIfEqual(byte[] key, Object expected, byte @Nullable [] value) {
    byte[] encoded = encode(values, expected);
    try (Retry retry = store.retrying(key)) {
      for (; ; retry.afterConflict()) {
        byte[] old = store.get(key);
        if (old == null
            || (!Arrays.equals(old, encoded)
                && !expected.equals(decoder.value(key, old.clone())))) {
          return false;
        } else if (store.compareAndSet(key, old, value)) {
          return true;
        }
      }
    }
  }

  @Override
  public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
    requireNonNull(function);
    keySet()
        .forEach(
            key -> computeIfPresent(key, (same, old) -> requireNonNull(function.apply(key, old))));
  }

  @Override
  public @Nullable V compute(
      K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
    requireNonNull(function);
    byte[] encoded = writableKey(key);
    return decoder.valueOrNull(
        encoded,
        store.compute(
            encoded,
            old -> {
              V result = function.apply(key, decoder.valueOrNull(encoded, old));
              return result == null ? null : encode(values, result);
            }));
  }

  @Override
  public @Nullable V computeIfPresent(
      K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
    requireNonNull(function);
    return window.contains(encode(keys, key))
        ? compute(key, (same, old) -> old == null ? null : function.apply(key, old))
        : null;
  }

  @Override
  public @Nullable V merge(
      K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
    requireNonNull(value);
    requireNonNull(function);
    return compute(key, (same, old) -> old == null ? value : function.apply(old, value));
  }

  @Override
  public abstract NavigableSet<K> keySet();

  @Override
  public void clear() {
    store.deleteRange(window.range());
  }

  @Override
  public boolean isEmpty() {
    return !new PagedEntries(store, window, false).hasNext();
  }

  @Override
  public int size() {
    int count = 0;
    try (Cursor keysOnly = store.cursor(window.range())) {
      for (keysOnly.seekFirst(); keysOnly.isValid() && count < Integer.MAX_VALUE; keysOnly.next()) {
        count++;
      }
    }
    return count;
  }
}
