package dev.varve.compaction;

import dev.varve.base.Limits;
import dev.varve.sstable.TableWriter;
import dev.varve.sstable.blob.BlobFileInfo;

/**
 * The sizes that tables aim at. All follow from the memtable's, so a tiny memtable makes a deep
 * tree out of little data.
 */
public record TargetSizes(long memtableBytes) {
  /** Writers are slowed when level 0 has more runs than this. */
  public static final int LEVEL0_SLOWDOWN = 20;

  /** Writers stop when it has this many. */
  public static final int LEVEL0_STOP = 32;

  public long tableBytes() {
    return memtableBytes / 2;
  }

  /** Whether a table holds as much in memory until its end as it may. */
  boolean holdsTooMuch(TableWriter table) {
    return table.bufferedBytes() >= Math.max(8192, memtableBytes / 8);
  }

  /** A keyspace of this size can have tables of its own. */
  long largeKeyspaceBytes() {
    return memtableBytes / 16;
  }

  /** A value of this size goes into a blob file: 8 KiB, unless the memtable is tiny. */
  int minBlobBytes() {
    return (int) Math.max(512, Math.min(8 << 10, memtableBytes / 8));
  }

  /** Merges of values over this size take so much heap that they run one at a time. */
  long largeValueBytes() {
    return Math.max(64 << 10, memtableBytes / 16);
  }

  /** Compaction gathers the values of small blob files, so that those do not pile up. */
  boolean isSmall(BlobFileInfo file) {
    return file.bytes() < memtableBytes / 64;
  }

  /** How much of a table's start its compression dictionary is made from. */
  long dictionarySampleBytes() {
    return Math.max(16 << 10, Math.min(4 << 20, memtableBytes / 32));
  }

  /** Appends are merged into a value of up to this size. */
  int maxMergedValueBytes() {
    return (int) Math.max(64 << 10, Math.min(Limits.VALUE_BYTES, memtableBytes / 4));
  }

  /** About what one task writes before its thread looks for more urgent work. */
  long stepBytes() {
    return 4 * memtableBytes;
  }
}
