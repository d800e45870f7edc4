package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.StoredEntry;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Accounts for every byte of a table in order, and goes on after damage. */
public final class TableDump {
  /** Told of each piece, which starts where the one before it ended. */
  public interface Visitor {
    void visit(long offset, long length, TableSection piece);
  }

  private final ReadableFile file;
  private final Visitor visitor;
  private final BlockReader reader = new BlockReader();
  private long position;

  private TableDump(ReadableFile file, Visitor visitor) {
    this.file = file;
    this.visitor = visitor;
  }

  public static void run(ReadableFile file, Visitor visitor) {
    TableDump survey = new TableDump(file, visitor);
    TableProperties properties;
    try {
      properties = TableProperties.read(file);
    } catch (CorruptionException e) {
      survey.withoutProperties(e.problem());
      return;
    }
    survey.blocks(properties);
    survey.index(properties);
    survey.filterAndEnd(properties);
  }

  private void blocks(TableProperties properties) {
    BlockFinder finder = new BlockFinder(file);
    for (BlockHandle next = finder.next(); next != null; next = finder.next()) {
      BlockHandle extent = next;
      if (extent.length() > 0) {
        frame(extent, "data block", in -> block(in, extent));
      }
    }
    skipTo(properties.dataBytes(), "data blocks");
  }

  private TableSection block(ByteReader in, BlockHandle extent) {
    int plainBytes = in.remaining();
    return new TableSection.Block(
        plainBytes,
        plainBytes != extent.length() - BlockFormat.TRAILER_BYTES,
        OneBlock.entries(in));
  }

  private void index(TableProperties properties) {
    BlockHandle top = properties.topIndex();
    List<TableSection.Pointer> parts =
        BlockFinder.readable(() -> reader.decode(file, top, TableDump::pointers)).orElse(List.of());
    for (TableSection.Pointer part : parts) {
      frame(part.frame(), "index part", in -> new TableSection.Index(false, pointers(in)));
    }
    skipTo(top.offset(), "index parts");
    frame(top, "top index", in -> new TableSection.Index(true, pointers(in)));
  }

  private static List<TableSection.Pointer> pointers(ByteReader in) {
    IndexPartition part = IndexPartition.decode(in);
    return IntStream.range(0, part.count())
        .mapToObj(i -> new TableSection.Pointer(part.boundary(i), part.extent(i)))
        .toList();
  }

  private void filterAndEnd(TableProperties properties) {
    FilterLayout filter = properties.filter();
    for (int part = 0; part < filter.parts(); part++) {
      frame(
          filter.extent(part),
          "filter part",
          in -> new TableSection.FilterPart(filter, BitSet.valueOf(filter.decodePart(in))));
    }
    upTo(file.size() - TableProperties.FOOTER_BYTES, new TableSection.Properties(properties));
    upTo(file.size(), new TableSection.Footer(TableProperties.STAMP.version()));
  }

  /** Nothing says what lies where, so the frames are found by their checksums. */
  private void withoutProperties(String problem) {
    BlockFinder finder = new BlockFinder(file);
    for (BlockHandle next = finder.next();
        next != null && next.length() > 0;
        next = finder.next()) {
      BlockHandle extent = next;
      upTo(
          extent.end(),
          BlockFinder.readable(() -> reader.decode(file, extent, in -> block(in, extent)))
              .orElseGet(TableSection.OtherFrame::new));
    }
    upTo(file.size(), new TableSection.Damage("end of the table", problem));
  }

  private void frame(
      BlockHandle extent, String expected, Function<ByteReader, TableSection> decoder) {
    if (extent.offset() < position || extent.length() < 0 || extent.end() > file.size()) {
      return; // A pointer that makes no sense. What it should have led to is reported as skipped.
    }
    skipTo(extent.offset(), expected);
    TableSection piece;
    try {
      piece = reader.decode(file, extent, decoder);
    } catch (CorruptionException e) {
      piece = new TableSection.Damage(expected, e.problem());
    }
    upTo(extent.end(), piece);
  }

  private void skipTo(long offset, String expected) {
    if (offset > position) {
      upTo(offset, new TableSection.Damage(expected, "no readable index leads here"));
    }
  }

  private void upTo(long end, TableSection piece) {
    visitor.visit(position, end - position, piece);
    position = end;
  }

  private static final class OneBlock extends DataBlockCursor {
    static List<StoredEntry> entries(ByteReader block) {
      OneBlock cursor = new OneBlock();
      cursor.enter(block);
      List<StoredEntry> entries = new ArrayList<>();
      while (cursor.next()) {
        entries.add(StoredEntry.at(cursor));
      }
      return entries;
    }

    @Override
    public boolean next() {
      boolean more = block.hasMore();
      if (more) {
        decode();
      }
      return more;
    }
  }
}
