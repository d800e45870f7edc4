package dev.varve;

import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * A scheduler whose callers and tasks are real threads, of which exactly one runs at a time. They
 * take turns at every lock, wait and disk operation, in an order that the seed decides, so a
 * failure repeats. A waiting thread looks at its condition again only after a signal, so a missing
 * signal shows as a hang, and a hang fails the run at once.
 */
final class SimulatedThreads implements Scheduler {
  /** Timers never run out, so callers that stay blocked through this many are stuck. */
  private static final int TIMERS_BEFORE_HANG = 50;

  private static final int MAX_TURNS = 2_000_000;

  private static final class Actor {
    final Semaphore turn = new Semaphore(0);
    final boolean caller;
    Thread thread;
    boolean blocked;

    Actor(boolean caller) {
      this.caller = caller;
    }
  }

  private record Timer(long dueNanos, Runnable task) {}

  private final Random random;
  private final double backgroundShare;
  private final int compactionThreads;
  private final List<Actor> actors = new ArrayList<>();
  private final List<Timer> timers = new ArrayList<>();
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private Actor current;
  private long nowNanos;
  private int timersSinceCallerRan;
  private int turns;
  private boolean closed;

  /** Says whether the next allocation inside the scheduler fails. */
  BooleanSupplier heapIsFull = () -> false;

  SimulatedThreads(long seed) {
    random = new Random(seed);
    // With a small share the background falls behind, and writers stall.
    backgroundShare = new double[] {0.02, 0.5, 0.9}[random.nextInt(3)];
    compactionThreads = 1 + random.nextInt(4);
  }

  /** Runs {@code main} and all that it starts to their end, and throws what any of them threw. */
  void run(Runnable main) {
    start(main);
    handOver();
    outcome.join();
  }

  /** Starts another caller. */
  void start(Runnable work) {
    spawn(true, work);
  }

  private void spawn(boolean caller, Runnable work) {
    Actor actor = new Actor(caller);
    actor.thread =
        new Thread(
            () -> {
              actor.turn.acquireUninterruptibly();
              try {
                work.run();
                actors.remove(actor);
                handOver();
              } catch (RuntimeException | Error e) {
                outcome.completeExceptionally(e);
              }
            });
    actor.thread.setDaemon(true);
    actors.add(actor);
    actor.thread.start();
  }

  /** Lets any thread run next, which may be this one. */
  void yieldTurn() {
    Actor self = current;
    handOver();
    self.turn.acquireUninterruptibly();
  }

  private void handOver() {
    if (random.nextInt(400) == 0) {
      fireTimer();
    }
    while (!actors.isEmpty() && turns++ < MAX_TURNS) {
      boolean wantsCaller = random.nextDouble() >= backgroundShare;
      List<Actor> ready = actors.stream().filter(actor -> !actor.blocked).toList();
      List<Actor> wanted = ready.stream().filter(actor -> actor.caller == wantsCaller).toList();
      List<Actor> choices = wanted.isEmpty() ? ready : wanted;
      if (!choices.isEmpty()) {
        current = choices.get(random.nextInt(choices.size()));
        current.turn.release();
        return;
      } else if (timersSinceCallerRan++ > TIMERS_BEFORE_HANG || !fireTimer()) {
        break;
      }
    }
    if (actors.isEmpty()) {
      outcome.complete(null);
    } else {
      outcome.completeExceptionally(new AssertionError("calls never return:\n" + stacks()));
    }
  }

  private String stacks() {
    return actors.stream()
        .map(actor -> Arrays.toString(actor.thread.getStackTrace()))
        .collect(Collectors.joining("\n"));
  }

  private boolean fireTimer() {
    if (timers.isEmpty()) {
      return false;
    }
    Timer next = Collections.min(timers, Comparator.comparingLong(Timer::dueNanos));
    timers.remove(next);
    nowNanos = Math.max(nowNanos, next.dueNanos);
    spawn(false, next.task);
    return true;
  }

  private void allocate() {
    if (heapIsFull.getAsBoolean()) {
      throw new OutOfMemoryError("Java heap space (simulated)");
    }
  }

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public long currentTimeMillis() {
    return nowNanos / 1_000_000;
  }

  @Override
  public int maxCompactionThreads() {
    return compactionThreads;
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    allocate();
    if (!closed) {
      spawn(false, task);
    }
  }

  @Override
  public void executeAfter(Duration delay, Runnable task) {
    allocate();
    if (!closed) {
      timers.add(new Timer(nowNanos + delay.toNanos(), task));
    }
  }

  @Override
  public void awaitUntil(BooleanSupplier condition) {
    yieldTurn();
    while (!condition.getAsBoolean()) {
      current.blocked = true;
      yieldTurn();
    }
    timersSinceCallerRan = current.caller ? 0 : timersSinceCallerRan;
  }

  @Override
  public void signal() {
    actors.forEach(actor -> actor.blocked = false);
  }

  @Override
  public void pause(Duration time) {
    nowNanos += time.toNanos();
    yieldTurn();
  }

  @Override
  public Mutex newMutex(boolean fair) {
    return new SimulatedLock();
  }

  @Override
  public void close() {
    closed = true;
    timers.clear();
  }

  private final class SimulatedLock implements Mutex {
    private final List<Actor> waiting = new ArrayList<>();
    private boolean held;

    @Override
    public boolean tryLock() {
      boolean free = !held;
      held = true;
      return free;
    }

    @Override
    public void lock() {
      yieldTurn();
      while (!tryLock()) {
        allocate(); // A real lock allocates a node for each thread that waits.
        waiting.add(current);
        current.blocked = true;
        yieldTurn();
      }
    }

    @Override
    public void unlock() {
      held = false;
      waiting.forEach(actor -> actor.blocked = false);
      waiting.clear();
      yieldTurn();
    }
  }
}
