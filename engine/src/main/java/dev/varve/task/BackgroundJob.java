package dev.varve.task;

/**
 * Work that runs at least once after each request and never twice at the same time; requests that
 * pile up share a run. If it throws or cannot be scheduled, the store has failed. While the store
 * has failed or is closing, requests are dropped.
 */
public final class BackgroundJob {
  private final Scheduler scheduler;
  private final Scheduler.Lane lane;
  private final StoreStatus status;
  private final Runnable work;
  private final Runnable task = this::run;

  private boolean requested;
  private boolean running;

  public BackgroundJob(
      Scheduler scheduler, Scheduler.Lane lane, StoreStatus status, Runnable work) {
    this.scheduler = scheduler;
    this.lane = lane;
    this.status = status;
    this.work = work;
  }

  /** Never blocks and never throws. */
  public void request() {
    synchronized (this) {
      boolean alreadyOnItsWay = requested || running;
      requested = true;
      if (alreadyOnItsWay) {
        return;
      }
    }
    schedule();
  }

  public synchronized boolean isIdle() {
    return !requested && !running;
  }

  /** Whether the work is executing now. A run that still waits for a thread does not count. */
  public synchronized boolean isRunning() {
    return running;
  }

  private void schedule() {
    try {
      if (status.acceptsWork()) {
        scheduler.execute(lane, task);
        return;
      }
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
    synchronized (this) {
      requested = false;
    }
    if (status.acceptsWork()) {
      // The store has resumed meanwhile. A request made since then found this run pending and
      // scheduled nothing, so schedule it now.
      request();
    }
  }

  private void run() {
    synchronized (this) {
      requested = false;
      running = true;
    }
    try {
      if (status.acceptsWork()) {
        work.run();
      }
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
    boolean again;
    synchronized (this) {
      running = false;
      again = requested;
    }
    if (again) {
      schedule();
    }
    scheduler.signal();
  }
}
