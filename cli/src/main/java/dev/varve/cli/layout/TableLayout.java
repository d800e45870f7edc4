package dev.varve.cli.layout;

import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Labels;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.TableSection;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.util.Printable;
import java.util.List;
import java.util.stream.Collectors;

/** Puts the sections of one table into words. They must come in the order of the file. */
public final class TableLayout {
  public static final String RANGE_TOMBSTONES = "range tombstones";

  private final Labels labels;

  /** Range tombstones have an index of their own, which only its place tells from the data's. */
  private boolean afterRangeTombstones;

  public TableLayout(Labels labels) {
    this.labels = labels;
  }

  public Section describe(long offset, long length, TableSection section) {
    Section described = inWords(offset, length, section);
    afterRangeTombstones |= described.name().equals(RANGE_TOMBSTONES);
    return described;
  }

  /** Whether an index that comes now leads to range tombstones, and not to data blocks. */
  public boolean isAfterRangeTombstones() {
    return afterRangeTombstones;
  }

  private Section inWords(long offset, long length, TableSection section) {
    if (section instanceof TableSection.Block block) {
      return Section.of(offset, length, "data block", note(block))
          .with(() -> block.entries().stream().map(labels::version).toList());
    } else if (section instanceof TableSection.Index index) {
      String target = index.top() ? "index partition" : "block";
      return Section.of(
              offset,
              length,
              index.top() ? "top index" : "index partition",
              "points to "
                  + Screen.count(index.pointers().size(), target)
                  + (afterRangeTombstones ? " of range tombstones" : ""))
          .with(
              () ->
                  index.pointers().stream()
                      .map(
                          to ->
                              "keys up to %s: the %s at %s"
                                  .formatted(
                                      labels.key(to.boundary()), target, to.block().offset()))
                      .toList());
    } else if (section instanceof TableSection.FilterPartition partition) {
      return Section.of(offset, length, "filter partition", note(partition));
    } else if (section instanceof TableSection.RangeFilterPartition partition) {
      return Section.of(
          offset,
          length,
          "range filter",
          partition.ordered()
              ? "the cells that have a key, in order"
              : "a Bloom filter of every prefix");
    } else if (section instanceof TableSection.RangeFilterIndex index) {
      return Section.of(
              offset,
              length,
              "range index",
              "points to "
                  + Screen.count(index.pointers().size(), "partition")
                  + " of the range filter")
          .with(
              () ->
                  index.pointers().stream()
                      .map(
                          to ->
                              "keys up to %s: the partition at %s"
                                  .formatted(labels.key(to.boundary()), to.block().offset()))
                      .toList());
    } else if (section instanceof TableSection.RangeTombstoneList ranges) {
      return Section.of(offset, length, RANGE_TOMBSTONES, note(ranges))
          .with(() -> ranges.tombstones().stream().map(labels::version).toList());
    } else if (section instanceof TableSection.Dictionary dictionary) {
      return Section.of(
          offset,
          length,
          "dictionary",
          "for " + dictionary.type() + ": what the data blocks have in common");
    } else if (section instanceof TableSection.Stamp stamp) {
      return Section.of(
          offset, length, "stamp", TableProperties.STAMP.magic() + ", format " + stamp.version());
    } else if (section instanceof TableSection.Properties properties) {
      return Section.of(offset, length, "properties", note(properties.table()));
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
        offset,
        length,
        "other block",
        "intact, and no data block: index, filter, range tombstones or properties");
  }

  private String note(TableSection.Block block) {
    List<StoredEntry> entries = block.entries();
    return "%s, %s to %s%s"
        .formatted(
            Screen.count(entries.size(), "entry"),
            labels.key(entries.get(0).key()),
            labels.key(entries.get(entries.size() - 1).key()),
            block.compressed()
                ? Screen.format(", compressed from %,d bytes", block.plainBytes())
                : "");
  }

  private String note(TableSection.RangeTombstoneList block) {
    List<RangeTombstone> tombstones = block.tombstones();
    return "%s, %s up to %s"
        .formatted(
            Screen.count(tombstones.size(), "deleted range"),
            labels.key(tombstones.get(0).start()),
            labels.key(tombstones.get(tombstones.size() - 1).end()));
  }

  private static String note(TableSection.FilterPartition partition) {
    FilterLayout layout = partition.layout();
    String set =
        Screen.format(
            "%,d of %,d bits set",
            partition.bits().cardinality(), (long) layout.partitionWords() * Long.SIZE);
    return layout.kind() == FilterKind.BLOOM
        ? "Bloom, %s, %s for each key, %s"
            .formatted(
                Screen.count(layout.lines(), "line"), Screen.count(layout.probes(), "probe"), set)
        : "Ribbon, " + set;
  }

  private static String rangeFilter(TableProperties table) {
    String rate = Printable.percent(table.rangeFilter().predictedRate());
    if (table.rangeFilter().wasLeftOut()) {
      return "; range filter left out, since about " + rate + " of empty scans would get through";
    }
    return table.rangeFilter().isPresent()
        ? Screen.format(
            "; range filter of %.1f bits per key, predicted rate %s",
            table.rangeFilterBitsPerKey(), rate)
        : "";
  }

  private String note(TableProperties table) {
    return "%s, %s, %s, %s to %s; %s%s%s%s"
        .formatted(
            Screen.count(table.entries(), "entry"),
            Screen.count(table.keys(), "key"),
            Screen.count(table.deletions(), "tombstone")
                + Labels.andRangeTombstones(table.rangeTombstones()),
            labels.key(table.smallest()),
            labels.key(table.largest()),
            table.filter().kind() == FilterKind.NONE
                ? "no filter"
                : Screen.format(
                    "%.1f filter bits per key, predicted rate %s",
                    table.filterBitsPerKey(), Printable.percent(table.filter().predictedRate())),
            table.prefixes().rules().isEmpty()
                ? ""
                : "; "
                    + Screen.format("%,d", table.prefixes().count())
                    + " prefixes "
                    + table.prefixes().rules().values().stream()
                        .map(String::valueOf)
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining(" and ")),
            rangeFilter(table),
            table.blobs().isEmpty()
                ? ""
                : "; "
                    + Printable.size(table.blobBytes())
                    + " in "
                    + Screen.count(table.blobs().size(), "blob file"));
  }
}
