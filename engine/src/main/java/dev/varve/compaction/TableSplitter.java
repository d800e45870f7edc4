package dev.varve.compaction;

import dev.varve.sstable.TableWriter;

/**
 * Ends a table when it is full, and at the end of a keyspace that fills a good part of it. The
 * second is how a large keyspace first gets tables of its own.
 */
public final class TableSplitter implements OutputWriter.Splitter {
  private final TargetSizes sizes;
  private final long tableBytes;
  private final Runnable checkWanted;
  private int lastKeyspaceByte = Integer.MIN_VALUE;
  private long keyspaceStart;

  /** {@code checkWanted} runs for every key, and may throw to stop the work. */
  public TableSplitter(TargetSizes sizes, long tableBytes, Runnable checkWanted) {
    this.sizes = sizes;
    this.tableBytes = tableBytes;
    this.checkWanted = checkWanted;
  }

  @Override
  public boolean shouldEndBefore(byte[] key, int length, TableWriter table) {
    checkWanted.run();
    // A flush has no limit on its size, and its memtable's share of the budget covers its hashes.
    boolean end =
        tableBytes != Long.MAX_VALUE && (table.bytes() >= tableBytes || sizes.holdsTooMuch(table));
    if (key[0] != lastKeyspaceByte) {
      end |= table.bytes() - keyspaceStart >= Math.max(4096, sizes.largeKeyspaceBytes());
      lastKeyspaceByte = key[0];
      keyspaceStart = table.bytes();
    }
    keyspaceStart = end ? 0 : keyspaceStart;
    return end;
  }
}
