package dev.varve.sstable;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the filter and index parts of many tables in memory, within a budget. Takes no lock.
 *
 * <p>Each table has its parts in an array, so a hit is one load. Eviction is second chance: parts
 * queue in order of arrival, and one that was used since its last turn goes to the back. An evicted
 * part is an ordinary object, so a reader that still has it is safe.
 */
public final class PartitionCache {
  /**
   * A full cache takes one miss in this many. A hot part still gets in at once, and the rest die
   * young, which costs the garbage collector nothing.
   */
  private static final int ADMIT_ONE_IN = 8;

  private static final int RESIDENT_BYTES = 64;

  private record Resident(Slots<?> slots, int index) {}

  private final long capacityBytes;
  private final Queue<Resident> residents = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong loads = new AtomicLong();
  private final AtomicLong droppedBytes = new AtomicLong();

  public PartitionCache(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /** The heap in use. */
  public long bytes() {
    return bytes.get();
  }

  /** The parts that readers had to load. */
  public long loads() {
    return loads.get();
  }

  private void evict() {
    // Readers may mark parts as fast as this clears them, so mercy has a limit.
    int secondChances = 64;
    while (bytes.get() > capacityBytes) {
      Resident oldest = residents.poll();
      if (oldest == null) {
        return;
      } else if (oldest.slots.used[oldest.index] && secondChances-- > 0) {
        oldest.slots.used[oldest.index] = false;
        residents.add(oldest);
      } else {
        oldest.slots.remove(oldest.index);
      }
    }
  }

  /** One table's parts of one type. */
  final class Slots<T> {
    private final AtomicReferenceArray<@Nullable T> parts;
    private final ToLongFunction<T> weigher;

    /** Racy on purpose: a lost update only evicts the wrong part. */
    private final boolean[] used;

    private volatile boolean dropped;

    Slots(int size, ToLongFunction<T> weigher) {
      this.parts = new AtomicReferenceArray<>(size);
      this.used = new boolean[size];
      this.weigher = weigher;
    }

    @Nullable T get(int index) {
      T part = parts.getAcquire(index);
      if (part != null && !used[index]) {
        used[index] = true;
      }
      return part;
    }

    /** Takes a part that a reader has just loaded, if it is worth the room, and returns it. */
    T offer(int index, T part) {
      long weight = weigher.applyAsLong(part) + RESIDENT_BYTES;
      boolean itsTurn = loads.incrementAndGet() % ADMIT_ONE_IN == 0;
      boolean fits = bytes.get() + weight <= capacityBytes;
      if ((fits || (itsTurn && weight <= capacityBytes))
          && parts.compareAndSet(index, null, part)) {
        bytes.addAndGet(weight);
        residents.add(new Resident(this, index));
        evict();
      }
      return part;
    }

    private long remove(int index) {
      T part = parts.getAndSet(index, null);
      long weight = part == null ? 0 : weigher.applyAsLong(part) + RESIDENT_BYTES;
      used[index] = false;
      bytes.addAndGet(-weight);
      return weight;
    }

    /** Frees everything, once the table has no readers. */
    void drop() {
      dropped = true;
      long freed = 0;
      for (int i = 0; i < used.length; i++) {
        freed += remove(i);
      }
      // Cleaning the queue takes a pass over it, so wait until half of it is stale.
      if (droppedBytes.addAndGet(freed) > bytes.get()) {
        droppedBytes.set(0);
        residents.removeIf(resident -> resident.slots.dropped);
      }
    }
  }
}
