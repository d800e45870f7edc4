package dev.varve.memtable;

import dev.varve.base.InternalCursor;

/** Turns a walk over keys into a cursor over their versions at or below a sequence number. */
final class MemtableCursor extends InternalCursor {
  private final Arena arena;
  private final KeyCursor keys;
  private final long sequence;
  private final boolean olderVersionsToo;
  private long entry = Arena.NONE;

  MemtableCursor(Arena arena, KeyCursor keys, long sequence, boolean olderVersionsToo) {
    this.arena = arena;
    this.keys = keys;
    this.sequence = sequence;
    this.olderVersionsToo = olderVersionsToo;
  }

  @Override
  public boolean seek(byte[] bound) {
    return moveToFirstVisible(keys.seek(bound));
  }

  @Override
  public boolean next() {
    long older = olderVersionsToo ? arena.older(entry) : Arena.NONE;
    return moveToFirstVisible(older != Arena.NONE ? older : keys.next());
  }

  private boolean moveToFirstVisible(long start) {
    for (long newest = start; newest != Arena.NONE; newest = keys.next()) {
      entry = arena.visibleVersion(newest, sequence);
      if (entry != Arena.NONE) {
        trailer = arena.trailer(entry);
        value = arena.chunk(entry);
        valueFrom = arena.valueFrom(entry);
        valueLength = arena.valueLength(entry);
        setKey(0, value, Arena.keyFrom(entry), arena.keyLength(entry));
        return true;
      }
    }
    return false;
  }
}
