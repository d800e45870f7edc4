package dev.varve.sstable.cache;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the partitions of many tables' filters and indexes, and their blocks of range tombstones,
 * in memory within a budget. Takes no lock.
 *
 * <p>Each table has its partitions in an array, so a hit is one load. Eviction is by second chance:
 * partitions queue in order of arrival, and one that was used since its last turn goes to the back.
 * An evicted partition is an ordinary object, so a reader that still has it is safe.
 */
public final class PartitionCache {
  /**
   * A full cache admits one miss in this many. A hot partition still gets in soon, and the rest are
   * dropped at once, which costs the garbage collector nothing.
   */
  private static final int ADMIT_ONE_IN = 8;

  private static final int BYTES_PER_RESIDENT = 64;

  private record Resident(Slots<?> slots, int index) {}

  /** What several stores have in common if they share a cache. */
  private static final class Pool {
    final Queue<Resident> residents = new ConcurrentLinkedQueue<>();
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong droppedBytes = new AtomicLong();
    volatile long capacityBytes;
    final RowCache rows = new RowCache(() -> capacityBytes - bytes.get());
  }

  private final Pool pool;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong loads = new AtomicLong();

  public PartitionCache(long capacityBytes) {
    this(new Pool());
    pool.capacityBytes = capacityBytes;
  }

  private PartitionCache(Pool pool) {
    this.pool = pool;
  }

  /** The same cache, with {@link #bytes} and {@link #loads} counted apart. */
  public PartitionCache withOwnCounts() {
    return new PartitionCache(pool);
  }

  public void resize(long capacityBytes) {
    pool.capacityBytes = capacityBytes;
    evict();
  }

  /** The row cache, which gets whatever the partitions leave of the budget. */
  public RowCache rows() {
    return pool.rows;
  }

  /** The heap in use. */
  public long bytes() {
    return bytes.get();
  }

  /** The partitions that readers had to load. */
  public long loads() {
    return loads.get();
  }

  private void evict() {
    if (pool.rows.bytes() > Math.max(0, pool.capacityBytes - pool.bytes.get())) {
      pool.rows.trim();
    }
    // Caps the second chances, since busy readers could otherwise keep the loop going for ever.
    int secondChances = 64;
    while (pool.bytes.get() > pool.capacityBytes) {
      Resident oldest = pool.residents.poll();
      if (oldest == null) {
        return;
      } else if (oldest.slots.used[oldest.index] && secondChances-- > 0) {
        oldest.slots.used[oldest.index] = false;
        pool.residents.add(oldest);
      } else {
        oldest.slots.remove(oldest.index);
      }
    }
  }

  /** One table's partitions of one type. */
  public final class Slots<T> {
    private final AtomicReferenceArray<@Nullable T> partitions;
    private final ToLongFunction<T> weigher;

    /** Racy on purpose: a lost update only evicts the wrong partition. */
    private final boolean[] used;

    private volatile boolean dropped;

    public Slots(int size, ToLongFunction<T> weigher) {
      this.partitions = new AtomicReferenceArray<>(size);
      this.used = new boolean[size];
      this.weigher = weigher;
    }

    public @Nullable T get(int index) {
      T partition = partitions.getAcquire(index);
      if (partition != null && !used[index]) {
        used[index] = true;
      }
      return partition;
    }

    /** Takes a partition that a reader has just loaded, if it is worth the room, and returns it. */
    public T offer(int index, T partition) {
      long weight = weigher.applyAsLong(partition) + BYTES_PER_RESIDENT;
      boolean itsTurn = loads.incrementAndGet() % ADMIT_ONE_IN == 0;
      boolean fits = pool.bytes.get() + weight <= pool.capacityBytes;
      if ((fits || (itsTurn && weight <= pool.capacityBytes))
          && partitions.compareAndSet(index, null, partition)) {
        count(weight);
        pool.residents.add(new Resident(this, index));
        evict();
      }
      return partition;
    }

    private long remove(int index) {
      T partition = partitions.getAndSet(index, null);
      long weight = partition == null ? 0 : weigher.applyAsLong(partition) + BYTES_PER_RESIDENT;
      used[index] = false;
      count(-weight);
      return weight;
    }

    private void count(long weight) {
      bytes.addAndGet(weight);
      pool.bytes.addAndGet(weight);
    }

    /** Frees everything, once the table has no readers. */
    public void drop() {
      dropped = true;
      long freed = 0;
      for (int i = 0; i < used.length; i++) {
        freed += remove(i);
      }
      // Cleaning the queue takes a pass over it, so wait until half of it is stale.
      if (pool.droppedBytes.addAndGet(freed) > pool.bytes.get()) {
        pool.droppedBytes.set(0);
        pool.residents.removeIf(resident -> resident.slots.dropped);
      }
    }
  }
}
