package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.util.Bytes;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Which cells of a row are its key and its value. Whatever would lose data or is in doubt is
 * refused with {@link IllegalArgumentException}.
 *
 * @param names the header, or for a file without one, its first row
 * @param value -1 if the file has only keys, or the value is the whole row
 */
record Columns(
    List<String> names,
    int key,
    Function<String, byte[]> parseKey,
    int value,
    Function<List<String>, byte[]> valueOfRow) {

  static Columns named(List<String> names, LoadOptions options) {
    Column keys = options.keyColumn();
    Column values = options.valueColumn();
    int key = keys.indexIn(names);
    if (key < 0) {
      throw new IllegalArgumentException(
          "the header's quotes hide its names; leave out --no-quotes");
    }
    ByteEncoding keyEncoding = keys.match(names.get(key)).orElseThrow();
    Function<String, byte[]> parseKey = cell -> keys.parse(keyEncoding, cell);
    if (options.wholeRow) {
      return new Columns(names, key, parseKey, -1, asObject(names));
    }

    int value = values.indexIn(names);
    List<Integer> others =
        IntStream.range(0, names.size())
            .filter(i -> i != key && !names.get(i).isBlank())
            .boxed()
            .toList();
    if (value < 0 && (values.chosen() != null || others.size() > 1)) {
      throw new IllegalArgumentException(
          "no column is called %s; choose one of %s with --value, or use --whole-row"
              .formatted(ByteEncoding.quote(values.name()), ByteEncoding.quoteAll(names)));
    }
    value = value < 0 && !others.isEmpty() ? others.get(0) : value;
    ByteEncoding valueEncoding =
        value < 0 ? values.plain() : values.match(names.get(value)).orElse(values.plain());
    return new Columns(names, key, parseKey, value, cellOf(value, values, valueEncoding));
  }

  private static Function<List<String>, byte[]> cellOf(
      int index, Column column, ByteEncoding encoding) {
    if (index < 0 && !column.type().isPlain()) {
      throw new IllegalArgumentException("there is no column of values for --value-type");
    }
    return cells -> index < 0 ? Bytes.empty() : column.parse(encoding, cells.get(index));
  }

  /**
   * Every cell is a string in it. A column with no name goes by its number, and is left out where
   * it is empty.
   */
  private static Function<List<String>, byte[]> asObject(List<String> names) {
    List<String> fields =
        IntStream.range(0, names.size())
            .mapToObj(i -> names.get(i).isBlank() ? String.valueOf(i + 1) : names.get(i).strip())
            .toList();
    if (new HashSet<>(fields).size() < fields.size()) {
      throw new IllegalArgumentException(
          "two of the columns %s have one name, which a JSON object cannot hold; rename one"
              .formatted(ByteEncoding.quoteAll(names)));
    }
    return cells -> {
      ObjectNode row = Json.object();
      for (int i = 0; i < Math.min(cells.size(), fields.size()); i++) {
        if (!names.get(i).isBlank() || !cells.get(i).isEmpty()) {
          row.put(fields.get(i), cells.get(i));
        }
      }
      return row.toString().getBytes(UTF_8);
    };
  }

  static Columns numbered(List<String> firstRow, LoadOptions options) {
    Column keys = options.keyColumn();
    Column values = options.valueColumn();
    int key = number(keys, "1", firstRow);
    Function<String, byte[]> parseKey = cell -> keys.parse(keys.plain(), cell);
    if (options.wholeRow) {
      return new Columns(
          firstRow, key, parseKey, -1, asObject(Collections.nCopies(firstRow.size(), "")));
    }
    if (values.chosen() == null && Header.filled(firstRow) > 2) {
      throw new IllegalArgumentException(
          "there are "
              + firstRow.size()
              + " columns; choose the values' with --value and its number");
    }
    int value =
        values.chosen() == null && firstRow.size() == 1 ? -1 : number(values, "2", firstRow);
    return new Columns(firstRow, key, parseKey, value, cellOf(value, values, values.plain()));
  }

  private static int number(Column column, String fallback, List<String> row) {
    String text = column.chosen() != null ? column.chosen() : fallback;
    if (!text.matches("[1-9]\\d{0,8}") || Integer.parseInt(text) > row.size()) {
      throw new IllegalArgumentException(
          "with --no-header, --%s is a number from 1 to %s".formatted(column.role(), row.size()));
    }
    return Integer.parseInt(text) - 1;
  }

  Row row(String keyspace, List<String> cells) {
    if (cells.size() <= Math.max(key, value)) {
      throw new IllegalArgumentException(
          "the row has %s where %s are needed: %s. Complete it or remove it"
              .formatted(
                  Screen.count(cells.size(), "cell"),
                  Math.max(key, value) + 1,
                  ByteEncoding.quoteAll(cells)));
    } else if (cells.size() > names.size()
        && Header.filled(cells.subList(names.size(), cells.size())) > 0) {
      throw new IllegalArgumentException(
          "the row has %s cells and the first has %s; put a cell that holds the delimiter in double quotes"
              .formatted(cells.size(), names.size()));
    } else if (cells.get(key).isBlank()) {
      throw new IllegalArgumentException(
          "the key is blank; fill it in, or choose another column with --key");
    }
    return new Row(
        keyspace, parseKey.apply(cells.get(key)), valueOfRow.apply(cells), Deadlines.NEVER);
  }

  /** The first column that is neither key nor value and has something in this row, or -1. */
  int unusedIn(List<String> cells) {
    for (int i = 0; i < cells.size(); i++) {
      if (i != key && i != value && !cells.get(i).isBlank()) {
        return i;
      }
    }
    return -1;
  }
}
