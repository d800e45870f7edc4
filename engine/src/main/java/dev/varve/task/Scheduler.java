package dev.varve.task;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * The clock, the executor of background tasks, and the way to wait for them. Waiting ignores
 * interrupts and keeps the flag. A task never waits for one that has not started.
 */
public interface Scheduler extends AutoCloseable {
  long nanoTime();

  /** The wall clock, for deadlines. It never runs backwards, so an expired key stays expired. */
  long currentTimeMillis();

  void execute(Lane lane, Runnable task);

  void executeAfter(Duration delay, Runnable task);

  /** Returns once the condition holds. Whoever makes it true must then call {@link #signal}. */
  void awaitUntil(BooleanSupplier condition);

  void signal();

  /** Holds up the calling thread. */
  void pause(Duration time);

  /** Drops delayed tasks, and waits for the running ones. */
  @Override
  void close();
}
