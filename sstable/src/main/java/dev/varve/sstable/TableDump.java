package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.FormatStamp;
import dev.varve.base.InternalCursor;
import dev.varve.base.StoredEntry;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.filter.kernel.RangePartition;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.sstable.filter.RangeFilterLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Accounts for every byte of a table in order, and goes on after damage. */
public final class TableDump {
  /** Told of each section, which starts where the one before it ended. */
  public interface Visitor {
    void visit(long offset, long length, TableSection section);
  }

  private final ReadableFile file;
  private final Visitor visitor;
  private final BlockReader reader = new BlockReader();
  private final BlockFinder finder;
  private long position;

  private TableDump(ReadableFile file, Visitor visitor) {
    this.file = file;
    this.visitor = visitor;
    this.finder = new BlockFinder(file);
  }

  public static void run(ReadableFile file, Visitor visitor) {
    TableDump dump = new TableDump(file, visitor);
    TableProperties properties;
    try {
      properties = TableProperties.read(file);
    } catch (CorruptionException e) {
      dump.withoutProperties(e.problem());
      return;
    }
    dump.stamp(Math.min(FormatStamp.BYTES, properties.dataIndex().start()));
    List<BlockHandle> dictionaries = properties.dictionaryCopies();
    dictionaries.stream().limit(1).forEach(dump::dictionary);
    dump.blocks(properties);
    dump.index(properties.dataIndex());
    dump.filter(properties.filter());
    dump.rangeFilter(properties.rangeFilter());
    dump.rangeTombstones(properties.rangeTombstoneIndex());
    dictionaries.stream().skip(1).forEach(dump::dictionary);
    dump.upTo(file.size() - TableProperties.FOOTER_BYTES, new TableSection.Properties(properties));
    dump.upTo(
        file.size(),
        new TableSection.Footer(
            TableProperties.STAMP.check(file, file.size() - FormatStamp.BYTES)));
  }

  private void stamp(long end) {
    if (end > 0) {
      try {
        upTo(end, new TableSection.Stamp(TableProperties.STAMP.check(file, 0)));
      } catch (CorruptionException e) {
        upTo(end, new TableSection.Damage("stamp", e.problem()));
      }
    }
  }

  private void dictionary(BlockHandle copy) {
    section(
        copy, "dictionary", in -> new TableSection.Dictionary(CompressionType.of(in.getByte())));
  }

  private void blocks(TableProperties properties) {
    for (BlockHandle next = finder.next(); next != null; next = finder.next()) {
      BlockHandle handle = next;
      if (handle.length() > 0) {
        section(handle, "data block", in -> dataBlock(in, handle));
      }
    }
    skipTo(properties.dataIndex().blocksEnd(), "data blocks");
  }

  private static TableSection dataBlock(ByteReader in, BlockHandle handle) {
    int plainBytes = in.remaining();
    List<StoredEntry> entries = new ArrayList<>();
    for (InternalCursor entry = DataBlockCursor.over(in, 0); entry.next(); ) {
      entries.add(StoredEntry.at(entry));
    }
    return new TableSection.Block(
        plainBytes, plainBytes > handle.length() - BlockFormat.TRAILER_BYTES, entries);
  }

  private void index(IndexLayout layout) {
    if (layout.isEmpty()) {
      return;
    }
    for (TableSection.Pointer partition : pointersIn(layout.top())) {
      section(
          partition.block(), "index partition", in -> new TableSection.Index(false, pointers(in)));
    }
    skipTo(layout.top().offset(), "index partitions");
    section(layout.top(), "top index", in -> new TableSection.Index(true, pointers(in)));
  }

  private void rangeTombstones(IndexLayout layout) {
    for (TableSection.Pointer partition : pointersIn(layout.top())) {
      for (TableSection.Pointer pointer : pointersIn(partition.block())) {
        section(
            pointer.block(),
            "range tombstones",
            in -> new TableSection.RangeTombstoneList(RangeTombstoneBlock.decode(in).tombstones()));
      }
    }
    skipTo(layout.blocksEnd(), "range tombstones");
    index(layout);
  }

  /** None if the block cannot be read. */
  private List<TableSection.Pointer> pointersIn(BlockHandle indexBlock) {
    return BlockFinder.readable(() -> reader.decode(file, indexBlock, TableDump::pointers))
        .orElse(List.of());
  }

  private static List<TableSection.Pointer> pointers(ByteReader in) {
    IndexPartition partition = IndexPartition.decode(in);
    return IntStream.range(0, partition.count())
        .mapToObj(i -> new TableSection.Pointer(partition.boundary(i), partition.handle(i)))
        .toList();
  }

  private void filter(FilterLayout filter) {
    for (int partition = 0; partition < filter.partitions(); partition++) {
      section(
          filter.handle(partition),
          "filter partition",
          in ->
              new TableSection.FilterPartition(filter, BitSet.valueOf(filter.decodePartition(in))));
    }
  }

  private void rangeFilter(RangeFilterLayout layout) {
    if (layout.isPresent()) {
      for (TableSection.Pointer pointer : pointersIn(layout.index())) {
        section(
            pointer.block(),
            "range filter partition",
            in ->
                new TableSection.RangeFilterPartition(
                    RangePartition.isOrdered(TableRangeFilter.decode(in))));
      }
      skipTo(layout.index().offset(), "range filter partitions");
      section(
          layout.index(),
          "range filter index",
          in -> new TableSection.RangeFilterIndex(pointers(in)));
    }
  }

  /** Nothing says what lies where, so the blocks are found by their checksums. */
  private void withoutProperties(String problem) {
    stamp(Math.min(FormatStamp.BYTES, finder.offset()));
    if (finder.offset() > position) {
      dictionary(new BlockHandle(position, (int) (finder.offset() - position)));
    }
    for (BlockHandle next = finder.next();
        next != null && next.length() > 0;
        next = finder.next()) {
      BlockHandle handle = next;
      upTo(
          handle.end(),
          BlockFinder.readable(
                  () ->
                      reader.decode(file, finder.dictionary(), handle, in -> dataBlock(in, handle)))
              .orElseGet(TableSection.OtherBlock::new));
    }
    upTo(file.size(), new TableSection.Damage("end of the table", problem));
  }

  private void section(
      BlockHandle handle, String expected, Function<ByteReader, TableSection> decoder) {
    if (handle.offset() < position || handle.length() < 0 || handle.end() > file.size()) {
      return; // A pointer that makes no sense. What it should have led to is reported as skipped.
    }
    skipTo(handle.offset(), expected);
    TableSection section;
    try {
      section = reader.decode(file, finder.dictionary(), handle, decoder);
    } catch (CorruptionException e) {
      section = new TableSection.Damage(expected, e.problem());
    }
    upTo(handle.end(), section);
  }

  private void skipTo(long offset, String expected) {
    if (offset > position) {
      upTo(offset, new TableSection.Damage(expected, "no readable index leads here"));
    }
  }

  private void upTo(long end, TableSection section) {
    visitor.visit(position, end - position, section);
    position = end;
  }
}
