package dev.varve.api;

/** Why writers are being held back. */
public enum StallReason {
  /** The memtable is full or nearly so, and the one before it is still being flushed. */
  FLUSH,
  /** Level 0 has many runs, so each write is delayed a little. */
  LEVEL0_SLOWDOWN,
  /** Level 0 has too many runs, so writers wait for compaction. */
  LEVEL0_STOP,
  /** The disk is nearly full, and flush or compaction may yet give space back. */
  DISK_SPACE
}
