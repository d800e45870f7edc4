package dev.varve.task;

import dev.varve.api.Event;
import dev.varve.base.Log;
import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether a store is open, and whether it has a background error. The first error is final: after a
 * failed write or sync nobody knows what is on the disk. Writes then throw it, and reads go on.
 *
 * <p>Every wait for background work goes through {@link #await}, which also ends when the store
 * fails or closes. So whatever stops such work must call {@link #fail}, or a caller would wait for
 * ever.
 */
public final class StoreStatus {
  private final Path directory;
  private final Scheduler scheduler;
  private final EventQueue events;
  private final boolean readOnly;
  private volatile @Nullable Throwable error;
  private volatile boolean closing;

  public StoreStatus(
      Path directory, Scheduler scheduler, @Nullable Consumer<Event> listener, boolean readOnly) {
    this.directory = directory;
    this.scheduler = scheduler;
    this.events = new EventQueue(scheduler, listener);
    this.readOnly = readOnly;
  }

  /** Records the error. It never throws, since the error may be that the heap is full. */
  public void fail(Throwable cause) {
    boolean first;
    synchronized (this) {
      first = error == null && !(cause instanceof ClosedException);
      error = first ? cause : error;
    }
    scheduler.signal();
    try {
      if (first) {
        report(new Event.Failed(cause));
        Log.error("the store in " + directory + " takes no more writes", cause);
      }
    } catch (OutOfMemoryError e) {
      // The next write reports it all the same.
    }
  }

  public Path directory() {
    return directory;
  }

  /** Tells the user's listener. */
  public void report(Event event) {
    events.publish(event);
  }

  public void beginClosing() {
    closing = true;
    scheduler.signal();
  }

  public boolean isClosing() {
    return closing;
  }

  public boolean hasFailed() {
    return error != null;
  }

  /** False once the store has failed or is closing. Background work then no longer starts. */
  public boolean acceptsWork() {
    return !closing && error == null;
  }

  public void checkOpen() {
    if (closing) {
      throw closed();
    }
  }

  public IllegalStateException closed() {
    return new ClosedException(directory);
  }

  /** Throws unless the store {@link #acceptsWork}. */
  public void checkAcceptsWork() {
    checkOpen();
    Throwable cause = error;
    if (cause != null) {
      String reason = cause instanceof VarveException ? cause.getMessage() : cause.toString();
      throw new VarveException(
          "the store in " + directory + " takes no more writes until it is reopened: " + reason,
          cause);
    }
  }

  public void checkWritable() {
    checkAcceptsWork();
    if (readOnly) {
      throw new UnsupportedOperationException("the store in " + directory + " is open read-only");
    }
  }

  /** Waits for background work to make the condition true, or throws why it never will. */
  public void await(BooleanSupplier condition) {
    scheduler.awaitUntil(() -> !acceptsWork() || condition.getAsBoolean());
    checkWritable();
  }

  /** Work that ends with this was only cut short, and has not failed. */
  private static final class ClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    ClosedException(Path directory) {
      super("the store in " + directory + " is closed");
    }
  }
}
