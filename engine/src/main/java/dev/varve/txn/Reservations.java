package dev.varve.txn;

import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.task.Mutex;
import dev.varve.task.Retry;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Printable;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a caller that keeps losing conflicts hold back the writes that would make it lose again. One
 * reservation is in force at a time, and they take turns in the order in which they were asked for.
 *
 * <p>A reservation is only about progress: commits are checked all the same. So it can lapse, and
 * does if an attempt takes far longer than the earlier ones. That way a function that waits for a
 * writer which it holds back cannot deadlock. One that has only become slower gets twice the time
 * for its next attempt.
 */
public final class Reservations {
  static final int ATTEMPTS_BEFORE_RESERVING = 3;

  /**
   * Writers that were under way before a reservation cost a few attempts. Only a function that
   * causes its own conflict gets this far.
   */
  private static final int MAX_ATTEMPTS = 1000;

  private static final int MAX_LAPSES = 6;
  private static final Duration MIN_LEASE = Duration.ofMillis(200);
  private static final int LEASE_PER_ATTEMPT_TIME = 4;

  private final Scheduler scheduler;
  private final StoreStatus status;
  private final AtomicReference<@Nullable Reservation> inForce = new AtomicReference<>();

  /**
   * Held by the caller whose turn is next. The others wait for this lock, so the end of a turn
   * wakes only one thread.
   */
  private final Mutex nextInLine;

  public Reservations(Scheduler scheduler, StoreStatus status) {
    this.scheduler = scheduler;
    this.status = status;
    this.nextInLine = scheduler.newMutex(true);
  }

  /** Waits while another thread's reservation is against this encoded batch. */
  public void awaitPermission(byte[] batch) {
    Reservation current = inForce.get();
    if (current != null && current.holdsBack.test(batch)) {
      if (current.isOwn()) {
        current.ownWrites++;
      }
      awaitEnd(current);
    }
  }

  /** The same for a write that could touch any key. */
  public void awaitPermissionForAnyKey() {
    awaitEnd(inForce.get());
  }

  /**
   * Waits for this one reservation to end or lapse. Waiting for the ones that follow it as well
   * could starve a writer.
   */
  private void awaitEnd(@Nullable Reservation other) {
    BooleanSupplier over = () -> inForce.get() != other || !status.acceptsWork();
    while (other != null && !other.isOwn() && !over.getAsBoolean()) {
      int renewals = other.renewals;
      if (!scheduler.awaitUntil(over, other.lease) && renewals == other.renewals) {
        other.close();
      }
    }
  }

  /** For a loop of conditional writes that depend on the keys of the span. */
  public Retry retrying(Supplier<KeySpan> span) {
    return new Retry() {
      /** Made at the first conflict, since most loops have none. */
      private @Nullable Reservation reservation;

      @Override
      public void afterConflict() {
        reservation = reservation != null ? reservation : new Reservation();
        KeySpan reads = span.get();
        if (reservation.isHopeless()) {
          throw new IllegalStateException(
              "the key %s keeps changing because the function that computes it writes it too"
                  .formatted(Printable.quoted(StoredKey.userKey(reads.start()))));
        }
        ReadSet keys = new ReadSet(bytes -> {});
        keys.add(reads);
        reservation.afterConflict(keys::isAffectedBy);
      }

      @Override
      public void close() {
        if (reservation != null) {
          reservation.close();
        }
      }
    };
  }

  /** One caller's attempts. It reserves nothing until several have failed. */
  final class Reservation implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private long attemptStart = scheduler.nanoTime();
    private long longestAttemptNanos;
    private int conflicts;
    private int ownWrites;
    private int turns;
    private volatile Predicate<byte[]> holdsBack = batch -> false;
    private volatile Duration lease = MIN_LEASE;
    private volatile int renewals;

    private boolean isOwn() {
      return owner.equals(Thread.currentThread());
    }

    /**
     * Whether to give up. So many conflicts or lapses mean that the function causes the conflicts
     * itself, or waits for a writer that its reservation holds back.
     */
    boolean isHopeless() {
      return conflicts + 1 >= MAX_ATTEMPTS || turns > MAX_LAPSES;
    }

    /** How many writes of its own thread it would have held back. */
    int ownWrites() {
      return ownWrites;
    }

    /** Once it has lost often, waits for its turn and holds back the batches that pass the test. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the owner writes.
    void afterConflict(Predicate<byte[]> batches) {
      // Only attempts without a reservation set the lease. A reserved one may have waited for its
      // own lease to lapse, which says nothing of how long the work takes.
      if (++conflicts <= ATTEMPTS_BEFORE_RESERVING) {
        long now = scheduler.nanoTime();
        longestAttemptNanos = Math.max(longestAttemptNanos, now - attemptStart);
        attemptStart = now;
        lease = MIN_LEASE.plusNanos(LEASE_PER_ATTEMPT_TIME * longestAttemptNanos);
      }
      if (conflicts >= ATTEMPTS_BEFORE_RESERVING) {
        holdsBack = batches;
        renewals++;
        // The one in force is this thread's if it is this one, or if this call runs within another.
        Reservation current = inForce.get();
        if (current == null || !current.isOwn()) {
          lease = turns++ > 0 ? lease.multipliedBy(2) : lease;
          nextInLine.runLocked(this::awaitTurn);
        }
      }
    }

    private void awaitTurn() {
      while (!inForce.compareAndSet(null, this) && status.acceptsWork()) {
        awaitEnd(inForce.get());
      }
    }

    @Override
    public void close() {
      if (renewals > 0 && inForce.compareAndSet(this, null)) {
        scheduler.signal();
      }
    }
  }
}
