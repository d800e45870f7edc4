package dev.varve.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector.PlacedTable;
import dev.varve.api.Stats;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.sstable.TableProperties;
import dev.varve.util.Printable;
import java.util.List;
import java.util.StringJoiner;
import picocli.CommandLine.Command;

@Command(
    name = "stats",
    description = "Show the store's levels, sizes and keyspaces.",
    footer = {"%nExample:", "  varve stats data --json"})
final class StatsVerb implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    Stats stats = store.db().stats();
    List<TableProperties> tables =
        store.inspector().tables().stream().map(PlacedTable::properties).toList();
    long versions = tables.stream().mapToLong(TableProperties::entries).sum();
    long tombstones = tables.stream().mapToLong(TableProperties::deletions).sum();
    long rangeTombstones = tables.stream().mapToLong(TableProperties::rangeTombstones).sum();
    int unflushed = store.versionsInMemory();
    List<String> keyspaces = store.db().keyspaces();

    StringJoiner text = new StringJoiner("\n");
    stats
        .levels()
        .forEach(
            level ->
                text.add(
                    row(
                        "level " + level.level(),
                        Screen.count(level.tables(), "table")
                            + ", "
                            + Printable.size(level.bytes()))));
    text.add(row("sorted runs", String.valueOf(stats.sortedRuns())));
    text.add(
        row(
            "size",
            "%s, of which filters %s and indexes %s"
                .formatted(
                    Printable.size(stats.tableBytes()),
                    Printable.size(stats.filterBytes()),
                    Printable.size(stats.indexBytes()))));
    if (stats.blobFiles() > 0) {
      text.add(
          row(
              "large values",
              "%s in %s, of which garbage %s"
                  .formatted(
                      Printable.size(stats.blobBytes()),
                      Screen.count(stats.blobFiles(), "blob file"),
                      Printable.size(stats.blobGarbageBytes()))));
    }
    text.add(
        row(
            "entries",
            Screen.format(
                "%,d in tables (%s), %,d in memory",
                versions,
                Screen.count(tombstones, "tombstone") + Labels.andRangeTombstones(rangeTombstones),
                unflushed)));
    text.add(row("keyspaces", keyspaces.isEmpty() ? "none" : quoteAll(keyspaces)));
    ObjectNode json =
        Json.object()
            .put("sortedRuns", stats.sortedRuns())
            .put("tables", stats.tables())
            .put("tableBytes", stats.tableBytes())
            .put("filterBytes", stats.filterBytes())
            .put("indexBytes", stats.indexBytes())
            .put("blobFiles", stats.blobFiles())
            .put("blobBytes", stats.blobBytes())
            .put("blobGarbageBytes", stats.blobGarbageBytes())
            .put("entriesInTables", versions)
            .put("tombstones", tombstones)
            .put("rangeTombstones", rangeTombstones)
            .put("entriesInMemory", unflushed);
    json.set(
        "levels",
        Json.array(
            stats.levels(),
            level ->
                Json.object()
                    .put("level", level.level())
                    .put("runs", level.runs())
                    .put("tables", level.tables())
                    .put("bytes", level.bytes())));
    screen.show(text.toString(), json.set("keyspaces", Json.strings(keyspaces)));
    return Program.OK;
  }

  /** Every name in full, so that each can be given to --keyspace. */
  private static String quoteAll(List<String> names) {
    return names.stream().map(name -> Arguments.quote(name.getBytes(UTF_8))).collect(joining(", "));
  }

  private static String row(String name, String value) {
    return Screen.format("%-12s %s", name, value);
  }
}
