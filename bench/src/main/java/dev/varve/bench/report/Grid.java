package dev.varve.bench.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** A table of results. Its labels are the program's own, never a user's text. */
public final class Grid {
  private final List<String> columns;
  private final List<List<Cell>> rows = new ArrayList<>();

  /** The columns of each of the tables in which people are shown it. CSV has them all in one. */
  private final List<List<String>> parts;

  public Grid(List<String> columns) {
    this(columns, List.of(columns));
  }

  private Grid(List<String> columns, List<List<String>> parts) {
    this.columns = columns;
    this.parts = parts;
  }

  /** For a table that is too wide for a screen. Its two parts both start with the key columns. */
  public static Grid inTwoParts(List<String> keys, List<String> first, List<String> second) {
    List<String> upper = Stream.concat(keys.stream(), first.stream()).toList();
    return new Grid(
        Stream.concat(upper.stream(), second.stream()).toList(),
        List.of(upper, Stream.concat(keys.stream(), second.stream()).toList()));
  }

  private Stream<Grid> parts() {
    return parts.size() == 1
        ? Stream.of(this)
        : parts.stream()
            .map(
                names -> {
                  Grid part = new Grid(names);
                  rows.forEach(
                      row ->
                          part.add(
                              names.stream().map(name -> row.get(columns.indexOf(name))).toList()));
                  return part;
                });
  }

  public void add(List<Cell> row) {
    rows.add(row);
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  private boolean isText(int column) {
    return rows.stream().anyMatch(row -> row.get(column).label() != null);
  }

  private List<List<String>> shown() {
    return Stream.concat(
            Stream.of(columns), rows.stream().map(row -> row.stream().map(Cell::shown).toList()))
        .toList();
  }

  String toText() {
    return parts().map(Grid::partToText).collect(Collectors.joining("\n"));
  }

  private String partToText() {
    List<List<String>> lines = shown();
    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      StringJoiner cells = new StringJoiner("  ");
      for (int i = 0; i < line.size(); i++) {
        int column = i;
        int width =
            lines.stream().mapToInt(other -> other.get(column).length()).max().orElseThrow();
        cells.add(String.format("%" + (isText(i) ? "-" : "") + width + "s", line.get(i)));
      }
      text.append(cells.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  String toHtml() {
    return parts().map(Grid::partToHtml).collect(Collectors.joining("\n"));
  }

  private String partToHtml() {
    StringBuilder html = new StringBuilder("<table>\n");
    String tag = "th";
    for (List<String> line : shown()) {
      html.append("<tr>");
      for (int i = 0; i < line.size(); i++) {
        html.append(
            "<%s%s>%s</%s>"
                .formatted(tag, isText(i) ? " class=text" : "", Markup.escape(line.get(i)), tag));
      }
      html.append("</tr>\n");
      tag = "td";
    }
    return html.append("</table>").toString();
  }

  /**
   * Numbers are unrounded, and a column that has errors is followed by a column of them. Every row
   * ends in the {@code origin}, so that rows of several runs can be put together.
   */
  String toCsv(Map<String, String> origin) throws IOException {
    StringBuilder csv = new StringBuilder();
    IntPredicate hasErrors =
        column -> rows.stream().anyMatch(row -> !Double.isNaN(row.get(column).error()));
    try (CSVPrinter out = new CSVPrinter(csv, CSVFormat.DEFAULT)) {
      for (int i = 0; i < columns.size(); i++) {
        out.print(columns.get(i));
        if (hasErrors.test(i)) {
          out.print(columns.get(i) + " error");
        }
      }
      out.printRecord(origin.keySet());
      for (List<Cell> row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          out.print(Objects.requireNonNullElse(row.get(i).label(), plain(row.get(i).value())));
          if (hasErrors.test(i)) {
            out.print(plain(row.get(i).error()));
          }
        }
        out.printRecord(origin.values());
      }
    }
    return csv.toString();
  }

  private static String plain(double number) {
    return Double.isFinite(number)
        ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
        : "";
  }
}
