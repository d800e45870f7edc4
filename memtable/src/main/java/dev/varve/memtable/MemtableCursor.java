package dev.varve.memtable;

import dev.varve.base.Cursor;
import dev.varve.base.Trailer;

/** Turns a walk over keys into a cursor over their versions at or below a sequence number. */
final class MemtableCursor extends Cursor {
  private final Arena arena;
  private final KeyTreeCursor walk;
  private final long sequence;
  private final boolean olderVersionsToo;
  private long entry = Arena.NONE;

  MemtableCursor(Arena arena, KeyTreeCursor walk, long sequence, boolean olderVersionsToo) {
    this.arena = arena;
    this.walk = walk;
    this.sequence = sequence;
    this.olderVersionsToo = olderVersionsToo;
  }

  @Override
  public boolean seek(byte[] bound) {
    return moveToFirstVisible(walk.seek(bound));
  }

  @Override
  public boolean next() {
    long older = olderVersionsToo ? arena.older(entry) : Arena.NONE;
    return moveToFirstVisible(older != Arena.NONE ? older : walk.next());
  }

  private boolean moveToFirstVisible(long start) {
    entry = start;
    while (entry != Arena.NONE) {
      trailer = arena.trailer(entry);
      if (Trailer.sequence(trailer) <= sequence) {
        value = arena.chunk(entry);
        valueFrom = arena.valueFrom(entry);
        valueLength = arena.valueLength(entry);
        setKey(0, value, Arena.keyFrom(entry), arena.keyLength(entry));
        return true;
      }
      long older = arena.older(entry);
      entry = older != Arena.NONE ? older : walk.next();
    }
    return false;
  }
}
