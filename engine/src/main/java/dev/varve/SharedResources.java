package dev.varve;

import dev.varve.store.MemoryPool;
import dev.varve.task.Scheduler;
import dev.varve.task.ThreadScheduler;

/**
 * One memory budget and one pool of background threads for many stores: see {@link
 * VarveBuilder#sharing}. The stores have one cache of filters and indexes, and equal shares of the
 * memory for memtables. Safe for any number of threads.
 */
public final class SharedResources implements AutoCloseable {
  final long budgetBytes;
  final MemoryPool memory;
  private final ThreadScheduler threads;
  private volatile boolean closed;

  private SharedResources(long budgetBytes, int threadCount) {
    this.budgetBytes = budgetBytes;
    this.memory = new MemoryPool(budgetBytes, budgetBytes / MemoryPool.MEMTABLES_PER_BUDGET);
    this.threads = new ThreadScheduler(threadCount);
  }

  /**
   * Resources of this size. The budget is what {@link VarveBuilder#memoryBudget} is for one store.
   *
   * @param threads from 2 to 256. A third of them flush and the rest compact; listeners get one
   *     more
   */
  public static SharedResources create(long memoryBudget, int threads) {
    VarveBuilder.checkBudget(memoryBudget);
    if (threads < 2 || threads > 256) {
      throw new IllegalArgumentException("threads must be from 2 to 256, not " + threads);
    }
    return new SharedResources(memoryBudget, threads);
  }

  Scheduler lendScheduler() {
    if (closed) {
      throw new IllegalStateException("the shared resources are closed");
    }
    return threads.lent();
  }

  /**
   * Ends the threads.
   *
   * @throws IllegalStateException if a store is still using them
   */
  @Override
  public void close() {
    if (memory.stores() > 0) {
      throw new IllegalStateException(
          "close the " + memory.stores() + " stores that use these resources first");
    }
    closed = true;
    threads.close();
  }
}
