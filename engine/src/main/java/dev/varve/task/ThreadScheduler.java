package dev.varve.task;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Runs tasks on daemon threads, which start when they are first needed. Each {@link Lane} has its
 * own, so that a flush never queues behind a compaction, and neither behind a listener.
 */
public final class ThreadScheduler implements Scheduler {
  /** The furthest that the wall clock has ever been ahead of the monotonic one. */
  private static final AtomicLong WALL_OFFSET_NANOS = new AtomicLong(Long.MIN_VALUE);

  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Map<Lane, ScheduledThreadPoolExecutor> executors = new EnumMap<>(Lane.class);
  private final boolean ownsThreads;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();

  /**
   * For one store: a thread to flush, one to compact, and one to help with that when writes pause.
   */
  public ThreadScheduler() {
    this(3);
  }

  /** A third of the threads, and at least one, do the short tasks. A listener gets one more. */
  public ThreadScheduler(int threadCount) {
    ownsThreads = true;
    int forShort = Math.max(1, threadCount / 3);
    executors.put(Lane.SHORT, newExecutor(forShort));
    executors.put(Lane.LONG, newExecutor(threadCount - forShort));
    executors.put(Lane.LISTENER, newExecutor(1));
  }

  private ThreadScheduler(ThreadScheduler lender) {
    ownsThreads = false;
    executors.putAll(lender.executors);
  }

  /** The same threads for one of several stores. Closing it leaves them running. */
  public Scheduler lent() {
    return new ThreadScheduler(this);
  }

  private ScheduledThreadPoolExecutor newExecutor(int threadCount) {
    var executor =
        new ScheduledThreadPoolExecutor(threadCount, this::newThread, (task, stopped) -> {});
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return executor;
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

  /** It follows a step forward of the wall clock, and runs on as before through a step back. */
  @Override
  public long currentTimeMillis() {
    long wallNanos = System.currentTimeMillis() * 1_000_000;
    long nanos = System.nanoTime();
    long offset = WALL_OFFSET_NANOS.get();
    if (wallNanos - nanos > offset) {
      offset = WALL_OFFSET_NANOS.accumulateAndGet(wallNanos - nanos, Math::max);
    }
    return (nanos + offset) / 1_000_000;
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    requireNonNull(executors.get(lane)).execute(task);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Tasks report their own failures.
  public void executeAfter(Duration delay, Runnable task) {
    requireNonNull(executors.get(Lane.SHORT)).schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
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
      executors.values().forEach(ScheduledThreadPoolExecutor::shutdown);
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
