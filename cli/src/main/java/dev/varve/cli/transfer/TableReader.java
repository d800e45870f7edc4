package dev.varve.cli.transfer;

import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads CSV or TSV. A cell is text, whatever it looks like. */
final class TableReader {
  private static final int HEAD_CHARS = 64 << 10;

  private final TextFile file;
  private final LoadOptions options;
  private final Format format;
  private final String keyspace;
  private final RowSink sink;
  private final BadRows bad;
  private final Set<String> remarked = new HashSet<>();
  private final List<List<String>> above = new ArrayList<>();
  private @Nullable Columns columns;
  private long line;

  TableReader(
      TextFile file,
      LoadOptions options,
      Format format,
      String keyspace,
      RowSink sink,
      BadRows bad) {
    this.file = file;
    this.options = options;
    this.format = format;
    this.keyspace = keyspace;
    this.sink = sink;
    this.bad = bad;
    this.line = options.skip + 1L;
  }

  void read() {
    try {
      BufferedReader text = new BufferedReader(file);
      text.lines().limit(options.skip).forEach(skipped -> {});
      String head = peek(text);
      if (!head.isBlank() || head.length() == HEAD_CHARS) {
        parse(text, header(head));
      }
    } catch (IOException | UncheckedIOException e) {
      throw file.error(
          line,
          "a quote is not closed, or has text after it; double the quotes inside a cell, or if they are all part of the text, use --no-quotes");
    } catch (IllegalArgumentException e) {
      throw file.error(line, String.valueOf(e.getMessage()));
    }
  }

  private static String peek(BufferedReader text) throws IOException {
    CharBuffer head = CharBuffer.allocate(HEAD_CHARS);
    text.mark(HEAD_CHARS + 2);
    while (head.hasRemaining() && text.read(head) >= 0) {
      // Until it is full.
    }
    text.reset();
    return head.flip().toString();
  }

  private Header header(String head) {
    char usual = options.delimiter != null ? options.delimiter : format == Format.TSV ? '\t' : ',';
    if (options.noHeader) {
      return new Header(usual, -1, false, false);
    }
    String delimiters = usual + (options.delimiter != null ? "" : Header.DELIMITERS);
    return Header.find(head, delimiters, options.keyColumn())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "no column is called %s among %s; choose one with --key, or use --no-header if that row is data, --delimiter if it is not split right, or --skip to pass a title"
                        .formatted(
                            ByteEncoding.quote(options.keyColumn().name()),
                            ByteEncoding.quoteAll(Header.likelyNames(head, delimiters)))));
  }

  private void parse(Reader text, Header header) throws IOException {
    boolean quotes =
        options.quotes != null
            ? options.quotes
            : format == Format.CSV || header.quoted() || header.delimiter() != '\t';
    CSVParser parser =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(header.delimiter())
            .setQuote(quotes ? '"' : null)
            .setIgnoreSurroundingSpaces(options.trim || header.padded())
            .get()
            .parse(text);
    for (CSVRecord record : parser) {
      List<String> cells = Arrays.asList(record.values());
      // Spreadsheets put quotes round some cells of TSV, and most other programs mean them as text.
      if (!quotes
          && options.quotes == null
          && cells.stream().anyMatch(cell -> cell.startsWith("\""))) {
        throw new IllegalArgumentException(
            "a cell starts with a quote; use --quotes if quotes enclose cells, or --no-quotes if they are part of the text");
      }
      if (Header.filled(cells) > 0) {
        take(cells, record.getRecordNumber() - 1, header);
      }
      line = options.skip + parser.getCurrentLineNumber() + 1;
      file.startRow(line);
    }
  }

  private void take(List<String> cells, long index, Header header) {
    if (index < header.record()) {
      above.add(cells);
    } else if (index == header.record()) {
      checkTitles(cells);
      columns = Columns.named(cells, options);
    } else {
      if (columns == null) {
        checkDelimiter(cells, header);
        columns = Columns.numbered(cells, options);
      }
      Columns chosen = columns;
      bad.attempt(line, () -> data(cells, chosen));
    }
  }

  /**
   * Lines above the header are skipped as titles, unless one has as many cells and so may be data.
   */
  private void checkTitles(List<String> names) {
    if (above.stream().anyMatch(row -> Header.filled(row) >= Header.filled(names))) {
      throw new IllegalArgumentException(
          "this looks like the header, but a line above it looks like data; use --skip %s to start here, or --no-header"
              .formatted(line - 1));
    } else if (!above.isEmpty()) {
      remark(
          "title",
          "this is the header; left out " + Screen.count(above.size(), "title line") + " above it");
    }
  }

  /** Without a header the delimiter is a guess, so refuse a first cell that holds another one. */
  private void checkDelimiter(List<String> cells, Header header) {
    OptionalInt other =
        cells
            .get(0)
            .chars()
            .filter(c -> c != header.delimiter() && Header.DELIMITERS.indexOf(c) >= 0)
            .findFirst();
    if (options.delimiter == null && other.isPresent()) {
      throw new IllegalArgumentException(
          "the first cell holds %s; say what separates the columns with --delimiter, or --format tsv for tabs"
              .formatted(ByteEncoding.quote(Character.toString(other.getAsInt()))));
    }
  }

  private void data(List<String> cells, Columns chosen) {
    if (!options.noHeader && cells.equals(chosen.names())) {
      remark("header", "left out a repeat of the header");
      return;
    }
    sink.row(chosen.row(keyspace, cells), line);
    String key = cells.get(chosen.key());
    if (!options.trim && key.strip().length() < key.length()) {
      remark("spaces", "spaces round a key count as part of it; --trim drops them");
    }
    if (options.wholeRow) {
      return;
    } else if (chosen.value() < 0) {
      remark("values", "there is no column of values, so they are empty");
    }
    int unused = chosen.unusedIn(cells);
    if (unused >= 0) {
      remark(
          "unused",
          "loaded only the key and the value, and not "
              + ByteEncoding.quote(cells.get(unused))
              + " or other such cells");
    }
  }

  private void remark(String topic, String text) {
    if (remarked.add(topic)) {
      sink.remark(file.at(line, text));
    }
  }
}
