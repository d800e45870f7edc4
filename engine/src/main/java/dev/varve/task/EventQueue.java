package dev.varve.task;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Event;
import dev.varve.error.DiskFullException;
import dev.varve.util.Log;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands events to the user's listener in order, on a background task, so that the listener never
 * runs under one of the store's locks.
 */
final class EventQueue {
  /** A listener that is this far behind misses events, a final failure aside. */
  private static final int MAX_WAITING = 10_000;

  private final Scheduler scheduler;
  private final @Nullable Consumer<Event> listener;
  private final Queue<Event> waiting = new ConcurrentLinkedQueue<>();
  private final Runnable delivery = this::deliver;
  private int count;
  private boolean delivering;

  EventQueue(Scheduler scheduler, @Nullable Consumer<Event> listener) {
    this.scheduler = scheduler;
    this.listener = listener;
  }

  synchronized void publish(Event event) {
    if (listener == null
        || (count >= MAX_WAITING
            && !(event instanceof Event.Failed failed
                && !(failed.cause() instanceof DiskFullException)))) {
      return;
    }
    try {
      waiting.add(event);
      count++;
      if (!delivering) {
        scheduler.execute(Scheduler.Lane.LISTENER, delivery);
        delivering = true;
      }
    } catch (OutOfMemoryError e) {
      // Failing to deliver an event must not fail the work that it reports. If the event was
      // queued, it is delivered with the next one.
    }
  }

  private void deliver() {
    for (Event event = next(); event != null; event = next()) {
      try {
        requireNonNull(listener).accept(event);
      } catch (Throwable e) {
        Log.warning("the listener threw", e);
      }
    }
  }

  private synchronized @Nullable Event next() {
    delivering = count > 0;
    count -= delivering ? 1 : 0;
    return waiting.poll();
  }
}
