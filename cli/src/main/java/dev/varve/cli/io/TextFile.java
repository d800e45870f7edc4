package dev.varve.cli.io;

import dev.varve.base.Limits;
import dev.varve.util.Printable;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * A user's text, unpacked if its name ends in .gz, and without its byte-order mark. Every error
 * names the file and the line.
 */
public final class TextFile extends Reader {
  public static final Path STANDARD_INPUT = Path.of("-");

  /** Enough for the largest value with every byte escaped, but at most a sixteenth of the heap. */
  private static final long MAX_ROW_CHARS =
      Math.min(7L * Limits.INGESTED_VALUE_BYTES, Runtime.getRuntime().maxMemory() / 16);

  private static final int READ_AHEAD_CHARS = 128 << 10;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  /** Stands for invalid bytes. It is half of a surrogate pair, so no valid text has it alone. */
  private static final char INVALID = '\uDC00';

  private final String name;
  private final long size;
  private final Charset encoding;
  private final Reader text;
  private final AtomicLong charsRead = new AtomicLong();
  private long line = 1;
  private long firstLineOfText;
  private char previous = '\n';
  private long rowLine = 1;
  private long rowStart;
  private long maxRowChars = MAX_ROW_CHARS;
  private String tooLong =
      "the row is over %s; close a quote that was left open, or give Java more memory, as in JAVA_OPTS=-Xmx8g"
          .formatted(Printable.size(MAX_ROW_CHARS));

  public TextFile(Path file, Charset encoding) {
    boolean piped = file.equals(STANDARD_INPUT);
    this.name = piped ? "standard input" : file.toString();
    this.size = piped || isPacked(file) ? 0 : file.toFile().length();
    this.encoding = encoding;
    try {
      // Invalid bytes are only marked here. read() refuses them, and by then knows the line number.
      this.text =
          new BufferedReader(
              new InputStreamReader(
                  piped ? System.in : open(file),
                  encoding
                      .newDecoder()
                      .onMalformedInput(CodingErrorAction.REPLACE)
                      .onUnmappableCharacter(CodingErrorAction.REPLACE)
                      .replaceWith(String.valueOf(INVALID))));
    } catch (FileNotFoundException e) {
      throw new UserError("cannot read " + e.getMessage());
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  public static boolean isPacked(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  private static InputStream open(Path file) throws IOException {
    InputStream bytes = new FileInputStream(file.toFile());
    try {
      return isPacked(file) ? new GZIPInputStream(bytes, 64 << 10) : bytes;
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  private UserError cannotRead(IOException e) {
    return new UserError(
        e instanceof EOFException || e instanceof ZipException
            ? "cannot unpack %s: it is %s"
                .formatted(name, e instanceof EOFException ? "cut short" : "damaged, or not gzip")
            : "cannot read " + name + ": " + e.getMessage());
  }

  @Override
  public int read(char[] chars, int from, int length) {
    UserError.checkNotInterrupted();
    if (charsRead.get() - rowStart > maxRowChars + READ_AHEAD_CHARS) {
      throw error(rowLine, tooLong);
    }
    int count;
    try {
      count = text.read(chars, from, length);
    } catch (IOException e) {
      throw cannotRead(e);
    }
    charsRead.addAndGet(Math.max(0, count));
    int end = from;
    for (int i = from; i < from + count; i++) {
      char c = chars[i];
      if (firstLineOfText == 0 && !Character.isWhitespace(c) && c != BYTE_ORDER_MARK) {
        firstLineOfText = line;
      }
      if (c == INVALID && !Character.isHighSurrogate(previous)) {
        throw error(
            line,
            "this is not %s text; unpack it, or name its encoding, as in --encoding UTF-16 or --encoding windows-1252"
                .formatted(encoding));
      } else if (c == 0 && line == firstLineOfText) {
        // UTF-16 with no byte-order mark is valid UTF-8 too, but for a NUL beside each letter.
        throw error(
            line,
            "the first line has a NUL character, as UTF-16 has; name the encoding, as in --encoding UTF-16LE, or remove it");
      }
      // Concatenated files can have a byte-order mark at the start of any line.
      if (c != BYTE_ORDER_MARK || (previous != '\n' && previous != '\r')) {
        line += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
        chars[end++] = previous = c;
      }
    }
    return end > from ? end - from : count <= 0 ? count : read(chars, from, length);
  }

  /** The first character that is no white space, or -1. Nothing may have been read yet. */
  public int firstCharacter() {
    try {
      text.mark(READ_AHEAD_CHARS);
      int c = text.read();
      for (int i = 1;
          i < READ_AHEAD_CHARS && (c == BYTE_ORDER_MARK || Character.isWhitespace(c));
          i++) {
        c = text.read();
      }
      text.reset();
      return c;
    } catch (IOException e) {
      throw cannotRead(e);
    }
  }

  /**
   * Passes on each line that is not blank. An IllegalArgumentException gets the line number added.
   */
  public void forEachLine(ObjLongConsumer<String> lines) {
    Iterator<String> all = new BufferedReader(this).lines().iterator();
    for (long number = 1; all.hasNext(); number++) {
      String next = all.next();
      startRow(number + 1);
      if (!next.isBlank()) {
        try {
          lines.accept(next, number);
        } catch (IllegalArgumentException e) {
          throw error(number, String.valueOf(e.getMessage()));
        }
      }
    }
  }

  /** Marks the start of a row, so that an endless one is refused before it fills the heap. */
  public void startRow(long lineOfRow) {
    rowLine = lineOfRow;
    rowStart = charsRead.get();
  }

  void limitRows(long chars, String problem) {
    maxRowChars = chars;
    tooLong = problem;
  }

  public String name() {
    return name;
  }

  /** In bytes; 0 if it is unknown. */
  public long size() {
    return size;
  }

  /** Thread-safe. It counts characters and not bytes, which is close enough for a progress bar. */
  public long charsRead() {
    return charsRead.get();
  }

  public String at(long lineNumber, String remark) {
    return name + ", line " + lineNumber + ": " + remark;
  }

  public UserError error(long lineNumber, String problem) {
    return new UserError(at(lineNumber, problem));
  }

  @Override
  public void close() {
    try {
      text.close();
    } catch (IOException e) {
      throw new UserError("cannot close " + name + ": " + e.getMessage());
    }
  }
}
