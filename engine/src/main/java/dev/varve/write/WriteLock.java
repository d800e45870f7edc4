package dev.varve.write;

import dev.varve.api.Durability;
import dev.varve.task.Health;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Its holder is the one writer of the log and of the active memtable. A failure under it is
 * recorded before it is released, so that nobody writes to a log that is in doubt.
 */
public final class WriteLock {
  private final ReentrantLock lock;
  private final Health health;

  public WriteLock(Durability durability, Health health) {
    // With syncs, a writer that barged ahead would start the next one before the group had formed.
    this.lock = new ReentrantLock(durability == Durability.SYNCED);
    this.health = health;
  }

  void run(Runnable action) {
    lock.lock();
    runAndUnlock(action);
  }

  /** Runs the action only if that takes no waiting, and never inside another. */
  boolean tryRun(Runnable action) {
    boolean free = !lock.isHeldByCurrentThread() && lock.tryLock();
    if (free) {
      runAndUnlock(action);
    }
    return free;
  }

  private void runAndUnlock(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      health.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
  }
}
