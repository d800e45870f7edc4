package dev.varve.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;

/** Shows stored bytes to a person. No byte reaches a terminal as a control sequence. */
public final class Printable {
  public static final int SHORT_CHARACTERS = 48;

  private Printable() {}

  /** UTF-8 text as it is; a backslash doubled; anything else as {@code \xNN} for each byte. */
  public static String of(byte[] bytes) {
    String decoded = new String(bytes, UTF_8);
    if (isPlainAscii(bytes)) {
      return decoded;
    }
    boolean isText = Arrays.equals(decoded.getBytes(UTF_8), bytes);
    Charset charset = isText ? UTF_8 : StandardCharsets.ISO_8859_1;
    StringBuilder shown = new StringBuilder();
    for (int c : new String(bytes, charset).codePoints().toArray()) {
      if (c == '\\') {
        shown.append("\\\\");
      } else if (isVisible(c) && (isText || c < 0x80)) {
        shown.appendCodePoint(c);
      } else {
        shown.append(
            HexFormat.of().withPrefix("\\x").formatHex(Character.toString(c).getBytes(charset)));
      }
    }
    return shown.toString();
  }

  /** The usual case, which a scan of millions of keys should not pay more for. */
  private static boolean isPlainAscii(byte[] bytes) {
    for (byte b : bytes) {
      if (b < ' ' || b > '~' || b == '\\') {
        return false;
      }
    }
    return true;
  }

  /** In quotes, and cut short if it is long. */
  public static String quoted(byte[] bytes) {
    return quoted(bytes, SHORT_CHARACTERS);
  }

  public static String quoted(byte[] bytes, int limit) {
    if (bytes.length <= limit) {
      return '"' + of(bytes) + '"';
    }
    int end = limit;
    while (end > limit - 3 && (bytes[end] & 0xC0) == 0x80) {
      end--; // Do not cut inside a character.
    }
    return '"' + of(Arrays.copyOf(bytes, end)) + "\"... (" + bytes.length + " bytes)";
  }

  /** A size such as {@code 1.5 MiB}. */
  public static String size(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int unit = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return String.format(
        Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, unit), "KMGTPE".charAt(unit - 1));
  }

  /** A share such as {@code 0.96%}, to two significant digits or better. */
  public static String percent(double share) {
    if (share > 0 && share < 1e-11) {
      return "<0.000000001%";
    }
    int decimals =
        share <= 0 ? 0 : (int) Math.max(1, Math.min(9, -Math.floor(Math.log10(share)) - 1));
    return String.format(Locale.ROOT, "%." + decimals + "f%%", 100 * share);
  }

  /** Whether a character only shows itself, and does nothing to the text around it. */
  public static boolean isVisible(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }
}
