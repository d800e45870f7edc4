package dev.varve.task;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Runs tasks on daemon threads: two, so that a flush never queues behind a compaction. */
public final class ThreadScheduler implements Scheduler {
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final ScheduledThreadPoolExecutor executor;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();

  private static final AtomicLong LATEST_MILLIS = new AtomicLong();

  private final boolean ownsThreads;

  public ThreadScheduler() {
    this(2);
  }

  private ThreadScheduler(ThreadScheduler lender) {
    executor = lender.executor;
    ownsThreads = false;
  }

  /** The same threads for one of several stores. Closing it leaves them running. */
  public Scheduler lent() {
    return new ThreadScheduler(this);
  }

  @Override
  public long currentTimeMillis() {
    long now = System.currentTimeMillis();
    long latest = LATEST_MILLIS.get();
    return now <= latest ? latest : LATEST_MILLIS.accumulateAndGet(now, Math::max);
  }

  public ThreadScheduler(int threadCount) {
    ownsThreads = true;
    executor = new ScheduledThreadPoolExecutor(threadCount, this::newThread, (task, stopped) -> {});
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "varve-background");
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    executor.execute(task);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Tasks report their own failures.
  public void executeAfter(Duration delay, Runnable task) {
    executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void awaitUntil(BooleanSupplier condition) {
    lock.lock();
    try {
      while (!condition.getAsBoolean()) {
        changed.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void signal() {
    lock.lock();
    try {
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void pause(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    despiteInterrupts(() -> TimeUnit.NANOSECONDS.sleep(end - System.nanoTime()));
  }

  @Override
  public void close() {
    if (ownsThreads) {
      executor.shutdown();
      // A listener may close the store from one of them.
      threads.stream()
          .filter(thread -> !thread.equals(Thread.currentThread()))
          .forEach(thread -> despiteInterrupts(thread::join));
    }
  }

  private interface Wait {
    void run() throws InterruptedException;
  }

  private static void despiteInterrupts(Wait wait) {
    boolean interrupted = false;
    while (true) {
      try {
        wait.run();
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
