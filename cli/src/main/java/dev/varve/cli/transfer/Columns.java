package dev.varve.cli.transfer;

import dev.varve.base.Deadlines;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Screen;
import dev.varve.util.Bytes;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which cells of a row are its key and its value. Whatever would lose data or is in doubt is
 * refused with {@link IllegalArgumentException}.
 *
 * @param names the header, or for a file without one, its first row
 * @param value -1 if the file has only keys
 */
record Columns(
    List<String> names, int key, ByteEncoding keyEncoding, int value, ByteEncoding valueEncoding) {
  static Columns named(List<String> names, Column keys, Column values) {
    int key = keys.indexIn(names);
    if (key < 0) {
      throw new IllegalArgumentException(
          "the header's quotes hide its names; leave out --no-quotes");
    }
    int value = values.indexIn(names);
    List<Integer> others =
        IntStream.range(0, names.size())
            .filter(i -> i != key && !names.get(i).isBlank())
            .boxed()
            .toList();
    if (value < 0 && (values.chosen() != null || others.size() > 1)) {
      throw new IllegalArgumentException(
          "no column is called %s; choose one of %s with --value"
              .formatted(ByteEncoding.quote(values.name()), ByteEncoding.quoteAll(names)));
    }
    value = value < 0 && !others.isEmpty() ? others.get(0) : value;
    return new Columns(
        names,
        key,
        keys.match(names.get(key)).orElseThrow(),
        value,
        value < 0 ? values.plain() : values.match(names.get(value)).orElse(values.plain()));
  }

  static Columns numbered(List<String> firstRow, Column keys, Column values) {
    if (values.chosen() == null && Header.filled(firstRow) > 2) {
      throw new IllegalArgumentException(
          "there are "
              + firstRow.size()
              + " columns; choose the values' with --value and its number");
    }
    int value =
        values.chosen() == null && firstRow.size() == 1 ? -1 : number(values, "2", firstRow);
    return new Columns(firstRow, number(keys, "1", firstRow), keys.plain(), value, values.plain());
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
        keyspace,
        keyEncoding.parse(cells.get(key)),
        value < 0 ? Bytes.empty() : valueEncoding.parse(cells.get(value)),
        Deadlines.NEVER);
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
