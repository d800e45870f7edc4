package dev.varve;

import dev.varve.db.MemoryBudget;
import dev.varve.task.ThreadScheduler;

/**
 * One memory budget and one pool of background threads for many stores: see {@link
 * VarveBuilder#sharing}. The stores have one cache of filters and indexes, and equal shares of the
 * memory for memtables. Safe for any number of threads.
 */
public final class SharedResources implements AutoCloseable {
  final MemoryBudget memory;

  private final ThreadScheduler threads;

  /** The stores that are open or being opened. */
  private int users;

  private boolean closed;

  private SharedResources(long budgetBytes, int threadCount) {
    int flushThreads = Math.max(1, threadCount / 3);
    this.memory = new MemoryBudget(budgetBytes, false);
    this.threads = new ThreadScheduler(flushThreads, threadCount - flushThreads);
  }

  /**
   * Resources of this size. The budget is what {@link VarveBuilder#memoryBudget} is for one store.
   *
   * @param threads from 2 to 256. A third of them flush and the rest compact; listeners and {@link
   *     Varve#syncAsync} get a few more when they are used
   */
  public static SharedResources create(long memoryBudget, int threads) {
    VarveBuilder.checkBudget(memoryBudget);
    if (threads < 2 || threads > 256) {
      throw new IllegalArgumentException("threads must be from 2 to 256, not " + threads);
    }
    return new SharedResources(memoryBudget, threads);
  }

  /** The threads stay until the scheduler is closed. */
  synchronized ThreadScheduler lendScheduler() {
    if (closed) {
      throw new IllegalStateException("the shared resources are closed");
    }
    ThreadScheduler lent = threads.lend(this::giveBack);
    users++;
    return lent;
  }

  private synchronized void giveBack() {
    users--;
  }

  /**
   * Ends the threads.
   *
   * @throws IllegalStateException if a store is still using them, or is being opened
   */
  @Override
  public void close() {
    synchronized (this) {
      if (users > 0) {
        throw new IllegalStateException(
            "close the " + users + " stores that use these resources first");
      }
      closed = true;
    }
    threads.close();
  }
}
