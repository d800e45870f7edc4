package dev.varve.cli.experiment;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.Inspector.PlacedTable;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Draws a store's sorted runs, one a line, with each table along the key axis. */
public final class TreeDiagram {
  private static final int WIDTH = 44;

  private TreeDiagram() {}

  public static String draw(OpenStore store) {
    KeyAxis axis = new KeyAxis(store.inspector());
    List<PlacedTable> tables = axis.tables();
    if (tables.isEmpty()) {
      return "  no tables";
    }
    String first = store.labels().key(axis.first());
    String last = store.labels().key(axis.last());
    StringJoiner lines = new StringJoiner("\n");
    lines.add(
        "      " + first + " ".repeat(Math.max(1, WIDTH - first.length() - last.length())) + last);
    runs(tables).forEach(run -> lines.add(line(run, axis)));
    return lines.toString();
  }

  /**
   * The same data for the explorer: each run with its tables, which lie from 0 to 1 on the axis.
   */
  public static ArrayNode toJson(OpenStore store, Labels labels) {
    KeyAxis axis = new KeyAxis(store.inspector());
    return Json.array(
        runs(axis.tables()),
        run ->
            Json.object()
                .put("level", run.get(0).info().level())
                .set(
                    "tables",
                    Json.array(
                        run,
                        table ->
                            Json.object()
                                .put("name", table.name())
                                .put("keys", table.info().keys())
                                .put("rangeTombstones", table.properties().rangeTombstones())
                                .put("bytes", table.info().bytes())
                                .put("blobBytes", table.properties().blobBytes())
                                .put("first", labels.key(table.properties().smallest()))
                                .put("last", labels.key(table.properties().largest()))
                                .put("start", axis.start(table))
                                .put("end", axis.end(table)))));
  }

  /** The tables by sorted run, newest first. */
  private static Collection<List<PlacedTable>> runs(List<PlacedTable> tables) {
    return tables.stream()
        .collect(
            Collectors.groupingBy(table -> table.info().run(), TreeMap::new, Collectors.toList()))
        .values();
  }

  private static String line(List<PlacedTable> run, KeyAxis axis) {
    char[] bar = " ".repeat(WIDTH).toCharArray();
    for (PlacedTable table : run) {
      int from = (int) Math.min(WIDTH - 1, Math.round(axis.start(table) * WIDTH));
      int to = (int) Math.max(from, Math.round(axis.end(table) * WIDTH) - 1);
      Arrays.fill(bar, from, to, '=');
      bar[from] = '[';
      bar[to] = from == to ? '|' : ']';
    }
    return Screen.format(
        "  L%-2d %s  %s, %s, %s",
        run.get(0).info().level(),
        new String(bar),
        run.size() == 1 ? run.get(0).name() : run.size() + " tables",
        Screen.count(run.stream().mapToLong(table -> table.info().keys()).sum(), "key")
            + Labels.andRangeTombstones(
                run.stream().mapToLong(table -> table.properties().rangeTombstones()).sum()),
        Printable.size(run.stream().mapToLong(table -> table.info().bytes()).sum()));
  }
}
