package dev.varve.db;

import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.write.LogSyncer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The futures of {@code syncAsync}. One task at a time syncs for all that are waiting when it
 * starts. A future is completed with no lock held, since that runs the user's code.
 */
final class AsyncSyncs {
  /** It waits for the writes up to this sequence number. */
  private record Waiter(long sequence, CompletableFuture<@Nullable Void> future) {}

  private final LogSyncer syncer;
  private final Runnable sync;
  private final Scheduler scheduler;
  private final StoreStatus status;

  // Guarded by the monitor. A waiter stays here until it is done, so that closing finds it.
  private final Set<Waiter> waiting = new LinkedHashSet<>();
  private boolean scheduled;

  /** {@code sync} makes every write so far durable, or throws. */
  AsyncSyncs(LogSyncer syncer, Runnable sync, Scheduler scheduler, StoreStatus status) {
    this.syncer = syncer;
    this.sync = sync;
    this.scheduler = scheduler;
    this.status = status;
  }

  /** Never blocks. */
  synchronized CompletableFuture<@Nullable Void> after(long sequence) {
    status.checkNotReadOnly();
    if (syncer.durableSequence() >= sequence && !status.hasFailed()) {
      return CompletableFuture.completedFuture(null);
    }
    if (!scheduled) {
      scheduler.execute(Scheduler.Lane.SYNC, this::run);
      scheduled = true;
    }
    Waiter waiter = new Waiter(sequence, new CompletableFuture<>());
    waiting.add(waiter);
    return waiter.future;
  }

  private void run() {
    try {
      List<Waiter> group = waiters();
      try {
        sync.run();
        group.forEach(waiter -> finish(waiter, null));
      } catch (RuntimeException | Error e) {
        // Closing makes the writes durable, so it has the last word.
        if (!status.isClosing()) {
          group.forEach(waiter -> finish(waiter, e));
        }
      }
    } finally {
      scheduleNext();
    }
  }

  private void scheduleNext() {
    try {
      synchronized (this) {
        scheduled = false;
        if (!waiting.isEmpty() && !status.isClosing()) {
          scheduler.execute(Scheduler.Lane.SYNC, this::run);
          scheduled = true;
        }
      }
    } catch (RuntimeException | Error e) {
      waiters().forEach(waiter -> finish(waiter, e));
    }
  }

  /** Ends every future of a store that has closed, or has failed to for this cause. */
  void close(Throwable cause) {
    for (Waiter waiter : waiters()) {
      finish(waiter, syncer.durableSequence() >= waiter.sequence ? null : cause);
    }
  }

  private synchronized List<Waiter> waiters() {
    return List.copyOf(waiting);
  }

  private void finish(Waiter waiter, @Nullable Throwable failure) {
    if (failure == null) {
      waiter.future.complete(null);
    } else {
      waiter.future.completeExceptionally(failure);
    }
    synchronized (this) {
      waiting.remove(waiter);
    }
  }
}
