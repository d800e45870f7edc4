package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Printable;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
  private static final Pattern ESCAPE = Pattern.compile("\\\\(x\\p{XDigit}{2}|\\\\|&)?");

  public byte[] parse(String text) {
    return switch (this) {
      case TEXT -> utf8(text);
      case ESCAPED -> unescape(text);
      case HEX -> unhex(text);
    };
  }

  private static byte[] utf8(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // JSON can express an unpaired surrogate, which getBytes would silently turn into "?".
    if (text.chars().anyMatch(c -> Character.isSurrogate((char) c))
        && !new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException(
          quote(text) + " holds half of a surrogate pair, which is no character");
    }
    return bytes;
  }

  private static byte[] unescape(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
    int plainFrom = 0;
    for (Matcher escape = ESCAPE.matcher(text); escape.find(); plainFrom = escape.end()) {
      bytes.writeBytes(utf8(text.substring(plainFrom, escape.start())));
      String code = escape.group(1);
      if (code == null) {
        throw new IllegalArgumentException(
            "a backslash must be doubled, or start a byte as in \\x00");
      } else if (!code.equals("&")) {
        bytes.write(code.equals("\\") ? '\\' : HexFormat.fromHexDigits(code, 1, 3));
      }
    }
    bytes.writeBytes(utf8(text.substring(plainFrom)));
    return bytes.toByteArray();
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
