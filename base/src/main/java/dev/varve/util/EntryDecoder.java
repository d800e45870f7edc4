package dev.varve.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the keys and values of one keyspace. A codec sees only bytes, so when it fails, this adds
 * which entry they came from.
 *
 * @param keyspace its name, which is empty for the store's own keys
 */
public record EntryDecoder<K, V>(
    String keyspace, Function<byte[], K> keys, Function<byte[], V> values) {

  public K key(byte[] key) {
    try {
      return keys.apply(key);
    } catch (RuntimeException e) {
      throw failure("the key " + Printable.quoted(key), e);
    }
  }

  public V value(byte[] key, byte[] value) {
    try {
      return values.apply(value);
    } catch (RuntimeException e) {
      throw failure("the value of the key " + Printable.quoted(readable(key)), e);
    }
  }

  public @Nullable V valueOrNull(byte[] key, byte @Nullable [] value) {
    return value == null ? null : value(key, value);
  }

  /** The key as its owner knows it, if it decodes. */
  private byte[] readable(byte[] key) {
    try {
      K decoded = keys.apply(key.clone());
      return decoded instanceof byte[] ? key : String.valueOf(decoded).getBytes(UTF_8);
    } catch (RuntimeException e) {
      return key;
    }
  }

  private IllegalArgumentException failure(String what, RuntimeException cause) {
    return new IllegalArgumentException(
        "%s%s does not decode: %s"
            .formatted(
                what,
                keyspace.isEmpty()
                    ? ""
                    : " in the keyspace " + Printable.quoted(keyspace.getBytes(UTF_8)),
                cause instanceof IllegalArgumentException ? cause.getMessage() : cause),
        cause);
  }
}
