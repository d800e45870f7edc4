package dev.varve.api;

/** Why a compaction was chosen. */
public enum CompactionReason {
  /** Level 0 has too many runs. */
  LEVEL0_RUNS,
  /** A level is over its size. */
  LEVEL_SIZE,
  /** Much of a table has expired. */
  EXPIRED,
  /** A table of the last level has tombstones or old versions that no snapshot needs any more. */
  BOTTOMMOST,
  /** Writes have paused, and this merge is cheap for the runs that it saves. */
  IDLE,
  /** Newer writes have overwritten or deleted much of a table. */
  DEAD_BYTES,
  /** Its tables refer to blob files that are largely garbage. */
  BLOB_GARBAGE,

  /** Scans keep stepping over the same dead entries. */
  READ,
  /** The disk has no room for a merge, so one table is rewritten without what newer tables hide. */
  DISK_SPACE,
  /** The user asked for it. */
  MANUAL
}
