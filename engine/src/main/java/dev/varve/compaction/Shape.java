package dev.varve.compaction;

import dev.varve.sstable.TableWriter;

/**
 * The sizes of tables and levels. All follow from the memtable's, so a tiny memtable makes a deep
 * tree out of little data.
 */
public record Shape(long memtableBytes) {
  /** Level 0 is merged down when it has this many runs. */
  static final int LEVEL0_RUNS = 4;

  /** It may wait for this many while the merge would rewrite more than it brings. */
  static final int PATIENT_LEVEL0_RUNS = 8;

  /** Each level is this many times the size of the one above. */
  static final int GROWTH = 10;

  /** When to start another table. Keys count too: their hashes wait in memory for the filter. */
  public boolean isFull(TableWriter table) {
    return table.bytes() >= memtableBytes / 2 || table.keys() >= Math.max(1024, memtableBytes / 64);
  }

  /** A table below this size is merged with its neighbours when there is a chance. */
  long smallTableBytes() {
    return memtableBytes / 8;
  }

  /** About what one merge of level 0 brings. */
  long level0Bytes() {
    return LEVEL0_RUNS * memtableBytes;
  }

  /** Until level 1 is this large, another level above it would only add a rewrite. */
  long fullLevel1Bytes() {
    return 4 * level0Bytes();
  }

  /**
   * Past this much memory, range deletions are applied to the tables so that they can be forgotten.
   */
  long rangeDeletionBytes() {
    return memtableBytes / 4;
  }
}
