package dev.varve.cli.explore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.UserError;
import dev.varve.cli.layout.Section;
import dev.varve.cli.layout.TableLayout;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.TableDump;
import dev.varve.sstable.TableSection;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * One table for the page: its sections by size, one page of its blocks, and one partition of its
 * filter.
 */
final class TableDetail implements TableDump.Visitor {
  private static final int BLOCKS_PER_PAGE = 40;

  private final Labels labels;
  private final TableLayout layout;
  private final long firstBlock;
  private final int wantedPartition;
  private final ObjectNode json = Json.object();
  private final ArrayNode blocks = json.putArray("blocks");
  private final ArrayNode index = json.putArray("index");
  private final ArrayNode damage = json.putArray("damage");
  private final ObjectNode sizes = json.putObject("sizes");
  private final Set<Long> shownOffsets = new HashSet<>();
  private long blockCount;
  private int partitionCount;

  private TableDetail(Labels labels, int page, int wantedPartition) {
    this.labels = labels;
    this.layout = new TableLayout(labels);
    this.firstBlock = (long) page * BLOCKS_PER_PAGE;
    this.wantedPartition = wantedPartition;
  }

  /** Only a name that the store lists is opened. */
  static JsonNode of(OpenStore store, Path directory, String name, int page, int partition) {
    UserError.check(
        store.db().tables().stream().anyMatch(table -> table.name().equals(name)),
        "the store has no table " + ByteEncoding.quote(name));
    TableDetail detail = new TableDetail(store.labels(), page, partition);
    try (ReadableFile file = new LocalDisk().open(directory.resolve(name), false)) {
      TableDump.run(file, detail);
    }
    return detail
        .json
        .put("blockCount", detail.blockCount)
        .put("pages", (detail.blockCount + BLOCKS_PER_PAGE - 1) / BLOCKS_PER_PAGE)
        .put("partitions", detail.partitionCount);
  }

  @Override
  public void visit(long offset, long length, TableSection piece) {
    Section section = layout.describe(offset, length, piece);
    String share = shareOf(piece, section);
    sizes.put(share, sizes.path(share).asLong() + length);
    boolean isBlock =
        piece instanceof TableSection.Block || piece instanceof TableSection.RangeTombstoneList;
    if (isBlock && isOnPage(blockCount++)) {
      shownOffsets.add(offset);
      blocks.add(section.toJson().set("entries", Json.strings(section.contents().get())));
    } else if (piece instanceof TableSection.Index partition && !partition.top()) {
      partition.pointers().stream()
          .filter(to -> shownOffsets.contains(to.block().offset()))
          .forEach(
              to ->
                  index
                      .addObject()
                      .put("boundary", labels.key(to.boundary()))
                      .put("offset", to.block().offset()));
    } else if (piece instanceof TableSection.FilterPartition partition
        && partitionCount++ == wantedPartition) {
      json.putObject("filter")
          .put("note", section.note())
          .put(
              "bits",
              TracedLookup.bitString(
                  partition.bits(), partition.layout().partitionWords() * Long.SIZE));
    } else if (piece instanceof TableSection.Properties) {
      json.put("summary", section.note());
    } else if (section.damaged()) {
      damage.add(section.toJson());
    }
  }

  /** The name under which the page adds up a section's size. */
  private String shareOf(TableSection piece, Section section) {
    if (piece instanceof TableSection.Block) {
      return "data blocks";
    } else if (piece instanceof TableSection.Index) {
      return layout.isAfterRangeTombstones() ? TableLayout.RANGE_TOMBSTONES : "index";
    } else if (piece instanceof TableSection.FilterPartition) {
      return "filter";
    }
    return section.damaged() ? "damaged" : section.name();
  }

  private boolean isOnPage(long block) {
    return block >= firstBlock && block < firstBlock + BLOCKS_PER_PAGE;
  }
}
