package dev.varve.task;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * One kind of background work. It runs at least once after each request and never twice at the same
 * time; requests that pile up share a run. If it throws, the store has failed and no job runs
 * again.
 */
public final class Job {
  private final Scheduler scheduler;
  private final Lane lane;
  private final Health health;
  private final Runnable work;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean running;

  public Job(Scheduler scheduler, Lane lane, Health health, Runnable work) {
    this.lane = lane;
    this.scheduler = scheduler;
    this.health = health;
    this.work = work;
  }

  public void request() {
    if (requests.getAndIncrement() == 0) {
      scheduler.execute(lane, this::run);
    }
  }

  public boolean isIdle() {
    return requests.get() == 0;
  }

  /** False also while it only waits for a thread. */
  public boolean isRunning() {
    return running;
  }

  private void run() {
    running = true;
    int served = requests.get();
    try {
      if (!health.hasFailed()) {
        work.run();
      }
    } catch (RuntimeException | Error e) {
      health.fail(e);
    } finally {
      running = false;
      if (requests.addAndGet(-served) > 0) {
        scheduler.execute(lane, this::run);
      }
      scheduler.signal();
    }
  }
}
