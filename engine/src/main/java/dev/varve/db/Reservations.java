package dev.varve.db;

import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Lets a transaction that keeps losing conflicts hold back the writes that would make it lose
 * again. Reservations take turns, in the order in which they were asked for.
 *
 * <p>A reservation is only about progress: commits are checked all the same. So it can lapse, and
 * does if an attempt takes far longer than the earlier ones. That way a transaction that waits for
 * a writer which it holds back cannot deadlock. One that has only become slower gets twice the time
 * for its next attempt.
 */
final class Reservations {
  private static final Duration MIN_LEASE = Duration.ofMillis(200);
  private static final int LEASE_PER_ATTEMPT_TIME = 4;
  private static final int MAX_LAPSES = 10;

  private final Scheduler scheduler;
  private final StoreStatus status;

  /** The first is in force. */
  private final Queue<Reservation> queue = new ConcurrentLinkedQueue<>();

  Reservations(Scheduler scheduler, StoreStatus status) {
    this.scheduler = scheduler;
    this.status = status;
  }

  /** Waits while another thread's reservation is against this encoded batch. */
  void awaitPermission(byte[] batch) {
    Reservation first = queue.peek();
    if (first != null && first.holdsBack.test(batch)) {
      if (first.owner.equals(Thread.currentThread())) {
        first.ownWrites++;
      }
      awaitEnd(first);
    }
  }

  /** The same for a write that could touch any key. */
  void awaitPermissionForAnyKey() {
    Reservation first = queue.peek();
    if (first != null) {
      awaitEnd(first);
    }
  }

  /** A writer waits for one reservation only, or a row of them could starve the writer. */
  private void awaitEnd(Reservation other) {
    BooleanSupplier over = () -> !other.equals(queue.peek()) || !status.acceptsWork();
    while (!other.owner.equals(Thread.currentThread()) && !over.getAsBoolean()) {
      int renewals = other.renewals;
      if (!scheduler.awaitUntil(over, other.lease) && renewals == other.renewals) {
        other.leave();
      }
    }
  }

  /** One call of {@code transact}. It reserves nothing until it is first renewed. */
  final class Reservation implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private long attemptStart = scheduler.nanoTime();
    private long longestAttemptNanos;
    private int ownWrites;
    private int lapses;
    private volatile Predicate<byte[]> holdsBack = batch -> false;
    private volatile Duration lease = MIN_LEASE;
    private volatile int renewals;

    /** Then its function is probably waiting for a writer that it holds back. */
    boolean keepsLapsing() {
      return lapses >= MAX_LAPSES;
    }

    /** How many writes of its own thread it would have held back. */
    int ownWrites() {
      return ownWrites;
    }

    void noteAttempt() {
      long now = scheduler.nanoTime();
      longestAttemptNanos = Math.max(longestAttemptNanos, now - attemptStart);
      attemptStart = now;
    }

    /** Waits for its turn, and from then on holds back the batches that pass the test. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the owner writes.
    void renew(Predicate<byte[]> batches) {
      // An attempt that was reserved may have waited for the lease itself, so it must not set it.
      if (renewals == 0) {
        noteAttempt();
        lease = MIN_LEASE.plusNanos(LEASE_PER_ATTEMPT_TIME * longestAttemptNanos);
      }
      holdsBack = batches;
      if (!queue.contains(this)) {
        if (renewals > 0) {
          lapses++;
          lease = lease.multipliedBy(2);
        }
        queue.add(this);
      }
      renewals++;
      // The first may be this thread's own, if one transaction runs within another.
      for (Reservation first = queue.peek();
          first != null && !first.owner.equals(owner) && status.acceptsWork();
          first = queue.peek()) {
        awaitEnd(first);
      }
    }

    private void leave() {
      if (queue.remove(this)) {
        scheduler.signal();
      }
    }

    @Override
    public void close() {
      if (renewals > 0) {
        leave();
      }
    }
  }
}
