package dev.varve.task;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Work that another background thread may take if it is free. Otherwise its owner does it, so the
 * owner only ever waits for work that is already running.
 */
public final class Offer {
  private final Scheduler scheduler;
  private final Runnable work;
  private final AtomicBoolean taken = new AtomicBoolean();
  private volatile @Nullable Throwable failure;
  private volatile boolean done;

  public Offer(Scheduler scheduler, Runnable work) {
    this.scheduler = scheduler;
    this.work = work;
  }

  public void announce() {
    scheduler.execute(Lane.LONG, this::take);
  }

  /**
   * Does {@code own} and sees the offered work done. Returns or throws only when neither is
   * running.
   */
  public void finishAfter(Runnable own) {
    try {
      own.run();
      take();
    } finally {
      if (taken.getAndSet(true)) {
        scheduler.awaitUntil(() -> done);
      }
    }
    if (failure instanceof RuntimeException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    }
  }

  private void take() {
    if (!taken.getAndSet(true)) {
      try {
        work.run();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      done = true;
      scheduler.signal();
    }
  }
}
