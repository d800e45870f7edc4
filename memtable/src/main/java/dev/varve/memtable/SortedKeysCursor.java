package dev.varve.memtable;

/** Sorts all the keys at once, as a flush wants them, and visits them forward. */
final class SortedKeysCursor implements KeyCursor {
  /** How many keys it prefetches together. */
  private static final int GROUP = 32;

  private final Arena arena;
  private final long[] entries;
  private final long[] versions = new long[GROUP];
  private int position;

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  SortedKeysCursor(HashIndex index) {
    arena = index.arena();
    entries = new KeySorter(index, 0, index.count()).entries();
  }

  @Override
  public long seek(byte[] bound) {
    position = 0;
    for (int end = entries.length; position < end; ) {
      int middle = (position + end) >>> 1;
      if (arena.compareKey(entries[middle], bound, 0, bound.length) < 0) {
        position = middle + 1;
      } else {
        end = middle;
      }
    }
    return next();
  }

  @Override
  public long next() {
    if (position % GROUP == 0) {
      touchGroup();
    }
    return position < entries.length ? entries[position++] : Arena.NONE;
  }

  /**
   * Entries lie in order of arrival, so each is a cache miss. Java has no prefetch, but loads that
   * do not depend on each other miss side by side. So this takes the newest version of each key of
   * a group, then the second of each, and so on.
   */
  private void touchGroup() {
    int count = Math.min(GROUP, entries.length - position);
    System.arraycopy(entries, position, versions, 0, count);
    for (int depth = 0; depth < GROUP && count > 1; depth++) {
      touched = arena.touch(versions, count);
      int left = 0;
      for (int i = 0; i < count; i++) {
        versions[left] = arena.older(versions[i]);
        left += versions[left] == Arena.NONE ? 0 : 1;
      }
      count = left;
    }
  }
}
