package dev.varve.store;

import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import java.time.Duration;

/**
 * What a store is opened with, defaults filled in.
 *
 * @param memoryBudget the heap for memtables, filters and indexes
 * @param mapUpToBytes the size up to which the store's tables are mapped
 */
public record Settings(
    Durability durability,
    FilterPolicy filter,
    long memtableBytes,
    long memoryBudget,
    long mapUpToBytes,
    boolean manualCompaction,
    Duration lockTimeout) {

  /** The budget holds at least this many memtables: two real ones, and room for all the rest. */
  public static final int MEMTABLES_PER_BUDGET = 4;

  private static final long BUFFER_BYTES = 2 << 20;

  /** What is left after the two memtables, and the hashes and buffers of flush and compaction. */
  long cacheBytes() {
    return memoryBudget - 5 * memtableBytes / 2 - Math.min(memtableBytes / 2, BUFFER_BYTES);
  }
}
