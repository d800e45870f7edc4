package dev.varve.api;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Keys;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from a start, included, up to an end, excluded, as unsigned bytes. Immutable. */
public final class KeyRange {
  private static final KeyRange ALL = new KeyRange(Bytes.empty(), null);

  /** It may lie just past the end, so that the two adjustments can be made in either order. */
  private final byte[] start;

  private final byte @Nullable [] end;

  private KeyRange(byte[] start, byte @Nullable [] end) {
    this.start = start;
    this.end = end;
  }

  /** Every key. */
  public static KeyRange all() {
    return ALL;
  }

  /** {@code start} and every key after it. */
  public static KeyRange from(byte[] start) {
    return new KeyRange(requireNonNull(start, "start").clone(), null);
  }

  /** Every key before {@code end}. */
  public static KeyRange until(byte[] end) {
    return between(Bytes.empty(), end);
  }

  /**
   * From {@code start}, included, to {@code end}, excluded. Empty if they are equal.
   *
   * @throws IllegalArgumentException if {@code start} sorts after {@code end}
   */
  public static KeyRange between(byte[] start, byte[] end) {
    if (Keys.compare(requireNonNull(start, "start"), requireNonNull(end, "end")) > 0) {
      throw new IllegalArgumentException(
          "the start %s sorts after the end %s; a reverse scan takes them in ascending order too"
              .formatted(Printable.quoted(start), Printable.quoted(end)));
    }
    return new KeyRange(start.clone(), end.clone());
  }

  /** Every key that starts with {@code prefix}, the prefix itself included. */
  public static KeyRange prefix(byte[] prefix) {
    for (int i = requireNonNull(prefix, "prefix").length - 1; i >= 0; i--) {
      if (prefix[i] != (byte) 0xFF) {
        byte[] end = Arrays.copyOf(prefix, i + 1);
        end[i]++;
        return new KeyRange(prefix.clone(), end);
      }
    }
    return from(prefix);
  }

  /**
   * The same range without its start key. It is how a page goes on after the last key of another.
   * Longer keys that start with that key stay in.
   */
  public KeyRange excludingStart() {
    return new KeyRange(Keys.successor(start), end);
  }

  /**
   * The same range with its end key. Longer keys that start with that key stay out, so this is for
   * a bound that is a whole key, and not a prefix. A range that has no end stays as it is.
   */
  public KeyRange includingEnd() {
    return end == null ? this : new KeyRange(start, Keys.successor(end));
  }

  /** A copy of the first key of the range. The empty key sorts before all others. */
  public byte[] start() {
    return (end == null ? start : Keys.min(start, end)).clone();
  }

  /** A copy of the first key past the range, or null if the range has no end. */
  public byte @Nullable [] end() {
    return end == null ? null : end.clone();
  }

  /** Whether the key is in the range. */
  public boolean contains(byte[] key) {
    return Keys.compare(start, key) <= 0 && (end == null || Keys.compare(key, end) < 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyRange that
        && Arrays.equals(start(), that.start())
        && Arrays.equals(end, that.end);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(start()) + Arrays.hashCode(end);
  }

  @Override
  public String toString() {
    return "["
        + Printable.quoted(start())
        + ", "
        + (end == null ? "..." : Printable.quoted(end))
        + ")";
  }
}
