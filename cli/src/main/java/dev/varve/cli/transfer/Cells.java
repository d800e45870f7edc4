package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.io.ByteEncoding;
import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Encodes bytes as a cell that loads back the same, and that no terminal or spreadsheet will act
 * on.
 */
final class Cells {
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

  /**
   * A character that starts a spreadsheet formula, at the start of a cell or after a comma or
   * semicolon, where a spreadsheet may split the cell.
   */
  private static final Pattern FORMULA = Pattern.compile("(?:^|[,;])[\\s\"]*+([=+@-])");

  /** What loading would take for the header, for a quote, or for spaces round the cell. */
  private static final Pattern MISLEADING =
      Pattern.compile("^(?:[\"\\s]|(?:key|value)(?:_hex|_escaped)?$)");

  private Cells() {}

  /** Whether the bytes can stand in a cell as they are. */
  static boolean isPlain(byte[] bytes, Format format) {
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes)
        && isVisible(text, format == Format.CSV)
        && (format == Format.KEYS || (!hasFormula(text) && !MISLEADING.matcher(text).lookingAt()));
  }

  private static boolean isVisible(String text, boolean mayBreakLines) {
    for (int i = 0; i < text.length(); i++) {
      if (!Printable.isVisible(text.charAt(i)) && !(mayBreakLines && text.charAt(i) == '\n')) {
        return false;
      }
    }
    return true;
  }

  static boolean isPlainKey(byte[] key, Format format) {
    return isPlain(key, format) && !new String(key, UTF_8).isBlank();
  }

  private static boolean hasFormula(String text) {
    // Trying the pattern at every character would be most of an export's time.
    Matcher formula = FORMULA.matcher(text);
    boolean maySplit = text.indexOf(',') >= 0 || text.indexOf(';') >= 0;
    return (maySplit ? formula.find() : formula.lookingAt()) && !NUMBER.matcher(text).matches();
  }

  static String encode(byte[] bytes, ByteEncoding encoding) {
    return switch (encoding) {
      case TEXT -> new String(bytes, UTF_8);
      case HEX -> "0x" + HexFormat.of().formatHex(bytes);
      case ESCAPED -> escaped(Printable.of(bytes));
    };
  }

  private static String escaped(String printable) {
    String text =
        !hasFormula(printable)
            ? printable
            : FORMULA
                .matcher(printable)
                .replaceAll(
                    sign ->
                        Matcher.quoteReplacement(
                            printable.substring(sign.start(), sign.start(1))
                                + "\\x"
                                + HexFormat.of().toHexDigits((byte) sign.group(1).charAt(0))));
    return text.isBlank() || MISLEADING.matcher(text).lookingAt() ? "\\&" + text : text;
  }
}
