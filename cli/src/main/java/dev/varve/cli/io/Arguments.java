package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts between stored bytes and the text of a command's arguments and output. For any bytes,
 * {@code parse(format(bytes))} gives the same bytes, so output can be pasted into another command.
 */
public final class Arguments {
  private static final Pattern BACKSLASH = Pattern.compile("\\\\(x\\p{XDigit}{2}|\\\\)?");

  private Arguments() {}

  /**
   * Decodes {@code \\} and {@code \xNN}. Text with only other backslashes, such as {@code C:\new},
   * is taken literally. Text with both kinds, such as {@code \\host\share}, is refused: {@link
   * #format} never prints that, so its author probably did not mean an escape.
   */
  public static byte[] parse(String argument) {
    boolean hasEscape = false;
    boolean hasPlainBackslash = false;
    for (Matcher backslash = BACKSLASH.matcher(argument); backslash.find(); ) {
      hasEscape |= backslash.group(1) != null;
      hasPlainBackslash |= backslash.group(1) == null;
    }
    if (hasEscape && hasPlainBackslash) {
      throw new UserError(
          "an argument has both an escape (\\\\ or \\xNN) and a single backslash; double each backslash that stands for itself, or give --literal for a key or a value");
    }
    return (hasEscape ? ByteEncoding.ESCAPED : ByteEncoding.TEXT).parse(argument);
  }

  /** As {@link #parse}, for an argument that must be text, such as a keyspace's name. */
  public static String parseText(String argument) {
    byte[] bytes = parse(argument);
    String text = new String(bytes, UTF_8);
    UserError.check(
        Arrays.equals(text.getBytes(UTF_8), bytes),
        Printable.quoted(bytes) + " is not UTF-8 text, which a name must be");
    return text;
  }

  /** Escapes backslashes and unprintable bytes, and U+FFFD, which {@link Program} would refuse. */
  public static String format(byte[] bytes) {
    return Printable.of(bytes).replace("\uFFFD", "\\xef\\xbf\\xbd");
  }

  /** In double quotes and never shortened. A quote inside is escaped, so that the end is clear. */
  public static String quote(byte[] bytes) {
    return '"' + format(bytes).replace("\"", "\\x22") + '"';
  }
}
