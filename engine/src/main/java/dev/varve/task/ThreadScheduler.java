package dev.varve.task;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The real scheduler. Each lane has threads of its own, so that a flush never queues behind a
 * compaction, and neither behind a listener.
 */
public final class ThreadScheduler implements Scheduler {
  private static final int MAX_COMPACTION_THREADS = 8;

  /**
   * A listener may be waiting for a lock that the closing thread holds, so closing waits only so
   * long.
   */
  private static final Duration LISTENER_GRACE = Duration.ofSeconds(1);

  private final Map<Lane, ThreadPool> pools;
  private final WallClock clock =
      new WallClock(System::currentTimeMillis, () -> System.nanoTime() / 1_000_000);

  /** A user's clock, which takes the place of the system's. */
  private final @Nullable InstantSource userClock;

  /** Set if the threads are another scheduler's. */
  private final @Nullable Runnable giveBack;

  private final Object monitor = new Object();
  private final AtomicLong signals = new AtomicLong();

  /**
   * For one store: a thread to flush, and from two to eight to compact, by the size of the machine.
   */
  public ThreadScheduler() {
    this(1, Math.max(2, Math.min(MAX_COMPACTION_THREADS, processors() / 2)));
  }

  public ThreadScheduler(int flushThreads, int compactionThreads) {
    this(
        Map.of(
            Lane.FLUSH,
            new ThreadPool(flushThreads),
            Lane.COMPACTION,
            new ThreadPool(compactionThreads),
            Lane.LISTENER,
            new ThreadPool(1)),
        null,
        null);
  }

  private ThreadScheduler(
      Map<Lane, ThreadPool> pools, @Nullable Runnable giveBack, @Nullable InstantSource userClock) {
    this.userClock = userClock;
    this.pools = pools;
    this.giveBack = giveBack;
  }

  /**
   * The same threads for one of several stores. Closing it leaves them running, and runs {@code
   * onClose}.
   */
  public ThreadScheduler lend(Runnable onClose) {
    return new ThreadScheduler(pools, onClose, null);
  }

  /** A scheduler to use in place of this one, with another clock. */
  public ThreadScheduler withClock(InstantSource source) {
    return new ThreadScheduler(pools, giveBack, source);
  }

  private static int processors() {
    return Runtime.getRuntime().availableProcessors();
  }

  private ThreadPool pool(Lane lane) {
    return requireNonNull(pools.get(lane));
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long currentTimeMillis() {
    return userClock != null ? Math.max(0, userClock.millis()) : clock.currentTimeMillis();
  }

  @Override
  public long purgeTimeMillis() {
    return userClock != null ? currentTimeMillis() : clock.purgeTimeMillis();
  }

  @Override
  public int maxCompactionThreads() {
    return pool(Lane.COMPACTION).maxThreads();
  }

  @Override
  public int compactionThreadsBesideWriters() {
    return Math.max(1, Math.min(maxCompactionThreads(), processors() - 1));
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    pool(lane).execute(0, task);
  }

  @Override
  public void executeAfter(Duration delay, Runnable task) {
    pool(Lane.FLUSH).execute(delay.toNanos(), task);
  }

  /** The condition runs under no lock, so it may take any. */
  @Override
  public void awaitUntil(BooleanSupplier condition) {
    for (long seen = signals.get(); !condition.getAsBoolean(); seen = signals.get()) {
      long last = seen;
      uninterruptibly(
          () -> {
            synchronized (monitor) {
              while (signals.get() == last) {
                monitor.wait();
              }
            }
          });
    }
  }

  @Override
  public boolean awaitUntil(BooleanSupplier condition, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    for (long seen = signals.get(); !condition.getAsBoolean(); seen = signals.get()) {
      if (System.nanoTime() - end >= 0) {
        return false;
      }
      long last = seen;
      uninterruptibly(
          () -> {
            synchronized (monitor) {
              while (signals.get() == last && System.nanoTime() - end < 0) {
                TimeUnit.NANOSECONDS.timedWait(monitor, end - System.nanoTime());
              }
            }
          });
    }
    return true;
  }

  @Override
  public void signal() {
    synchronized (monitor) {
      signals.incrementAndGet();
      monitor.notifyAll();
    }
  }

  @Override
  public void pause(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    uninterruptibly(() -> TimeUnit.NANOSECONDS.sleep(end - System.nanoTime()));
  }

  @Override
  public void close() {
    if (giveBack != null) {
      giveBack.run();
      return;
    }
    for (Lane lane : Lane.values()) {
      long end = System.nanoTime() + LISTENER_GRACE.toNanos();
      for (Thread thread : pool(lane).shutDown()) {
        if (lane != Lane.LISTENER) {
          uninterruptibly(thread::join);
        } else if (!thread.equals(
            Thread.currentThread())) { // The listener may be the one that closes.
          uninterruptibly(() -> TimeUnit.NANOSECONDS.timedJoin(thread, end - System.nanoTime()));
        }
      }
    }
  }

  private interface Wait {
    void run() throws InterruptedException;
  }

  private static void uninterruptibly(Wait wait) {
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
