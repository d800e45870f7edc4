package dev.varve.cli;

import dev.varve.api.TableInfo;
import dev.varve.base.Keys;
import dev.varve.base.Printable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Draws a store's sorted runs in text, one a line, with each table along the key axis. */
public final class TreePicture {
  private static final int WIDTH = 44;

  private TreePicture() {}

  /**
   * The axis is by rank among {@code sortedKeys}, so that it is as dense as the data everywhere.
   */
  public static String draw(List<TableInfo> tables, List<byte[]> sortedKeys) {
    StringJoiner lines = new StringJoiner("\n");
    String first = Printable.quoted(sortedKeys.get(0));
    String last = Printable.quoted(sortedKeys.get(sortedKeys.size() - 1));
    lines.add(
        "      " + first + " ".repeat(Math.max(1, WIDTH - first.length() - last.length())) + last);
    tables.stream()
        .collect(Collectors.groupingBy(TableInfo::run, TreeMap::new, Collectors.toList()))
        .values()
        .forEach(run -> lines.add(line(run, sortedKeys)));
    return lines.toString();
  }

  private static String line(List<TableInfo> run, List<byte[]> sortedKeys) {
    char[] bar = " ".repeat(WIDTH).toCharArray();
    for (TableInfo table : run) {
      int from = column(table.smallestKey(), sortedKeys);
      int to = column(table.largestKey(), sortedKeys);
      Arrays.fill(bar, from, to, '=');
      bar[from] = '[';
      bar[to] = from == to ? '|' : ']';
    }
    return String.format(
        Locale.ROOT,
        "  L%-2d %s  %s, %,d keys, %s",
        run.get(0).level(),
        new String(bar),
        run.size() == 1 ? run.get(0).name() : run.size() + " tables",
        run.stream().mapToLong(TableInfo::keys).sum(),
        Printable.size(run.stream().mapToLong(TableInfo::bytes).sum()));
  }

  private static int column(byte[] key, List<byte[]> sortedKeys) {
    int found = Collections.binarySearch(sortedKeys, key, Keys::compare);
    long rank = Math.min(found >= 0 ? found : ~found, sortedKeys.size() - 1);
    return (int) Math.round(rank * (WIDTH - 1.0) / Math.max(1, sortedKeys.size() - 1));
  }
}
