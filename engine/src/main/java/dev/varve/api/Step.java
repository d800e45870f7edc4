package dev.varve.api;

import org.jspecify.annotations.Nullable;

/** One stop of a lookup or of a scan. */
public sealed interface Step {
  /** What came of it. */
  Verdict verdict();

  /** The data blocks that it read. */
  int blocksRead();

  /**
   * A look into a memtable.
   *
   * @param flushing false for the memtable that takes writes, true for one on its way to disk
   * @param verdict what came of it
   */
  record InMemtable(boolean flushing, Verdict verdict) implements Step {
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
   */
  record InTable(
      TableInfo table, Verdict verdict, int blocksRead, boolean cached, @Nullable String blobFile)
      implements Step {}
}
