package dev.varve.disk;

import java.util.concurrent.locks.LockSupport;

/** Sleeps that an interrupt does not shorten. The thread keeps its interrupt flag. */
final class Pause {
  private Pause() {}

  static void nanos(long nanos) {
    boolean interrupted = false;
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(left);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
