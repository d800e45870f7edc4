package dev.varve.cli.layout;

import dev.varve.base.Printable;
import dev.varve.base.StoredEntry;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Labels;
import dev.varve.sstable.FilterKind;
import dev.varve.sstable.FilterLayout;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.TableSection;
import java.util.List;

/** Puts the sections of a table into words. */
public final class TableLayout {
  private TableLayout() {}

  public static Section describe(long offset, long length, TableSection section, Labels labels) {
    if (section instanceof TableSection.Block block) {
      return Section.of(offset, length, "data block", note(block, labels))
          .with(() -> block.entries().stream().map(labels::version).toList());
    } else if (section instanceof TableSection.Index index) {
      String target = index.top() ? "index partition" : "block";
      return Section.of(
              offset,
              length,
              index.top() ? "top index" : "index partition",
              "points to " + Screen.count(index.pointers().size(), target))
          .with(
              () ->
                  index.pointers().stream()
                      .map(
                          to ->
                              "keys up to %s: the %s at %s"
                                  .formatted(
                                      labels.key(to.boundary()), target, to.block().offset()))
                      .toList());
    } else if (section instanceof TableSection.FilterPartition part) {
      return Section.of(offset, length, "filter partition", note(part));
    } else if (section instanceof TableSection.RangeTombstoneList ranges) {
      return Section.of(
              offset,
              length,
              "range tombstones",
              Screen.count(ranges.tombstones().size(), "fragment"))
          .with(() -> ranges.tombstones().stream().map(labels::version).toList());
    } else if (section instanceof TableSection.Stamp stamp) {
      return Section.of(
          offset, length, "stamp", TableProperties.STAMP.magic() + ", format " + stamp.version());
    } else if (section instanceof TableSection.Properties properties) {
      return Section.of(offset, length, "properties", note(properties.table(), labels));
    } else if (section instanceof TableSection.Footer footer) {
      return Section.of(
          offset,
          length,
          "footer",
          "the length of the properties; "
              + TableProperties.STAMP.magic()
              + ", format "
              + footer.version());
    } else if (section instanceof TableSection.Damage damage) {
      return Section.damage(offset, length, damage.expected(), damage.problem());
    }
    return Section.of(
        offset, length, "other block", "intact, and no data block: index, filter or properties");
  }

  private static String note(TableSection.Block block, Labels labels) {
    List<StoredEntry> entries = block.entries();
    return "%s, %s to %s%s"
        .formatted(
            Screen.count(entries.size(), "entry"),
            labels.key(entries.get(0).key()),
            labels.key(entries.get(entries.size() - 1).key()),
            block.compressed() ? Screen.format(", LZ4 of %,d bytes", block.plainBytes()) : "");
  }

  private static String note(TableSection.FilterPartition part) {
    FilterLayout layout = part.layout();
    String set =
        Screen.format(
            "%,d of %,d bits set",
            part.bits().cardinality(), (long) layout.partitionWords() * Long.SIZE);
    return layout.kind() == FilterKind.BLOOM
        ? "Bloom, %s, %s for each key, %s"
            .formatted(
                Screen.count(layout.lines(), "line"), Screen.count(layout.probes(), "probe"), set)
        : "Ribbon, " + set;
  }

  private static String note(TableProperties table, Labels labels) {
    return "%s, %s, %s, %s to %s; %s"
        .formatted(
            Screen.count(table.entries(), "entry"),
            Screen.count(table.keys(), "key"),
            Screen.count(table.deletions(), "tombstone"),
            labels.key(table.smallest()),
            labels.key(table.largest()),
            table.filter().kind() == FilterKind.NONE
                ? "no filter"
                : Screen.format(
                    "%.1f filter bits per key, predicted rate %s",
                    table.filterBitsPerKey(), Printable.percent(table.filter().predictedRate())));
  }
}
