package dev.varve.task;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Event;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands events to the user's listener in order, on a background task, so that it runs under no
 * lock.
 */
public final class Events {
  /** A listener that is this far behind misses events, failures aside. */
  private static final int MAX_WAITING = 10_000;

  private final Scheduler scheduler;
  private final @Nullable Consumer<Event> listener;
  private final Queue<Event> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  public Events(Scheduler scheduler, @Nullable Consumer<Event> listener) {
    this.scheduler = scheduler;
    this.listener = listener;
  }

  void publish(Event event) {
    if (listener != null && (count.get() < MAX_WAITING || event instanceof Event.Failed)) {
      waiting.add(event);
      if (count.getAndIncrement() == 0) {
        scheduler.execute(Lane.LISTENER, this::deliver);
      }
    }
  }

  private void deliver() {
    do {
      try {
        requireNonNull(listener).accept(waiting.remove());
      } catch (RuntimeException | Error e) {
        Health.LOG.log(System.Logger.Level.WARNING, "the listener threw", e);
      }
    } while (count.decrementAndGet() > 0);
  }
}
