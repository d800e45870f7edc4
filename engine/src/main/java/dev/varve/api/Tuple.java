package dev.varve.api;

import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A key of several parts, for a {@link TupleCodec}. Tuples are equal if their parts are, arrays by
 * their contents.
 */
public final class Tuple {
  private final Object[] parts;

  private Tuple(Object[] parts) {
    this.parts = parts;
  }

  /** A tuple of these parts, none of which may be null. */
  public static Tuple of(Object... parts) {
    return new Tuple(List.of(parts).toArray());
  }

  /** The number of parts. */
  public int size() {
    return parts.length;
  }

  /**
   * The part at this index, counted from 0, as in {@code String city = key.get(0, String.class)}.
   */
  public <T> T get(int index, Class<T> type) {
    return type.cast(parts[index]);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tuple that && Arrays.deepEquals(parts, that.parts);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(parts);
  }

  @Override
  public String toString() {
    return Arrays.stream(parts)
        .map(part -> part instanceof byte[] bytes ? Printable.quoted(bytes) : part.toString())
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
