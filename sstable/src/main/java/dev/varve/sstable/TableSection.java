package dev.varve.sstable;

import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterLayout;
import java.util.BitSet;
import java.util.List;

/** One stretch of a table's file, as {@link TableDump} found it. */
public sealed interface TableSection {
  /** A data block that is {@code plainBytes} long once decompressed. */
  record Block(int plainBytes, boolean compressed, List<StoredEntry> entries)
      implements TableSection {}

  /** One of the two copies of the compression dictionary. */
  record Dictionary(CompressionType type) implements TableSection {}

  /** A partition of the index. The top one points to the others, and they point to blocks. */
  record Index(boolean top, List<Pointer> pointers) implements TableSection {}

  /** Says that the keys up to the boundary are in the block. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Pointer(byte[] boundary, BlockHandle block) {}

  /** A block of range tombstones. */
  record RangeTombstoneList(List<RangeTombstone> tombstones) implements TableSection {}

  /** The stamp that starts a table from format 2 on. */
  record Stamp(int version) implements TableSection {}

  /** A partition of the filter. */
  record FilterPartition(FilterLayout layout, BitSet bits) implements TableSection {}

  /** A partition of the range filter: cells in order of key, or else a filter of all prefixes. */
  record RangeFilterPartition(boolean ordered) implements TableSection {}

  /** The index of the range filter. Each partition is listed under its last key. */
  record RangeFilterIndex(List<Pointer> pointers) implements TableSection {}

  /** The properties. */
  record Properties(TableProperties table) implements TableSection {}

  /** The length of the properties, and the stamp. */
  record Footer(int version) implements TableSection {}

  /** An intact block that is no data block, in a table whose properties are lost. */
  record OtherBlock() implements TableSection {}

  /** Bytes that cannot be read as what should be there. */
  record Damage(String expected, String problem) implements TableSection {}
}
