package dev.varve.task;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The real scheduler. Each lane has threads of its own, so that a flush never queues behind a
 * compaction, and neither behind a listener.
 */
public final class ThreadScheduler implements Scheduler {
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
  private static final int USUAL_THREADS = Math.max(2, Math.min(8, PROCESSORS / 2));

  /** A listener may want a lock that the closing thread holds, so closing waits only so long. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final Duration FOR_EVER = Duration.ofDays(100 * 365);

  // The threads of all the stores that use the default memory budget, while one of those is open.
  private static @Nullable ThreadScheduler common;
  private static int commonUsers;

  private final Pool flushes;
  private final Pool compactions;
  private final Pool syncs;
  private final Pool listeners;
  private final Runnable onClose;
  private final WallClock clock =
      new WallClock(System::currentTimeMillis, () -> System.nanoTime() / 1_000_000);

  /** A user's clock, which takes the place of the system's. */
  private final @Nullable InstantSource userClock;

  private final Object monitor = new Object();
  private final AtomicLong signals = new AtomicLong();

  /** For one store: a thread to flush, and a few to compact, by the size of the machine. */
  public ThreadScheduler() {
    this(1, USUAL_THREADS);
  }

  public ThreadScheduler(int flushThreads, int compactionThreads) {
    this.flushes = Pool.forTheStore(flushThreads);
    this.compactions = Pool.forTheStore(compactionThreads);
    this.syncs = new Pool(flushThreads);
    this.listeners = new Pool(1);
    this.onClose = () -> List.of(flushes, compactions, syncs, listeners).forEach(Pool::stop);
    this.userClock = null;
  }

  private ThreadScheduler(
      ThreadScheduler lender,
      Pool syncs,
      Pool listeners,
      Runnable onClose,
      @Nullable InstantSource userClock) {
    this.flushes = lender.flushes;
    this.compactions = lender.compactions;
    this.syncs = syncs;
    this.listeners = listeners;
    this.onClose = onClose;
    this.userClock = userClock;
  }

  /**
   * For a store on the default memory budget. Each running flush and merge takes heap, so stores
   * that share a budget must share their threads too. Only those that run a user's code are its
   * own.
   */
  public static synchronized ThreadScheduler common() {
    ThreadScheduler lender =
        common != null ? common : new ThreadScheduler(USUAL_THREADS, USUAL_THREADS);
    Pool sync = new Pool(1);
    Pool listener = new Pool(1);
    Runnable onClose =
        () -> {
          if (leaveCommon()) {
            lender.close();
          }
          sync.stop();
          listener.stop();
        };
    ThreadScheduler lent = new ThreadScheduler(lender, sync, listener, onClose, null);
    common = lender;
    commonUsers++;
    return lent;
  }

  /** Returns whether the caller was the last store to use the common threads. */
  private static synchronized boolean leaveCommon() {
    common = --commonUsers == 0 ? null : common;
    return common == null;
  }

  /** The same threads for one of several stores. Closing it only runs {@code giveBack}. */
  public ThreadScheduler lend(Runnable giveBack) {
    return new ThreadScheduler(this, syncs, listeners, giveBack, null);
  }

  /** A scheduler to use in place of this one, with another clock. */
  public ThreadScheduler withClock(InstantSource source) {
    return new ThreadScheduler(this, syncs, listeners, onClose, source);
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
    return compactions.executor.getCorePoolSize();
  }

  @Override
  public int compactionThreadsBesideWriters() {
    return Math.max(1, Math.min(maxCompactionThreads(), PROCESSORS - 1));
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    Pool pool =
        switch (lane) {
          case FLUSH -> flushes;
          case COMPACTION -> compactions;
          case SYNC -> syncs;
          case LISTENER -> listeners;
        };
    pool.executor.execute(task);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Tasks report their own failures.
  public void executeAfter(Duration delay, Runnable task) {
    flushes.executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void awaitUntil(BooleanSupplier condition) {
    awaitUntil(condition, FOR_EVER);
  }

  /** The condition runs under no lock, so it may take any. */
  @Override
  public boolean awaitUntil(BooleanSupplier condition, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    for (long seen = signals.get(); !condition.getAsBoolean(); seen = signals.get()) {
      long left = end - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      long last = seen;
      uninterruptibly(Duration.ofNanos(left), nanos -> awaitSignalAfter(last, nanos));
    }
    return true;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private void awaitSignalAfter(long last, long nanos) throws InterruptedException {
    synchronized (monitor) {
      if (signals.get() == last) {
        TimeUnit.NANOSECONDS.timedWait(monitor, nanos);
      }
    }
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
    uninterruptibly(time, TimeUnit.NANOSECONDS::sleep);
  }

  @Override
  public void close() {
    onClose.run();
  }

  interface TimedWait {
    void run(long nanos) throws InterruptedException;
  }

  /** Waits on through interrupts, and sets the thread's interrupt flag again afterwards. */
  static void uninterruptibly(Duration limit, TimedWait wait) {
    long end = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    while (true) {
      try {
        wait.run(end - System.nanoTime());
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Daemon threads that start when they are first needed. */
  private static final class Pool {
    private static final String THREAD_NAME = "varve-background";

    final ScheduledThreadPoolExecutor executor;
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

    /** For threads that run a user's code, which may need the context of the user's thread. */
    Pool(int size) {
      this(size, worker -> new Thread(worker, THREAD_NAME));
    }

    /**
     * For flushes and compactions. Their threads can outlive the application that started them in a
     * container, so they inherit neither its context class loader nor its thread locals.
     */
    static Pool forTheStore(int size) {
      return new Pool(
          size,
          worker -> {
            Thread thread = new Thread(null, worker, THREAD_NAME, 0, false);
            thread.setContextClassLoader(Pool.class.getClassLoader());
            return thread;
          });
    }

    private Pool(int size, ThreadFactory factory) {
      executor =
          new ScheduledThreadPoolExecutor(
              size,
              worker -> adopt(factory.newThread(worker)),
              new ThreadPoolExecutor.DiscardPolicy());
      executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    private Thread adopt(Thread thread) {
      thread.setDaemon(true);
      threads.add(thread);
      return thread;
    }

    void stop() {
      executor.shutdown();
      for (Thread thread : threads) {
        // The listener may be the one that closes.
        if (!thread.equals(Thread.currentThread())) {
          uninterruptibly(GRACE, nanos -> TimeUnit.NANOSECONDS.timedJoin(thread, nanos));
        }
      }
    }
  }
}
