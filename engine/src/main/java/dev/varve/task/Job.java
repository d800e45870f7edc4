package dev.varve.task;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * One kind of background work. It runs at least once after each request and never twice at the same
 * time; requests that pile up share a run. If it throws, the store has failed and no job runs
 * again.
 */
public final class Job {
  private final Scheduler scheduler;
  private final Health health;
  private final Runnable work;
  private final AtomicInteger requests = new AtomicInteger();

  public Job(Scheduler scheduler, Health health, Runnable work) {
    this.scheduler = scheduler;
    this.health = health;
    this.work = work;
  }

  public void request() {
    if (requests.getAndIncrement() == 0) {
      scheduler.execute(this::run);
    }
  }

  public boolean isIdle() {
    return requests.get() == 0;
  }

  private void run() {
    int served = requests.get();
    try {
      if (!health.hasFailed()) {
        work.run();
      }
    } catch (RuntimeException | Error e) {
      health.fail(e);
    } finally {
      if (requests.addAndGet(-served) > 0) {
        scheduler.execute(this::run);
      }
      scheduler.signal();
    }
  }
}
