package dev.varve.task;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** The JDK's lock, without its re-entrance. */
final class ThreadMutex implements Mutex {
  /**
   * A few microseconds' worth. A write holds its lock for less than one, and to sleep and be woken
   * costs both threads several.
   */
  private static final int SPINS = 1000;

  private final ReentrantLock lock;

  ThreadMutex(boolean fair) {
    this.lock = new ReentrantLock(fair);
  }

  @Override
  public void lock() {
    checkNotHeld();
    for (int i = 0; i < SPINS && !lock.isFair() && lock.isLocked(); i++) {
      Thread.onSpinWait();
    }
    lock.lock();
  }

  @Override
  public boolean tryLock() {
    return !lock.isHeldByCurrentThread() && lock.tryLock();
  }

  @Override
  public boolean tryLock(Duration limit) {
    checkNotHeld();
    ThreadScheduler.uninterruptibly(limit, nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS));
    return lock.isHeldByCurrentThread();
  }

  private void checkNotHeld() {
    if (lock.isHeldByCurrentThread()) {
      throw new IllegalStateException("an earlier call of this thread has not ended");
    }
  }

  @Override
  public void unlock() {
    lock.unlock();
  }
}
