package dev.varve.compaction;

import dev.varve.base.Limits;
import dev.varve.sstable.TableWriter;
import dev.varve.version.Version;

/**
 * The sizes that tables and levels aim at. All follow from the memtable's, so a tiny memtable makes
 * a deep tree out of little data.
 *
 * <p>Levels are sized from the last one: each should be a tenth of the one below, so that most of
 * the data is in one sorted run whatever the size of the store.
 */
public record TargetSizes(long memtableBytes) {
  /** Level 0 is merged down when it has this many runs. */
  static final int LEVEL0_TRIGGER = 4;

  /** It may wait for this many while the merge would rewrite more than it brings. */
  static final int LEVEL0_LATE_TRIGGER = 8;

  /** Writers are slowed when level 0 has more runs than this. */
  public static final int LEVEL0_SLOWDOWN = 12;

  /** Writers stop when it has this many. */
  public static final int LEVEL0_STOP = 24;

  /** Each level is this many times the size of the one above. */
  static final int LEVEL_RATIO = 10;

  long tableBytes() {
    return memtableBytes / 2;
  }

  /** Whether a table is large enough, or holds as much in memory until its end as it may. */
  public boolean isFull(TableWriter table) {
    return table.bytes() >= tableBytes()
        || table.bufferedBytes() >= Math.max(8192, memtableBytes / 8);
  }

  /** A value of this size goes into a blob file: 8 KiB, unless the memtable is tiny. */
  int minBlobBytes() {
    return (int) Math.max(512, Math.min(8 << 10, memtableBytes / 8));
  }

  /** Compaction gathers the values of blob files below this size, so that those do not pile up. */
  long smallBlobFileBytes() {
    return memtableBytes / 64;
  }

  /** How much of a table's start its compression dictionary is made from. */
  long dictionarySampleBytes() {
    return Math.max(16 << 10, Math.min(4 << 20, memtableBytes / 32));
  }

  /** Appends are merged into a value of up to this size. */
  int maxMergedValueBytes() {
    return (int) Math.max(64 << 10, Math.min(Limits.VALUE_BYTES, memtableBytes / 4));
  }

  /** A table below this size is merged with its neighbours when there is a chance. */
  long smallTableBytes() {
    return memtableBytes / 8;
  }

  /**
   * How much of the next level one table may overlap, which bounds the size of its next compaction.
   */
  long maxOverlapBytes() {
    return LEVEL_RATIO * tableBytes();
  }

  /** About what one merge of level 0 brings. */
  long level0Bytes() {
    return LEVEL0_TRIGGER * memtableBytes;
  }

  /** Until the top level is this large, another level above it would only add a rewrite. */
  long maxTopLevelBytes() {
    return 4 * level0Bytes();
  }

  /** What a level from 1 on should hold in a store that has settled. */
  double settledBytes(Version version, int level) {
    return version.level(version.lastLevel()).bytes()
        / Math.pow(LEVEL_RATIO, version.lastLevel() - level);
  }

  /**
   * What it may hold while writes go on: at least the geometric mean of level 0's size and the next
   * level's, since that makes the least rewriting.
   */
  double maxBytes(Version version, int level) {
    double evenSteps = Math.sqrt((double) level0Bytes() * version.level(level + 1).bytes());
    return Math.max(settledBytes(version, level), Math.max(evenSteps, (double) level0Bytes()));
  }
}
