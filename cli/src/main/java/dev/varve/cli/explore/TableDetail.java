package dev.varve.cli.explore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.base.Keys;
import dev.varve.base.StoredEntry;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.UserError;
import dev.varve.cli.layout.Section;
import dev.varve.cli.layout.TableLayout;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.TableDump;
import dev.varve.sstable.TableSection;
import dev.varve.sstable.filter.FilterProbe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table for the page: its sections by size, one page of its blocks, and one partition of its
 * filter.
 */
final class TableDetail implements TableDump.Visitor {
  private static final int BLOCKS_PER_PAGE = 40;

  /** {@code before} is the entry that precedes its first. */
  private record Block(Section section, List<StoredEntry> entries, @Nullable StoredEntry before) {}

  private final Labels labels;
  private final TableLayout layout;
  private final int wantedPartition;
  private final long wantedOffset;
  private final ObjectNode json = Json.object();
  private final ArrayNode index = json.putArray("index");
  private final ArrayNode damage = json.putArray("damage");
  private final ObjectNode sizes = json.putObject("sizes");
  private final List<Block> shown = new ArrayList<>();
  private @Nullable StoredEntry lastEntry;
  private long wantedPage;
  private long blockCount;
  private int partitionCount;

  private TableDetail(Labels labels, long wantedPage, long wantedOffset, int wantedPartition) {
    this.labels = labels;
    this.layout = new TableLayout(labels);
    this.wantedPage = wantedPage;
    this.wantedOffset = wantedOffset;
    this.wantedPartition = wantedPartition;
  }

  /**
   * Only a name that the store lists is opened. A page or partition past the end gives the last.
   *
   * @param storedKey if there is one, the page is that of the block which a lookup of it would read
   */
  static JsonNode of(Target target, Labels labels, JsonNode request, byte @Nullable [] storedKey) {
    OpenStore store = target.open(Target.Intent.READ);
    String name = request.path("name").asText();
    Inspector.PlacedTable table =
        store.inspector().tables().stream()
            .filter(each -> each.name().equals(name))
            .findAny()
            .orElseThrow(
                () -> new UserError("the store has no table " + ByteEncoding.quote(name) + " now"));
    // A scan starts at the table's first key if its prefix sorts before that.
    if (storedKey != null
        && request.path("action").asText().equals("scan")
        && table.properties().entries() > 0
        && Keys.compare(storedKey, table.properties().smallest()) < 0) {
      storedKey = table.properties().smallest();
    }
    byte[] wanted = storedKey;
    long offset =
        storedKey == null
                || table.properties().entries() == 0
                || Keys.compare(storedKey, table.properties().smallest()) < 0
                || Keys.compare(storedKey, table.properties().largest()) > 0
            ? -1
            : store.inspector().blockOffset(table.info(), storedKey).orElse(-1L);
    Optional<FilterProbe> probe =
        storedKey == null || offset < 0 || request.path("action").asText().equals("scan")
            ? Optional.empty()
            : probe(store, table, storedKey);
    TableDetail detail =
        new TableDetail(
            labels,
            offset >= 0 ? Long.MAX_VALUE : Math.max(0, request.path("page").asInt()),
            offset,
            probe
                .map(FilterProbe::partition)
                .orElse(Math.max(0, request.path("partition").asInt())));
    try (ReadableFile file = store.inspector().openFile(target.directory().resolve(name))) {
      TableDump.run(file, detail);
    }
    EntryFates fates =
        new EntryFates(
            store,
            name,
            target instanceof ScratchStore scratch ? scratch.snapshot().orElse(null) : null);
    long pages = (detail.blockCount + BLOCKS_PER_PAGE - 1) / BLOCKS_PER_PAGE;
    return detail
        .json
        .put("blockCount", detail.blockCount)
        .put("pages", pages)
        .put("page", Math.max(0, Math.min(detail.wantedPage, pages - 1)))
        .put("partitions", detail.partitionCount)
        .put("foundOffset", offset)
        .put("foundLine", probe.orElse(null) instanceof FilterProbe.Bloom bloom ? bloom.line() : -1)
        .set("blocks", Json.array(detail.shown, block -> detail.toJson(block, fates, wanted)));
  }

  private static Optional<FilterProbe> probe(
      OpenStore store, Inspector.PlacedTable table, byte[] storedKey) {
    try {
      return store.inspector().probe(table.info(), storedKey);
    } catch (CorruptionException e) {
      return Optional.empty(); // The page lists the damage.
    }
  }

  private JsonNode toJson(Block block, EntryFates fates, byte @Nullable [] storedKey) {
    ObjectNode described = block.section.toJson();
    ArrayNode entries = described.putArray("entries");
    List<String> texts = block.section.contents().get();
    for (int i = 0; i < texts.size(); i++) {
      ObjectNode entry = entries.addObject().put("text", texts.get(i));
      if (!block.entries.isEmpty()) {
        entry
            .put(
                "fate",
                fates.of(block.entries.get(i), i > 0 ? block.entries.get(i - 1) : block.before))
            .put("wanted", Arrays.equals(block.entries.get(i).key(), storedKey));
      }
    }
    return described;
  }

  @Override
  public void visit(long offset, long length, TableSection piece) {
    Section section = layout.describe(offset, length, piece);
    String share = shareOf(piece, section);
    sizes.put(share, sizes.path(share).asLong() + length);
    if (piece instanceof TableSection.Block block) {
      addBlock(new Block(section, block.entries(), lastEntry));
      lastEntry = block.entries().get(block.entries().size() - 1);
    } else if (piece instanceof TableSection.RangeTombstoneList) {
      addBlock(new Block(section, List.of(), null));
    } else if (piece instanceof TableSection.Index partition && !partition.top()) {
      partition.pointers().stream()
          .filter(
              to -> shown.stream().anyMatch(block -> block.section.offset() == to.block().offset()))
          .forEach(
              to ->
                  index
                      .addObject()
                      .put("boundary", labels.key(to.boundary()))
                      .put("offset", to.block().offset()));
    } else if (piece instanceof TableSection.FilterPartition partition
        && partitionCount++ <= wantedPartition) {
      json.putObject("filter")
          .put("partition", partitionCount - 1)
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

  /** Each page takes the place of the one before, up to the page that is wanted. */
  private void addBlock(Block block) {
    long page = blockCount / BLOCKS_PER_PAGE;
    if (page <= wantedPage) {
      if (blockCount % BLOCKS_PER_PAGE == 0) {
        shown.clear();
      }
      shown.add(block);
    }
    wantedPage = block.section.offset() == wantedOffset ? page : wantedPage;
    blockCount++;
  }

  /** The name under which the page adds up a section's size. */
  private String shareOf(TableSection piece, Section section) {
    if (piece instanceof TableSection.Block) {
      return "data blocks";
    } else if (piece instanceof TableSection.RangeFilterPartition
        || piece instanceof TableSection.RangeFilterIndex) {
      return "filter for ranges";
    } else if (piece instanceof TableSection.Index) {
      return layout.isAfterRangeTombstones() ? TableLayout.RANGE_TOMBSTONES : "index";
    } else if (piece instanceof TableSection.FilterPartition) {
      return "filter";
    }
    return section.damaged() ? "damaged" : section.name();
  }
}
