package dev.varve.store;

import dev.varve.sstable.PartitionCache;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A memory budget, for one store or for several: one cache, and equal shares for their memtables.
 */
public final class MemoryPool {
  /**
   * A budget is at least this many times its memtables: two real ones each, and room for the rest.
   */
  public static final int MEMTABLES_PER_BUDGET = 4;

  private static final long BUFFER_BYTES = 2 << 20;

  private final PartitionCache cache;
  private final long memtableBytes;
  private final List<Runnable> members = new CopyOnWriteArrayList<>();
  private volatile long share;

  /** {@code memtableBytes} is for the active memtables of all the stores together. */
  public MemoryPool(long budgetBytes, long memtableBytes) {
    this.memtableBytes = memtableBytes;
    this.share = memtableBytes;
    // The rest is for the frozen memtables, and the hashes and buffers of flush and compaction.
    this.cache =
        new PartitionCache(
            budgetBytes - 5 * memtableBytes / 2 - Math.min(memtableBytes / 2, BUFFER_BYTES));
  }

  PartitionCache cache() {
    return cache;
  }

  /** How large each store's memtable may now be. */
  long share() {
    return share;
  }

  /** {@code onShrink} runs, and must not block, whenever a newcomer makes the shares smaller. */
  synchronized void join(Runnable onShrink) {
    share = memtableBytes / (members.size() + 1);
    members.forEach(Runnable::run);
    members.add(onShrink);
  }

  synchronized void leave(Runnable onShrink) {
    members.remove(onShrink);
    share = memtableBytes / Math.max(1, members.size());
  }

  public int stores() {
    return members.size();
  }
}
