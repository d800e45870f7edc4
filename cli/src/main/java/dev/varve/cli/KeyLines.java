package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Limits;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads text of one key a line. A key is its line in UTF-8, spaces and all; blank lines are
 * skipped.
 */
public final class KeyLines {
  public static final Path STANDARD_INPUT = Path.of("-");

  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final String name;
  private final Charset encoding;
  private final Consumer<byte[]> keys;
  private final StringBuilder line = new StringBuilder();
  private long lineNumber = 1;
  private long firstPaddedLine;
  private long count;

  private KeyLines(String name, Charset encoding, Consumer<byte[]> keys) {
    this.name = name;
    this.encoding = encoding;
    this.keys = keys;
  }

  /** The keys of a file, which must have some. */
  public static List<byte[]> read(Path file, Charset encoding, PrintWriter messages) {
    List<byte[]> keys = new ArrayList<>();
    UserError.check(
        forEach(file, encoding, messages, keys::add) > 0,
        file + " has no keys: it should have one on each line");
    return keys;
  }

  /** Hands over the keys as they are read, and returns their number. */
  public static long forEach(
      Path file, Charset encoding, PrintWriter messages, Consumer<byte[]> keys) {
    boolean piped = file.equals(STANDARD_INPUT);
    KeyLines lines = new KeyLines(piped ? "standard input" : file.toString(), encoding, keys);
    try (InputStream in = piped ? System.in : new FileInputStream(file.toFile())) {
      lines.read(in);
    } catch (IOException e) {
      throw new UserError("cannot read " + e.getMessage());
    }
    if (lines.firstPaddedLine > 0) {
      messages.printf(
          "varve: %s, line %d: spaces round a key count as part of it%n",
          lines.name, lines.firstPaddedLine);
    }
    return lines.count;
  }

  private void read(InputStream in) throws IOException {
    // Bad bytes become NUL, which no text has, so that the error can name its line.
    var decoder =
        encoding
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith("\0");
    Reader text = new InputStreamReader(in, decoder);
    char[] chunk = new char[8192];
    char previous = 0;
    for (int length = text.read(chunk); length >= 0; length = text.read(chunk)) {
      for (int i = 0; i < length; previous = chunk[i++]) {
        if (chunk[i] != '\n' || previous != '\r') {
          take(chunk[i]);
        }
      }
    }
    endLine();
  }

  private void take(char c) {
    if (c == '\n' || c == '\r') {
      endLine();
    } else if (c == 0) {
      throw error(
          "this is not %s text; name its encoding, as in --encoding UTF-16 or --encoding windows-1252"
              .formatted(encoding));
    } else if (c != BYTE_ORDER_MARK || !line.isEmpty()) {
      checkLength(line.append(c).length());
    }
  }

  private void endLine() {
    String key = line.toString();
    if (!key.isBlank()) {
      byte[] bytes = key.getBytes(UTF_8);
      checkLength(bytes.length);
      if (firstPaddedLine == 0 && key.strip().length() < key.length()) {
        firstPaddedLine = lineNumber;
      }
      keys.accept(bytes);
      count++;
    }
    line.setLength(0);
    lineNumber++;
  }

  private void checkLength(int bytes) {
    if (bytes > Limits.KEY_BYTES) {
      throw error("the key is over the limit of 64 KiB");
    }
  }

  private UserError error(String problem) {
    return new UserError(name + ", line " + lineNumber + ": " + problem);
  }
}
