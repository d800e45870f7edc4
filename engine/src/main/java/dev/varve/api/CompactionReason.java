package dev.varve.api;

/**
 * What a compaction was mainly expected to gain. One rule chooses them all, and this is a label.
 */
public enum CompactionReason {
  /** Fewer sorted runs, starting in level 0. */
  LEVEL0_RUNS,
  /** Fewer sorted runs, below level 0. */
  LEVEL_SIZE,
  /** The space of entries that have expired. */
  EXPIRED,
  /** The space of tombstones and old versions that have nothing below them, and no snapshot. */
  BOTTOMMOST,
  /** Fewer small runs, while writes have paused. */
  IDLE,
  /** The space of entries that newer writes have overwritten or deleted. */
  DEAD_BYTES,
  /** The space of the garbage in blob files. */
  BLOB_GARBAGE,
  /** Faster reads: they keep visiting runs in vain, or stepping over dead entries. */
  READ,
  /** A smaller merge, since the disk has no room for the whole one. */
  DISK_SPACE,
  /** Nothing in particular: the user asked for it. */
  MANUAL
}
