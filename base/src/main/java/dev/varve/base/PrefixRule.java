package dev.varve.base;

import dev.varve.util.Printable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Says how much of a key is its prefix. A key that is too short, or lacks the delimiter, has none.
 *
 * <p>Every kind of rule decides from the prefix's own bytes. So if one key has the prefix {@code
 * p}, then every key that starts with {@code p} has it, and those keys are one unbroken range. That
 * is what lets a filter of prefixes answer for a range, whichever way it is walked.
 */
public record PrefixRule(Kind kind, int parameter) {
  /** The code is stored. */
  public enum Kind {
    /** Up to and including the first byte that equals the parameter. */
    DELIMITER(1),
    /** That many bytes. */
    LENGTH(2),
    /**
     * That many parts of a tuple. A part ends in {@code 00 00}, and has {@code 00 FF} for a zero.
     */
    TUPLE_PARTS(3);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  /**
   * The length of the prefix of a stored key, with its keyspace's id in front; -1 if it has none.
   */
  public int lengthIn(byte[] bytes, int from, int length) {
    int start = from + StoredKey.prefixBytes(bytes, from, length);
    int end = from + length;
    int found =
        switch (kind) {
          case LENGTH -> parameter <= end - start ? start + parameter : -1;
          case DELIMITER -> pastDelimiter(bytes, start, end);
          case TUPLE_PARTS -> pastParts(bytes, start, end);
        };
    return found < 0 ? -1 : found - from;
  }

  private int pastDelimiter(byte[] bytes, int start, int end) {
    for (int i = start; i < end; i++) {
      if (bytes[i] == (byte) parameter) {
        return i + 1;
      }
    }
    return -1;
  }

  private int pastParts(byte[] bytes, int start, int end) {
    int parts = 0;
    for (int i = start; i + 1 < end; i += bytes[i] == 0 ? 2 : 1) {
      if (bytes[i] == 0 && bytes[i + 1] == 0 && ++parts == parameter) {
        return i + 2;
      }
    }
    return -1;
  }

  /**
   * If all keys of the span share a prefix under this rule, returns the span of every key with that
   * prefix. Otherwise returns null.
   */
  public @Nullable KeySpan prefixAround(KeySpan span) {
    int length = lengthIn(span.start(), 0, span.start().length);
    if (length < 0) {
      return null;
    }
    // The last byte of a keyspace's id is below 128, so there is always a byte to raise.
    int raised = length - 1;
    while (span.start()[raised] == (byte) 0xFF) {
      raised--;
    }
    byte[] end = Arrays.copyOf(span.start(), raised + 1);
    end[raised]++;
    return Keys.compare(span.end(), end) <= 0
        ? new KeySpan(Arrays.copyOf(span.start(), length), end)
        : null;
  }

  public void encode(ByteWriter out) {
    out.putByte(kind.code);
    out.putVarint(parameter);
  }

  public static PrefixRule decode(ByteReader in) {
    int code = in.getByte();
    Kind kind =
        Arrays.stream(Kind.values())
            .filter(each -> each.code == code)
            .findAny()
            .orElseThrow(
                () -> new MalformedException("a prefix rule has the unknown kind " + code));
    return new PrefixRule(kind, in.getVarint(Limits.KEY_BYTES));
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DELIMITER -> "up to " + Printable.quoted(new byte[] {(byte) parameter});
      case LENGTH -> "of length " + parameter;
      case TUPLE_PARTS -> "of " + parameter + (parameter == 1 ? " tuple part" : " tuple parts");
    };
  }
}
