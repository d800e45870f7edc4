package dev.varve.task;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * A mutex that is not lost when its holder skips {@code unlock}.
 *
 * <p>That can happen in spite of {@code finally}. To throw an {@link OutOfMemoryError}, HotSpot may
 * have to rebuild objects that its compiler had optimized away, and if the heap has no room for
 * those either, it drops the method's frames without running their handlers. So a thread that has
 * waited a second looks at the holder's stack, and frees the mutex if the holder has left the
 * engine.
 */
@SuppressWarnings("serial") // It is never serialized.
final class ThreadMutex extends AbstractQueuedSynchronizer implements Mutex {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final String ENGINE =
      ThreadMutex.class.getPackageName().replaceFirst("[^.]+$", "");

  private final boolean fair;

  /**
   * The state is 0 while the mutex is free, and otherwise comes from this count, which tells one
   * hold from the next.
   */
  private int holds;

  ThreadMutex(boolean fair) {
    this.fair = fair;
  }

  @Override
  public void lock() {
    boolean interrupted = false;
    while (true) {
      try {
        if (tryAcquireNanos(1, PATIENCE_NANOS)) {
          break;
        }
        releaseIfLeaked();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void releaseIfLeaked() {
    int hold = getState();
    Thread holder = getExclusiveOwnerThread();
    if (hold != 0
        && holder != null
        && (holder.equals(Thread.currentThread()) || !isInEngine(holder))) {
      compareAndSetState(hold, 0);
    }
  }

  private static boolean isInEngine(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .map(StackTraceElement::getClassName)
        .anyMatch(name -> name.startsWith(ENGINE) && !name.startsWith(ThreadPool.class.getName()));
  }

  @Override
  public boolean tryLock() {
    if (getState() != 0 || !compareAndSetState(0, holds | 1)) {
      return false;
    }
    holds += 2;
    setExclusiveOwnerThread(Thread.currentThread());
    return true;
  }

  @Override
  public void unlock() {
    release(1);
  }

  @Override
  protected boolean tryAcquire(int unused) {
    return !(fair && hasQueuedPredecessors()) && tryLock();
  }

  @Override
  protected boolean tryRelease(int unused) {
    setExclusiveOwnerThread(null);
    setState(0);
    return true;
  }
}
