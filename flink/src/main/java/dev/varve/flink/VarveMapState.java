package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.jspecify.annotations.Nullable;

/** A map with a stored entry for each of its keys, so that it may be larger than the heap. */
final class VarveMapState<K, N, U, V> extends VarveState<K, N, Map<U, V>>
    implements InternalMapState<K, N, U, V> {
  private static final int PAGE_ENTRIES = 128;
  private static final int PAGE_BYTES = 1 << 20;

  private final TypeSerializer<U> mapKeys;
  private final TypeSerializer<V> mapValues;
  private final MapPrefixes prefixes;

  VarveMapState(
      StoredState state, StateKeys<K, N> keys, MapSerializer<U, V> maps, MapPrefixes prefixes) {
    super(state, keys, maps);
    this.prefixes = prefixes;
    this.mapKeys = maps.getKeySerializer();
    this.mapValues = maps.getValueSerializer();
  }

  private byte[] key(U mapKey) throws IOException {
    return keys.current(namespace, mapKey, mapKeys);
  }

  @Override
  public @Nullable V get(U mapKey) throws IOException {
    byte[] stored = keyspace.get(key(mapKey));
    return stored == null ? null : decode(stored);
  }

  @Override
  public boolean contains(U mapKey) throws IOException {
    return keyspace.contains(key(mapKey));
  }

  @Override
  public void put(U mapKey, @Nullable V value) throws IOException {
    state.put(key(mapKey), encode(value));
  }

  @Override
  public void putAll(@Nullable Map<U, V> map) throws IOException {
    for (Map.Entry<U, V> entry : (map == null ? Map.<U, V>of() : map).entrySet()) {
      put(entry.getKey(), entry.getValue());
    }
  }

  @Override
  public void remove(U mapKey) throws IOException {
    keyspace.delete(key(mapKey));
  }

  @Override
  public boolean isEmpty() {
    try (Cursor cursor = keyspace.cursor(prefixes.walk(key()))) {
      return !cursor.seekFirst();
    }
  }

  /** Most maps are small or empty, and a range tombstone for each would cost every later read. */
  @Override
  public void clear() {
    try (Cursor cursor = keyspace.cursor(prefixes.walk(key()))) {
      for (cursor.seekFirst(); cursor.isValid(); cursor.next()) {
        keyspace.delete(cursor.key());
      }
    }
  }

  @Override
  public Iterator<Map.Entry<U, V>> iterator() {
    return new Entries<>(key(), entry -> entry);
  }

  @Override
  public Iterable<Map.Entry<U, V>> entries() {
    return this::iterator;
  }

  @Override
  public Iterable<U> keys() {
    byte[] prefix = key();
    return () -> new Entries<>(prefix, Map.Entry::getKey);
  }

  @Override
  public Iterable<V> values() {
    byte[] prefix = key();
    return () -> new Entries<>(prefix, Map.Entry::getValue);
  }

  /** The answer to a query is each map key followed by its value, both just as they are stored. */
  @Override
  byte @Nullable [] answer(byte[] prefix) throws IOException {
    DataOutputSerializer answer = new DataOutputSerializer(128);
    try (Scan entries = keyspace.scan(KeyRange.prefix(prefix))) {
      for (Entry entry : entries) {
        answer.write(entry.key(), prefix.length, entry.key().length - prefix.length);
        answer.write(entry.value(), 0, entry.value()[0] == 0 ? entry.value().length : 1);
      }
    }
    return answer.length() == 0 ? null : answer.getCopyOfBuffer();
  }

  private byte[] encode(@Nullable V value) throws IOException {
    out.clear();
    out.writeBoolean(value == null);
    if (value != null) {
      mapValues.serialize(value, out);
    }
    return out.getCopyOfBuffer();
  }

  private @Nullable V decode(byte[] stored) throws IOException {
    in.setBuffer(stored);
    return in.readBoolean() ? null : mapValues.deserialize(in);
  }

  /** Flink never closes an iterator, so this reads a page at a time and holds nothing open. */
  private final class Entries<T> implements Iterator<T> {
    private final int prefixLength;
    private final Function<Map.Entry<U, V>, T> part;
    private final ArrayDeque<MapEntry> page = new ArrayDeque<>();
    private @Nullable KeyRange rest;
    private @Nullable MapEntry last;

    Entries(byte[] prefix, Function<Map.Entry<U, V>, T> part) {
      this.prefixLength = prefix.length;
      this.part = part;
      this.rest = prefixes.walk(prefix);
    }

    @Override
    public boolean hasNext() {
      if (page.isEmpty() && rest != null) {
        try (Cursor cursor = keyspace.cursor(rest)) {
          long bytes = 0;
          for (cursor.seekFirst();
              cursor.isValid() && page.size() < PAGE_ENTRIES && bytes < PAGE_BYTES;
              cursor.next()) {
            page.add(new MapEntry(prefixLength, cursor.key(), cursor.value()));
            bytes += page.getLast().storedValue.length;
          }
          rest =
              cursor.isValid()
                  ? KeyRange.between(page.getLast().storedKey, requireNonNull(rest.end()))
                      .excludingStart()
                  : null;
        }
      }
      return !page.isEmpty();
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      last = page.remove();
      return part.apply(last);
    }

    @Override
    public void remove() {
      if (last == null || last.removed) {
        throw new IllegalStateException("remove must follow next");
      }
      last.removed = true;
      keyspace.delete(last.storedKey);
    }
  }

  /** It is decoded only when it is asked, since many loops look at the keys alone. */
  private final class MapEntry implements Map.Entry<U, V> {
    private final int prefixLength;
    private final byte[] storedKey;
    private byte[] storedValue;
    private @Nullable U mapKey;
    private @Nullable V value;
    private boolean removed;

    MapEntry(int prefixLength, byte[] storedKey, byte[] storedValue) {
      this.prefixLength = prefixLength;
      this.storedKey = storedKey;
      this.storedValue = storedValue;
    }

    @Override
    public U getKey() {
      try {
        if (mapKey == null) {
          in.setBuffer(storedKey, prefixLength, storedKey.length - prefixLength);
          mapKey = mapKeys.deserialize(in);
        }
        return mapKey;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public @Nullable V getValue() {
      try {
        if (value == null) {
          value = decode(storedValue);
        }
        return removed ? null : value;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public @Nullable V setValue(@Nullable V newValue) {
      if (removed) {
        throw new IllegalStateException("the entry has been removed");
      }
      V old = getValue();
      try {
        storedValue = encode(newValue);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      state.put(storedKey, storedValue);
      value = newValue;
      return old;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Map.Entry<?, ?> that
          && Objects.equals(getKey(), that.getKey())
          && Objects.equals(getValue(), that.getValue());
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(getKey()) ^ Objects.hashCode(getValue());
    }

    @Override
    public String toString() {
      return getKey() + "=" + getValue();
    }
  }
}
