package dev.varve.memtable;

/** Visits keys in order. Each step gives a key's newest entry, or {@link Arena#NONE} at the end. */
interface KeyCursor {
  /** Goes where {@link dev.varve.base.InternalCursor#seek} would. */
  long seek(byte[] bound);

  long next();
}
