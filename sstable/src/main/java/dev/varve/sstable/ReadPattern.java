package dev.varve.sstable;

/**
 * How a cursor uses memory.
 *
 * @param fillCache whether the index partitions that it loads go into the cache
 * @param maxAheadBytes how far it may read ahead in a file that is not mapped
 */
public record ReadPattern(boolean fillCache, int maxAheadBytes) {
  private static final int AHEAD_BYTES_OF_ALL = 1 << 20;
  private static final int AHEAD_BYTES_OF_ONE = 60 << 10;

  /** For one of a user's scan's {@code cursors}. */
  public static ReadPattern scan(int cursors) {
    return new ReadPattern(true, share(cursors, AHEAD_BYTES_OF_ALL));
  }

  /**
   * For one of {@code cursors} that read their tables once and leave the cache alone, in about that
   * much memory.
   */
  public static ReadPattern once(int cursors, long bytes) {
    return new ReadPattern(false, share(cursors, (int) Math.min(bytes, AHEAD_BYTES_OF_ALL)));
  }

  private static int share(int cursors, int bytes) {
    return Math.min(AHEAD_BYTES_OF_ONE, bytes / Math.max(1, cursors));
  }
}
