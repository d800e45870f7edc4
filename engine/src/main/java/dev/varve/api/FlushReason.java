package dev.varve.api;

/** Why a memtable was flushed. */
public enum FlushReason {
  /** It had reached its size. */
  FULL,
  /** A call needed it, such as {@code flush()}, a checkpoint or an ingestion. */
  REQUESTED,
  /** Background work wanted its deletions in a table, or its memory or its log's space back. */
  BACKGROUND,
  /** The store was opened after a crash, or is going on after a full disk. */
  RECOVERY,
  /** The store is closing. */
  CLOSE
}
