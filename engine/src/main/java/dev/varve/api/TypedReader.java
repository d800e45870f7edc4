package dev.varve.api;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The reads of a {@link TypedKeyspace}. Each is the {@link StoreReader} method of the same name.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed class TypedReader<K, V> permits TypedKeyspace {
  final Codec<K> keys;
  final Codec<V> values;
  private final StoreReader reader;

  TypedReader(StoreReader reader, Codec<K> keys, Codec<V> values) {
    this.reader = reader;
    this.keys = requireNonNull(keys, "keys");
    this.values = requireNonNull(values, "values");
  }

  /** The key's value, or null if the key is absent. */
  public @Nullable V get(K key) {
    return decode(reader.get(keys.encode(key)));
  }

  /** Whether the key has a value. */
  public boolean contains(K key) {
    return reader.contains(keys.encode(key));
  }

  /** The values of the keys at one moment, with null for each that is absent. */
  public List<@Nullable V> getAll(List<K> wanted) {
    List<@Nullable V> found = new ArrayList<>();
    for (byte[] value : reader.getAll(wanted.stream().map(keys::encode).toList())) {
      found.add(decode(value));
    }
    return found;
  }

  /** When the key expires. Empty if it is absent or has no deadline. */
  public Optional<Instant> expiresAt(K key) {
    return reader.expiresAt(keys.encode(key));
  }

  /** The entry with the greatest key that is at most this one, or null. */
  public Map.@Nullable Entry<K, V> floor(K key) {
    Entry entry = reader.floor(keys.encode(key));
    return entry == null ? null : decodeEntry(entry);
  }

  /** The entry with the least key that is at least this one, or null. */
  public Map.@Nullable Entry<K, V> ceiling(K key) {
    Entry entry = reader.ceiling(keys.encode(key));
    return entry == null ? null : decodeEntry(entry);
  }

  /** The entries of a range of encoded keys, in ascending order. Close the stream after use. */
  public Stream<Map.Entry<K, V>> scan(KeyRange range) {
    return reader.scan(range).stream().map(this::decodeEntry);
  }

  /** The entries of a range of encoded keys, in descending order. Close the stream after use. */
  public Stream<Map.Entry<K, V>> scanReverse(KeyRange range) {
    return reader.scanReverse(range).stream().map(this::decodeEntry);
  }

  /** A cursor on a range of encoded keys. It deals in bytes, so that it decodes nothing unasked. */
  public Cursor cursor(KeyRange range) {
    return reader.cursor(range);
  }

  final @Nullable V decode(byte @Nullable [] value) {
    return value == null ? null : values.decode(value);
  }

  private Map.Entry<K, V> decodeEntry(Entry entry) {
    return Map.entry(keys.decode(entry.key()), values.decode(entry.value()));
  }
}
