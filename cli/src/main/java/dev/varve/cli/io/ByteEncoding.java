package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The ways to write bytes as text. Invalid text is refused with {@link IllegalArgumentException}.
 */
public enum ByteEncoding {
  /** The text in UTF-8. */
  TEXT,
  /**
   * As {@link Printable} shows bytes. {@code \&} stands for no byte, so that a cell need not be
   * blank.
   */
  ESCAPED,
  /** Two digits a byte, with or without {@code 0x} in front. */
  HEX;

  private static final int MAX_QUOTED = 12;

  public byte[] parse(String text) {
    return switch (this) {
      case TEXT -> utf8(text);
      case ESCAPED -> unescape(text);
      case HEX -> unhex(text);
    };
  }

  private static byte[] utf8(String text) {

    // JSON can express an unpaired surrogate, which getBytes silently turns into "?".
    byte[] bytes = text.getBytes(UTF_8);
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException(
          quote(text) + " holds half of a surrogate pair, which is no character");
    }
    return bytes;
  }

  /** Decodes in place, as a cell may be large. No byte of a longer character is a backslash. */
  private static byte[] unescape(String text) {
    byte[] bytes = utf8(text);
    int length = 0;
    for (int i = 0; i < bytes.length; ) {
      int code = i + 1 < bytes.length ? bytes[i + 1] : 0;
      if (bytes[i] != '\\') {
        bytes[length++] = bytes[i++];
      } else if (code == '\\') {
        bytes[length++] = '\\';
        i += 2;
      } else if (code == '&') {
        i += 2;
      } else if (code == 'x'
          && i + 3 < bytes.length
          && HexFormat.isHexDigit(bytes[i + 2])
          && HexFormat.isHexDigit(bytes[i + 3])) {
        int high = HexFormat.fromHexDigit(bytes[i + 2]);
        bytes[length++] = (byte) (high << 4 | HexFormat.fromHexDigit(bytes[i + 3]));
        i += 4;
      } else {
        throw new IllegalArgumentException(
            "a backslash must be doubled, or start a byte as in \\x00");
      }
    }
    return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
  }

  private static byte[] unhex(String text) {
    try {
      return HexFormat.of()
          .parseHex(text, text.regionMatches(true, 0, "0x", 0, 2) ? 2 : 0, text.length());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          quote(text) + " is not hex, which has two digits for each byte", e);
    }
  }

  /** Quotes, escapes and shortens text for use in a message. */
  public static String quote(String text) {
    return Printable.quoted(text.getBytes(UTF_8));
  }

  public static String quoteAll(List<String> texts) {
    String first =
        texts.stream().limit(MAX_QUOTED).map(ByteEncoding::quote).collect(Collectors.joining(", "));
    return texts.size() > MAX_QUOTED
        ? first + " and " + (texts.size() - MAX_QUOTED) + " more"
        : first;
  }
}
