package dev.varve.task;

/** A lock that may be held during I/O or a wait. A thread must not take it twice. */
public interface Mutex {
  /**
   * Waiting takes heap, so this may throw {@link OutOfMemoryError}, and then does not hold the
   * lock.
   */
  void lock();

  boolean tryLock();

  void unlock();
}
