package dev.varve.task;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** The JDK's lock, without its re-entrance. */
final class ThreadMutex implements Mutex {
  /** A write holds its lock for less, and to sleep and be woken costs both threads more. */
  private static final long SPIN_NANOS = 2000;

  private final ReentrantLock lock;

  ThreadMutex(boolean fair) {
    this.lock = new ReentrantLock(fair);
  }

  @Override
  public void lock() {
    checkNotHeld();
    if (lock.isLocked() && !lock.isFair()) {
      long start = System.nanoTime();
      while (lock.isLocked() && System.nanoTime() - start < SPIN_NANOS) {
        Thread.onSpinWait();
      }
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
