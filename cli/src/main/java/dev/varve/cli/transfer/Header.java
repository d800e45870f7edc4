package dev.varve.cli.transfer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/**
 * Where the table starts in a CSV or TSV file, and how its cells are separated.
 *
 * <p>The delimiter, a comma, semicolon, tab or bar, is detected from the header. A title above the
 * header and a repeat of it are skipped, and the user is told. Spaces round cells are kept, unless
 * the header has them too.
 *
 * @param record how many records come before it
 * @param padded whether it has spaces after its delimiters, as typed files do
 * @param quoted whether the key's name is in quotes
 */
record Header(char delimiter, int record, boolean padded, boolean quoted) {
  static final String DELIMITERS = ",;\t|";

  private static final int MAX_RECORDS_ABOVE = 50;

  /** The first row of {@code head} that names the key's column, under any of the delimiters. */
  static Optional<Header> find(String head, String delimiters, Column key) {
    return delimiters
        .chars()
        .mapToObj(delimiter -> find(head, (char) delimiter, key))
        .flatMap(Optional::stream)
        .min(Comparator.comparingInt(Header::record));
  }

  private static Optional<Header> find(String head, char delimiter, Column key) {
    List<List<String>> rows = rows(head, delimiter, true);
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i).stream().anyMatch(name -> key.match(name).isPresent())) {
        List<List<String>> untrimmed = rows(head, delimiter, false);
        boolean padded =
            i >= untrimmed.size()
                || untrimmed.get(i).stream()
                    .skip(1)
                    .anyMatch(name -> name.startsWith(" ") && !name.isBlank());
        int at = i;
        boolean quoted =
            rows.get(i).stream()
                .anyMatch(
                    name ->
                        key.match(name).isPresent()
                            && head.lines()
                                .skip(at)
                                .limit(1)
                                .anyMatch(line -> line.contains('"' + name + '"')));
        return Optional.of(new Header(delimiter, i, padded, quoted));
      }
    }
    return Optional.empty();
  }

  /** The first row with the most cells, under any of the delimiters: a guess, only for messages. */
  static List<String> likelyNames(String head, String delimiters) {
    return delimiters
        .chars()
        .mapToObj(delimiter -> rows(head, (char) delimiter, true))
        .map(
            rows ->
                rows.stream()
                    .filter(row -> filled(row) > 1)
                    .findFirst()
                    .orElse(
                        rows.stream().filter(row -> filled(row) > 0).findFirst().orElse(List.of())))
        .max(Comparator.comparingLong(Header::filled))
        .orElseThrow();
  }

  static long filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isBlank()).count();
  }

  private static List<List<String>> rows(String head, char delimiter, boolean trim) {
    List<List<String>> rows = new ArrayList<>();
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(trim).get();
    try (CSVParser parser = CSVParser.parse(head, format)) {
      parser.stream().limit(MAX_RECORDS_ABOVE).forEach(row -> rows.add(row.toList()));
    } catch (IOException | UncheckedIOException e) {
      // With another file's delimiter, or cut inside a quote, it ends here.
    }
    return rows;
  }
}
