package dev.varve.task;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Event;
import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.util.Log;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether a store is open, and whether it has a background error. After a failed write or sync
 * nobody knows what is on the disk, so writes throw the error, and reads go on. The first error is
 * final unless it is a full disk.
 *
 * <p>Every wait for background work goes through {@link #await}, which also ends when the store
 * fails or closes. So whatever stops such work must call {@link #fail}, since nothing else would
 * wake the callers who wait for it.
 */
public final class StoreStatus {
  private final Path directory;
  private final Scheduler scheduler;
  private final EventQueue events;
  private final boolean readOnly;
  private volatile @Nullable Throwable error;
  private volatile boolean closing;

  /** Calls that write files of their own, such as a backup. Closing waits for them. */
  private final AtomicInteger fileWork = new AtomicInteger();

  /** The latest full disk that the store has resumed from. */
  private volatile @Nullable Throwable pastError;

  /** Why puts are refused for lack of room. Background work goes on, since it may make some. */
  private final AtomicReference<@Nullable DiskFullException> refusal = new AtomicReference<>();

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
      first =
          (error == null || (isDiskFull() && !(cause instanceof DiskFullException)))
              && !(cause instanceof ClosedException);
      error = first ? cause : error;
    }
    scheduler.signal();
    try {
      if (first) {
        report(new Events.Failed(cause));
        Log.error("the store in " + directory + " takes no more writes", cause);
      }
    } catch (OutOfMemoryError e) {
      // The next write reports it all the same.
    }
  }

  /** Whether it has failed in the one way that it can {@link #resume} from. */
  public boolean isDiskFull() {
    return error instanceof DiskFullException;
  }

  /**
   * Clears a failure that a full disk caused. Everything that it left in doubt must have been
   * written anew, and no work be running.
   */
  public void resume() {
    synchronized (this) {
      if (!isDiskFull()) {
        return;
      }
      pastError = error;
      error = null;
    }
    scheduler.signal();
    if (refusal.get() == null) {
      reportRoom();
    }
  }

  /** Records that a write is refused so that the disk does not fill up, and returns the cause. */
  public DiskFullException refuse(DiskFullException cause) {
    if (refusal.getAndSet(cause) == null) {
      report(new Events.Failed(cause));
      Log.error("the store in " + directory + " refuses puts", cause);
    }
    return cause;
  }

  public boolean isRefusing() {
    return refusal.get() != null;
  }

  public void endRefusal() {
    if (refusal.getAndSet(null) != null && error == null) {
      reportRoom();
    }
  }

  private void reportRoom() {
    report(new Events.Recovered());
    Log.warning("the store in " + directory + " has room again, and takes writes", null);
  }

  /** Why writes fail at present. */
  public Optional<String> failure() {
    Throwable cause = error;
    return Optional.ofNullable(cause != null ? cause : refusal.get()).map(StoreStatus::reasonOf);
  }

  private static String reasonOf(Throwable cause) {
    return cause instanceof VarveException ? String.valueOf(cause.getMessage()) : cause.toString();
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

  /** Throws if the store is closing. Otherwise closing waits for {@link #endFileWork}. */
  public void beginFileWork() {
    fileWork.incrementAndGet();
    if (closing) {
      endFileWork();
      throw closed();
    }
  }

  public void endFileWork() {
    fileWork.decrementAndGet();
    if (closing) {
      scheduler.signal();
    }
  }

  public boolean hasFileWork() {
    return fileWork.get() > 0;
  }

  public boolean isReadOnly() {
    return readOnly;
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
      throw failedFor(cause);
    }
  }

  private VarveException failedFor(Throwable cause) {
    String refuses = "the store in " + directory + " takes no more writes until ";
    return cause instanceof DiskFullException
        ? new DiskFullException(refuses + "there is room: " + reasonOf(cause), cause)
        : new VarveException(refuses + "it is reopened: " + reasonOf(cause), cause);
  }

  public void checkWritable() {
    checkAcceptsWork();
    checkNotReadOnly();
  }

  public void checkNotReadOnly() {
    checkOpen();
    if (readOnly) {
      throw new UnsupportedOperationException("the store in " + directory + " is open read-only");
    }
  }

  /** Waits for background work to make the condition true, or throws why it never will. */
  @SuppressWarnings("ReferenceEquality") // Each failure has an exception of its own.
  public void await(BooleanSupplier condition) {
    Throwable before = pastError;
    scheduler.awaitUntil(() -> !acceptsWork() || pastError != before || condition.getAsBoolean());
    checkWritable();
    if (pastError
        // The store failed and resumed while this thread slept. The work that it waits for may have
        // been dropped, so report that failure.
        != before) {
      throw failedFor(requireNonNull(pastError));
    }
  }

  /** Work that ends with this was only cut short, and has not failed. */
  private static final class ClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    ClosedException(Path directory) {
      super("the store in " + directory + " is closed");
    }
  }
}
