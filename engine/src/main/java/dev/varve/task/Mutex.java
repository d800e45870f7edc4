package dev.varve.task;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lock that may be held during I/O or a wait. A thread must not take it twice. */
public interface Mutex {
  void lock();

  /** False also if this thread has it. */
  boolean tryLock();

  /**
   * As {@link #lock}, but a real lock gives up after the limit. Returns whether it has the lock.
   */
  default boolean tryLock(Duration limit) {
    lock();
    return true;
  }

  void unlock();

  default <T extends @Nullable Object> T locked(Supplier<T> work) {
    lock();
    try {
      return work.get();
    } finally {
      unlock();
    }
  }

  default void runLocked(Runnable work) {
    lock();
    try {
      work.run();
    } finally {
      unlock();
    }
  }
}
