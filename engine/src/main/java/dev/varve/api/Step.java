package dev.varve.api;

import org.jspecify.annotations.Nullable;

/** One stop of a lookup or of a scan. */
public sealed interface Step {
  /** What came of it. */
  Verdict verdict();

  /** The data blocks that it read. */
  int blocksRead();

  /**
   * Whether a range tombstone there covers the key, or some of a scan's range. It deletes what is
   * older, there and in the later steps.
   */
  boolean hasRangeTombstone();

  /**
   * A look into a memtable.
   *
   * @param flushing false for the memtable that takes writes, true for one on its way to disk
   * @param verdict what came of it
   * @param hasRangeTombstone see {@link Step#hasRangeTombstone()}
   */
  record InMemtable(boolean flushing, Verdict verdict, boolean hasRangeTombstone) implements Step {
    @Override
    public int blocksRead() {
      return 0;
    }
  }

  /**
   * A look into the one table of a sorted run that could hold the key, or else the nearest.
   *
   * @param table the table, with its filter's bits per key and predicted rate
   * @param verdict what came of it
   * @param blocksRead the data blocks that it read, whether from the file or from the row cache
   * @param cached whether the row cache had what was wanted of the block
   * @param blobFile the file that the value was read from, if it is large; otherwise null
   * @param askedRangeFilter whether a scan asked the table's range filter
   * @param hasRangeTombstone see {@link Step#hasRangeTombstone()}
   */
  record InTable(
      TableInfo table,
      Verdict verdict,
      int blocksRead,
      boolean cached,
      @Nullable String blobFile,
      boolean askedRangeFilter,
      boolean hasRangeTombstone)
      implements Step {}
}
