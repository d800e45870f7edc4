package dev.varve.api;

import dev.varve.base.Printable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key and its value, from a scan. The arrays are the caller's to keep or change. Entries are
 * equal if their bytes are.
 *
 * @param key the key
 * @param value the value
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
public record Entry(byte[] key, byte[] value) {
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
