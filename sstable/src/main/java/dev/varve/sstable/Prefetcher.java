package dev.varve.sstable;

import static java.util.Objects.requireNonNull;

import dev.varve.base.StoredKey;
import dev.varve.disk.ReadableFile;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.sstable.cache.RowCache;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.sstable.filter.StoredKeyHash;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Brings into the processor's cache what the gets of a group of keys are about to read.
 *
 * <p>A get mostly waits for memory: for the filter, the row cache, the index and the block, one
 * after another. Java has no prefetch instruction, but loads that do not depend on each other miss
 * side by side. So this takes all the keys through each stage in turn, in a loop that does little
 * but load. It decides nothing, and never opens a table or loads a partition. It is used once.
 */
public final class Prefetcher {
  /** What so many keys touch still fits in the nearest caches. */
  public static final int MAX_KEYS = 32;

  private final byte[][] keys;
  private final long[] hashes;

  /** For each key, the table that may have it. Null once there is nothing more to fetch for it. */
  private final @Nullable Table[] tables;

  private long touched;

  public Prefetcher(int keyspace, List<byte[]> userKeys) {
    keys = new byte[userKeys.size()][];
    hashes = new long[keys.length];
    tables = new Table[keys.length];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = StoredKey.of(keyspace, userKeys.get(i));
      hashes[i] = StoredKeyHash.of(keyspace, userKeys.get(i));
    }
  }

  /**
   * Touches the filters of the next sorted run, for the keys that the newer runs' filters rule out.
   *
   * @param tableOf the run's table for a key, if it has one that is open
   */
  public void touchFilters(Function<byte[], @Nullable Table> tableOf) {
    dropFiltered();
    long[] @Nullable [] partitions = new long[keys.length][];
    int[] lines = new int[keys.length];
    for (int i = 0; i < keys.length; i++) {
      Table table = tables[i] == null ? tableOf.apply(keys[i]) : null;
      if (table != null) {
        tables[i] = table;
        if (table.properties().filter().kind() == FilterKind.BLOOM) {
          partitions[i] = table.cachedFilterPartition(hashes[i]);
          lines[i] = table.properties().filter().firstWordOf(hashes[i]);
        }
      }
    }
    long sum = 0;
    for (int i = 0; i < keys.length; i++) {
      // An array is not aligned, so a line of the filter can lie in two of the processor's.
      long[] words = partitions[i];
      sum += words == null ? 0 : words[lines[i]] + words[lines[i] + BloomLines.LINE_WORDS - 1];
    }
    touched += sum;
  }

  private void dropFiltered() {
    for (int i = 0; i < keys.length; i++) {
      Table table = tables[i];
      long[] partition = table == null ? null : table.cachedFilterPartition(hashes[i]);
      if (table != null
          && partition != null
          && !table.properties().filter().mightContain(partition, hashes[i])) {
        tables[i] = null;
      }
    }
  }

  /**
   * Touches each key's row, or else its part of the index and its block. The caller must store the
   * result, or the compiler drops the loads.
   */
  public long finish() {
    touchRows();
    dropFiltered();
    touchBlocks(touchIndexes());
    return touched;
  }

  private void touchRows() {
    RowCache cache = null;
    long[] rows = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      Table table = tables[i];
      if (table != null && table.rows != null) {
        cache = table.rows.cache();
        rows[i] = table.rows.hashOf(hashes[i]);
      }
    }
    if (cache != null) {
      touched += cache.prefetch(rows);
      for (int i = 0; i < keys.length; i++) {
        if (rows[i] != 0) {
          tables[i] = null;
        }
      }
    }
  }

  private @Nullable IndexPartition[] touchIndexes() {
    @Nullable IndexPartition[] partitions = new IndexPartition[keys.length];
    for (int i = 0; i < keys.length; i++) {
      Table table = tables[i];
      partitions[i] = table == null ? null : table.index.cachedPartitionOf(keys[i]);
    }
    int[] places = new int[keys.length];
    touch(partitions, places);
    for (int i = 0; i < keys.length; i++) {
      IndexPartition partition = partitions[i];
      places[i] = partition == null ? 0 : partition.strideAt(keys[i]);
    }
    touch(partitions, places);
    return partitions;
  }

  private void touch(@Nullable IndexPartition[] partitions, int[] places) {
    long sum = 0;
    for (int i = 0; i < keys.length; i++) {
      IndexPartition partition = partitions[i];
      sum += partition == null ? 0 : partition.touch(places[i]);
    }
    touched += sum;
  }

  /** One load for each block is enough. The processor fetches the rest as the block is read. */
  private void touchBlocks(@Nullable IndexPartition[] partitions) {
    ReadableFile[] files = new ReadableFile[keys.length];
    long[] offsets = new long[keys.length];
    int count = 0;
    for (int i = 0; i < keys.length; i++) {
      IndexPartition partition = partitions[i];
      if (partition != null) {
        files[count] = requireNonNull(tables[i]).file;
        offsets[count++] = partition.offset(partition.ceiling(keys[i], keys[i].length));
      }
    }
    try {
      long sum = 0;
      for (int i = 0; i < count; i++) {
        sum += files[i].touch(offsets[i]);
      }
      touched += sum;
      if (count > 0) {
        ReadableFile.raiseLateFault();
      }
    } catch (InternalError e) {
      // A mapped file is cut short or cannot be read. The get that needs the block will say so.
    }
  }
}
