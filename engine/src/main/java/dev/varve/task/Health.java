package dev.varve.task;

import dev.varve.api.Event;
import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether a store still takes writes. The first failure is final: after a failed write or sync
 * nobody knows what is on the disk, and only recovery can find out. Reads go on.
 */
public final class Health {
  /** The library's one logger. */
  public static final System.Logger LOG = System.getLogger("dev.varve");

  private final Path directory;
  private final Scheduler scheduler;
  private final Events events;
  private final boolean readOnly;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile boolean closing;

  public Health(Path directory, Scheduler scheduler, Events events, boolean readOnly) {
    this.events = events;
    this.readOnly = readOnly;
    this.directory = directory;
    this.scheduler = scheduler;
  }

  public void fail(Throwable cause) {
    boolean first = !(cause instanceof Closed) && !readOnly && failure.compareAndSet(null, cause);
    scheduler.signal();
    if (first) {
      report(new Event.Failed(cause));
      LOG.log(
          System.Logger.Level.ERROR, "the store in " + directory + " takes no more writes", cause);
    }
  }

  public void report(Event event) {
    events.publish(event);
  }

  public void beginClosing() {
    closing = true;
    scheduler.signal();
  }

  public boolean hasFailed() {
    return failure.get() != null;
  }

  public boolean isWritable() {
    return !closing && !hasFailed();
  }

  public void checkOpen() {
    if (closing) {
      throw closed();
    }
  }

  public IllegalStateException closed() {
    return new Closed(directory);
  }

  public void checkNotFailed() {
    Throwable cause = failure.get();
    if (cause != null) {
      String reason = cause instanceof VarveException ? cause.getMessage() : cause.toString();
      throw new VarveException(
          "the store in " + directory + " takes no more writes until it is reopened: " + reason,
          cause);
    }
  }

  public void checkWritable() {
    checkOpen();
    if (readOnly) {
      throw new UnsupportedOperationException("the store in " + directory + " is open read-only");
    }
    checkNotFailed();
  }

  /** Waits for background work to make the condition true, or throws why it never will. */
  public void await(BooleanSupplier condition) {
    scheduler.awaitUntil(() -> condition.getAsBoolean() || !isWritable());
    checkWritable();
  }

  /** Work that ends with this was only cut short, and has not failed. */
  private static final class Closed extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Closed(Path directory) {
      super("the store in " + directory + " is closed");
    }
  }
}
