package dev.varve.api;

import static java.util.Objects.requireNonNull;

import dev.varve.util.EntryDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The reads of a {@link TypedKeyspace}. Each is the {@link StoreReader} method of the same name. If
 * a codec fails on what is stored, an {@link IllegalArgumentException} names the key and the
 * keyspace.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed class TypedReader<K, V> permits TypedKeyspace {
  final Codec<K> keys;
  final Codec<V> values;
  final EntryDecoder<K, V> decoder;
  private final StoreReader reader;

  TypedReader(String keyspace, StoreReader reader, Codec<K> keys, Codec<V> values) {
    this.reader = reader;
    this.keys = requireNonNull(keys, "keys");
    this.values = requireNonNull(values, "values");
    this.decoder = new EntryDecoder<>(keyspace, keys::decode, values::decode);
  }

  /** The key's value, or null if the key is absent. */
  public @Nullable V get(K key) {
    byte[] encoded = keys.encode(key);
    return decoder.valueOrNull(encoded, reader.get(encoded));
  }

  /** Whether the key has a value. */
  public boolean contains(K key) {
    return reader.contains(keys.encode(key));
  }

  /** The values of the keys at one moment, with null for each that is absent. */
  public List<@Nullable V> getAll(List<K> wanted) {
    List<@Nullable V> found = new ArrayList<>();
    List<byte[]> encoded = wanted.stream().map(keys::encode).toList();
    for (byte[] value : reader.getAll(encoded)) {
      found.add(decoder.valueOrNull(encoded.get(found.size()), value));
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

  private Map.Entry<K, V> decodeEntry(Entry entry) {
    return Map.entry(decoder.key(entry.key()), decoder.value(entry.key(), entry.value()));
  }
}
