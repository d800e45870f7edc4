package dev.varve.task;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * The clock, the executor of background tasks, and the way to wait for them. Tests replace it,
 * which lets a seed decide the order in which everything runs.
 *
 * <p>A wait is not ended by an interrupt, and leaves the interrupt flag set. A task must never wait
 * for one that has not started, since there may be no thread to run it.
 */
public interface Scheduler extends AutoCloseable {
  /** Kinds of task that must not wait for each other's threads. */
  enum Lane {
    /** Flushes and housekeeping, which writers may be waiting for. */
    FLUSH,
    COMPACTION,
    /** Syncs that no caller waits for, and what users have chained to them. */
    SYNC,
    /** The user's listener, which may do anything. */
    LISTENER
  }

  long nanoTime();

  /** The wall clock, for deadlines. */
  long currentTimeMillis();

  /**
   * The time by which compaction may remove what has expired. Removal cannot be undone, so this may
   * lag behind a wall clock that has just jumped forward.
   */
  default long purgeTimeMillis() {
    return currentTimeMillis();
  }

  /** How many compaction tasks may run at once. */
  default int maxCompactionThreads() {
    return 1;
  }

  /** How many compaction tasks should run at once while writers need a processor too. */
  default int compactionThreadsBesideWriters() {
    return maxCompactionThreads();
  }

  /**
   * Must be called every few seconds, so that {@link #purgeTimeMillis} can tell how long ago the
   * wall clock jumped.
   */
  default void sampleClock() {
    purgeTimeMillis();
  }

  /** Runs the task later. If this throws, as when the heap is full, it may never run. */
  void execute(Lane lane, Runnable task);

  /** The same after a delay, in the flush lane. */
  void executeAfter(Duration delay, Runnable task);

  /** Returns once the condition holds. Whoever makes it true must then call {@link #signal}. */
  void awaitUntil(BooleanSupplier condition);

  /**
   * The same, but a real scheduler gives up after the limit. Returns whether the condition holds.
   */
  default boolean awaitUntil(BooleanSupplier condition, Duration limit) {
    awaitUntil(condition);
    return true;
  }

  /** Makes waiting threads look at their conditions again. It never throws. */
  void signal();

  /** Holds up the calling thread. */
  void pause(Duration time);

  /** Any lock that is held during I/O or a wait must come from here. */
  default Mutex newMutex(boolean fair) {
    return new ThreadMutex(fair);
  }

  /** Drops delayed tasks, and ends the threads. */
  @Override
  void close();
}
