package dev.varve.db;

import dev.varve.sstable.cache.PartitionCache;
import java.util.ArrayList;
import java.util.List;

/**
 * The heap for the memtables and the cache of one store or of several. The stores that write get
 * equal shares of a quarter of it for their active memtables. Frozen memtables, sorting them, and
 * the buffers of flush and compaction take about 1.5 times that again, and one cache gets the rest.
 */
public final class MemoryBudget {
  public static final int MEMTABLES_PER_BUDGET = 4;
  public static final long MIN_MEMTABLE_BYTES = 256;

  /** For all the stores in this JVM that were given no budget: a quarter of the heap. */
  public static final MemoryBudget DEFAULT =
      new MemoryBudget(Runtime.getRuntime().maxMemory() / 4, true);

  private static final long BUFFER_BYTES = 2 << 20;

  /**
   * The compressors of the tables that are being written. The samples for their dictionaries take
   * an eighth of a memtable more.
   */
  private static final long COMPRESSOR_BYTES = 512 << 10;

  private final long bytes;
  private final boolean countsEachStore;
  private final PartitionCache cache;
  private final List<Share> shares = new ArrayList<>();

  /** With {@code countsEachStore}, a store's statistics show only its own part of the cache. */
  public MemoryBudget(long bytes, boolean countsEachStore) {
    this.bytes = bytes;
    this.countsEachStore = countsEachStore;
    this.cache = new PartitionCache(bytes);
  }

  public long bytes() {
    return bytes;
  }

  synchronized Share join(Options options, int compactionThreads) {
    Share share = new Share(options, compactionThreads);
    shares.add(share);
    divide();
    return share;
  }

  private void divide() {
    long writers = Math.max(1, shares.stream().filter(share -> !share.options.readOnly()).count());
    long fair = Math.max(MIN_MEMTABLE_BYTES, bytes / MEMTABLES_PER_BUDGET / writers);
    long memtables = 0;
    long extraMerges = 0;
    for (Share share : shares) {
      long wanted = share.options.memtableBytes();
      long before = share.memtableBytes;
      share.memtableBytes = share.options.memtableIsFixed() ? wanted : Math.min(wanted, fair);
      if (!share.options.readOnly()) {
        memtables += share.memtableBytes;
        // Each merge past the second holds the hashes of one more table.
        extraMerges +=
            Math.min(6, Math.max(0, share.compactionThreads - 2)) * share.memtableBytes / 8;
      }
      if (share.memtableBytes < before) {
        share.onShrink.run();
      }
    }
    long total = Math.max(bytes, MEMTABLES_PER_BUDGET * memtables);
    long buffers =
        Math.min(memtables / 2, BUFFER_BYTES)
            + Math.min(memtables / 2, COMPRESSOR_BYTES + memtables / 8);
    cache.resize(total - 5 * memtables / 2 - buffers - extraMerges);
  }

  /** One store's part of the budget. It changes as other stores come and go. */
  final class Share implements AutoCloseable {
    final PartitionCache cache =
        countsEachStore ? MemoryBudget.this.cache.withOwnCounts() : MemoryBudget.this.cache;

    /** Runs when a newcomer makes the share smaller. It must not block. */
    volatile Runnable onShrink = () -> {};

    private final Options options;
    private final int compactionThreads;
    private volatile long memtableBytes;

    private Share(Options options, int compactionThreads) {
      this.options = options;
      this.compactionThreads = compactionThreads;
    }

    /** How large the store's active memtable may now be. */
    long memtableBytes() {
      return memtableBytes;
    }

    @Override
    public void close() {
      synchronized (MemoryBudget.this) {
        shares.remove(this);
        divide();
      }
    }
  }
}
