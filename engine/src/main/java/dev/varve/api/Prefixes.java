package dev.varve.api;

import dev.varve.base.Limits;
import dev.varve.base.PrefixRule;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says which start of a key is its prefix, for {@link FilterPolicy#withPrefixes(Prefixes)}. A key
 * that is too short, or lacks the delimiter, has no prefix, and is stored and found as any other.
 */
public final class Prefixes {
  /** The kinds of rule. */
  public enum Kind {
    /** {@link #upTo}. */
    DELIMITER,
    /** {@link #ofLength}. */
    LENGTH,
    /** {@link #ofTupleParts}. */
    TUPLE_PARTS
  }

  private final Kind kind;
  private final int parameter;

  private Prefixes(Kind kind, int parameter) {
    this.kind = kind;
    this.parameter = parameter;
  }

  /**
   * Up to and including the first such byte: with {@code '/'}, the prefix of "ada/7/x" is "ada/".
   */
  public static Prefixes upTo(byte delimiter) {
    return new Prefixes(Kind.DELIMITER, delimiter & 0xFF);
  }

  /** The first so many bytes, from 1 to 65,536. */
  public static Prefixes ofLength(int bytes) {
    return new Prefixes(Kind.LENGTH, checked("length", bytes));
  }

  /**
   * The first so many parts of a {@link TupleCodec}'s keys. With 1, it also suits a {@link
   * PairCodec}'s.
   */
  public static Prefixes ofTupleParts(int parts) {
    return new Prefixes(Kind.TUPLE_PARTS, checked("parts", parts));
  }

  private static int checked(String name, int number) {
    if (number < 1 || number > Limits.KEY_BYTES) {
      throw new IllegalArgumentException(
          "a prefix's " + name + " must be from 1 to " + Limits.KEY_BYTES + ", not " + number);
    }
    return number;
  }

  /** The kind of rule. */
  public Kind kind() {
    return kind;
  }

  /** The delimiter from 0 to 255, the length, or the number of parts. */
  public int parameter() {
    return parameter;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Prefixes that && kind == that.kind && parameter == that.parameter;
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, parameter);
  }

  @Override
  public String toString() {
    return new PrefixRule(PrefixRule.Kind.valueOf(kind.name()), parameter).toString();
  }
}
