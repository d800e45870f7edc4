package dev.varve.api;

import dev.varve.util.Printable;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value, from a scan. The arrays are the caller's to keep or change. Entries are
 * equal if the bytes of their keys and values are.
 *
 * @param key the key
 * @param value the value
 * @param expiresAt its deadline, if it has one
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
public record Entry(byte[] key, byte[] value, Optional<Instant> expiresAt) {
  /** An entry with no deadline. */
  public Entry(byte[] key, byte[] value) {
    this(key, value, Optional.empty());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Entry that
        && Arrays.equals(key, that.key)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(key) + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return Printable.quoted(key) + "=" + Printable.quoted(value);
  }
}
