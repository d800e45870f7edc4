package dev.varve.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector.PlacedTable;
import dev.varve.api.ChangeFeedStats;
import dev.varve.api.CompactionReason;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Metric;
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
import java.util.Locale;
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
            "%s, of which the log %s"
                .formatted(Printable.size(stats.totalBytes()), Printable.size(stats.logBytes()))));
    text.add(
        row(
            "tables",
            "%s, of which filters %s%s and indexes %s"
                .formatted(
                    Printable.size(stats.tableBytes()),
                    Printable.size(stats.filterBytes()),
                    stats.rangeFilterBytes() == 0
                        ? ""
                        : ", range filters " + Printable.size(stats.rangeFilterBytes()),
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
    ObjectNode compacted = Json.object();
    for (CompactionReason reason : CompactionReason.values()) {
      String name = reason.name().toLowerCase(Locale.ROOT);
      long bytes = stats.bytesCompacted(reason);
      compacted.put(name, bytes);
      if (bytes > 0) {
        text.add(row("compacted", Printable.size(bytes) + " for " + name));
      }
    }
    List<KeyspaceSize> sizes = stats.keyspaceSizes(Integer.MAX_VALUE);
    sizes.stream()
        .limit(Metric.MAX_KEYSPACES)
        .forEach(size -> text.add(row("keyspace", describe(size))));
    if (sizes.size() > Metric.MAX_KEYSPACES) {
      text.add(
          row(
              "",
              Screen.format(
                  "and %,d more, which --json lists", sizes.size() - Metric.MAX_KEYSPACES)));
    }
    stats.changeFeeds().forEach(feed -> text.add(row("change feed", describe(feed))));
    ObjectNode json =
        Json.object()
            .put("sortedRuns", stats.sortedRuns())
            .put("tables", stats.tables())
            .put("totalBytes", stats.totalBytes())
            .put("logBytes", stats.logBytes())
            .put("tableBytes", stats.tableBytes())
            .put("filterBytes", stats.filterBytes())
            .put("rangeFilterBytes", stats.rangeFilterBytes())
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
    json.set("bytesCompacted", compacted);
    json.set(
        "changeFeeds",
        Json.array(
            stats.changeFeeds(),
            feed ->
                Json.object()
                    .put("name", feed.name())
                    .put("lagCommits", feed.lagCommits())
                    .put("lagBytes", feed.lagBytes())
                    .put("maxLagBytes", feed.maxLagBytes())
                    .put("broken", feed.broken().orElse(null))));
    json.set(
        "keyspaceSizes",
        Json.array(
            sizes,
            size ->
                Json.object()
                    .put("name", size.name())
                    .put("tableBytes", size.tableBytes())
                    .put("blobBytes", size.blobBytes())));
    screen.show(text.toString(), json.set("keyspaces", Json.strings(keyspaces)));
    return Program.OK;
  }

  /** Each name is in full, so that it can be given to --keyspace. */
  private static String describe(KeyspaceSize size) {
    String name =
        size.name().isEmpty() ? "(default)" : Arguments.quote(size.name().getBytes(UTF_8));
    return name + " " + Printable.size(size.bytes());
  }

  private static String describe(ChangeFeedStats feed) {
    return Arguments.quote(feed.name().getBytes(UTF_8))
        + feed.broken()
            .map(reason -> " is broken, because " + reason)
            .orElse(
                " is %s behind: %s of at most %s"
                    .formatted(
                        Screen.count(feed.lagCommits(), "commit"),
                        Printable.size(feed.lagBytes()),
                        Printable.size(feed.maxLagBytes())));
  }

  private static String row(String name, String value) {
    return Screen.format("%-12s %s", name, value);
  }
}
