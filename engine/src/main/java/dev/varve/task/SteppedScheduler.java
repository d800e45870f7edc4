package dev.varve.task;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Runs a task only when told to, or when a caller would otherwise wait for it, and its clock moves
 * only by hand. A store on it does exactly the same each time. For one thread at a time.
 */
public final class SteppedScheduler implements Scheduler {
  private static final long START_MILLIS = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();

  private record Timer(long dueNanos, Runnable task) {}

  private record Task(Lane lane, Runnable work) {}

  private final boolean watched;
  private final List<Task> ready = new ArrayList<>();
  private final List<Timer> timers = new ArrayList<>();
  private long nowNanos;

  public SteppedScheduler() {
    this(false);
  }

  private SteppedScheduler(boolean watched) {
    this.watched = watched;
  }

  /**
   * For a store that a person steps: deadlines follow the real clock, and compactions come last, so
   * that a caller who waits for a flush does not run one in passing.
   */
  public static SteppedScheduler watched() {
    return new SteppedScheduler(true);
  }

  @Override
  public long currentTimeMillis() {
    return watched ? System.currentTimeMillis() : START_MILLIS + nowNanos / 1_000_000;
  }

  /** The tasks that could run now. */
  public int readyTasks() {
    return ready.size();
  }

  /** Runs one of them; 0 is the oldest. */
  public void step(int index) {
    ready.remove(index).work.run();
  }

  /** Runs the one that a waiting caller would. */
  public void step() {
    step(
        IntStream.range(0, ready.size())
            .filter(i -> !watched || ready.get(i).lane != Lane.COMPACTION)
            .findFirst()
            .orElse(0));
  }

  /** Moves the clock on, which makes the tasks ready whose delay has passed. */
  public void advance(Duration time) {
    nowNanos += time.toNanos();
    timers.stream().filter(this::isDue).forEach(timer -> execute(Lane.FLUSH, timer.task));
    timers.removeIf(this::isDue);
  }

  private boolean isDue(Timer timer) {
    return timer.dueNanos <= nowNanos;
  }

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    ready.add(new Task(lane, task));
  }

  @Override
  public void executeAfter(Duration delay, Runnable task) {
    timers.add(new Timer(nowNanos + delay.toNanos(), task));
  }

  @Override
  public void awaitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (ready.isEmpty()) {
        throw new AssertionError("a caller waits for something that no task will do");
      }
      step();
    }
  }

  @Override
  public void signal() {}

  @Override
  public void pause(Duration time) {
    advance(time);
  }

  @Override
  public void close() {
    ready.clear();
    timers.clear();
  }
}
