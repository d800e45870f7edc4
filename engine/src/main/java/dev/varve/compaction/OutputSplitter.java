package dev.varve.compaction;

import dev.varve.base.Keys;
import dev.varve.sstable.TableWriter;
import dev.varve.task.StoreStatus;
import dev.varve.version.TableFile;
import java.util.List;

/**
 * Decides where one output table of a compaction ends and the next begins: when it is full, when it
 * would overlap too much of the level below, or at the end of a keyspace that fills a good part of
 * it. The last lets a dropped keyspace go as whole tables.
 */
final class OutputSplitter implements OutputWriter.Splitter {
  private final TargetSizes sizes;
  private final StoreStatus status;

  /** The tables one level below the output. LevelDB calls them the grandparents. */
  private final List<TableFile> below;

  private int nextBelow;
  private long overlapBytes;
  private int lastKeyspaceByte = Integer.MIN_VALUE;

  OutputSplitter(TargetSizes sizes, List<TableFile> below, StoreStatus status) {
    this.sizes = sizes;
    this.below = below;
    this.status = status;
  }

  /** It is asked for every key, so it is also where a compaction notices that it must stop. */
  @Override
  public boolean shouldEndBefore(byte[] key, int length, TableWriter table) {
    status.checkRunning();
    for (; nextBelow < below.size() && isPast(key, length, below.get(nextBelow)); nextBelow++) {
      overlapBytes += below.get(nextBelow).bytes();
    }
    boolean newKeyspace = key[0] != lastKeyspaceByte;
    lastKeyspaceByte = key[0];
    boolean end =
        sizes.isFull(table)
            || overlapBytes >= sizes.maxOverlapBytes()
            || (newKeyspace && table.bytes() >= sizes.tableBytes() / 2);
    overlapBytes = end ? 0 : overlapBytes;
    return end;
  }

  private static boolean isPast(byte[] key, int length, TableFile table) {
    byte[] end = table.span().end();
    return Keys.compare(key, 0, length, end, 0, end.length) >= 0;
  }
}
