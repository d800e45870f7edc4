package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Entry;
import dev.varve.api.Scan;
import dev.varve.tree.View;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of a scan. Its view is released exactly once, and never while a step is reading it:
 * reading a table that has been unmapped would kill the JVM.
 */
final class GuardedScan implements Scan {
  private static final int IDLE = 0;
  private static final int STEPPING = 1;
  private static final int RELEASED = 2;

  private final OpenScans scans;
  private final AtomicInteger state = new AtomicInteger(IDLE);
  private volatile @Nullable String closedBecause;
  private @Nullable View view;
  private @Nullable LiveEntries entries;
  private boolean iterated;

  GuardedScan(View view, LiveEntries entries, OpenScans scans) {
    this.view = view;
    this.entries = entries;
    this.scans = scans;
  }

  @Override
  public Iterator<Entry> iterator() {
    checkNotClosed();
    if (iterated) {
      throw new IllegalStateException("a scan can be walked only once");
    }
    iterated = true;
    return new Walk();
  }

  private @Nullable Entry step() {
    if (closedBecause != null || !state.compareAndSet(IDLE, STEPPING)) {
      checkNotClosed();
      throw new IllegalStateException("a scan is for one thread at a time");
    }
    Entry entry = null;
    try {
      entry = requireNonNull(entries).next();
      return entry;
    } catch (RuntimeException | Error e) {
      closedBecause = "the scan has failed: " + e.getMessage();
      throw e;
    } finally {
      state.setRelease(entry != null ? IDLE : RELEASED);
      if (entry == null) {
        release();
      }
    }
  }

  private void checkNotClosed() {
    String reason = closedBecause;
    if (reason != null) {
      throw new IllegalStateException(reason);
    }
  }

  @Override
  public void close() {
    close("the scan is closed");
  }

  void close(String reason) {
    closedBecause = reason;
    while (state.get() != RELEASED) {
      if (state.compareAndSet(IDLE, RELEASED)) {
        release();
      } else {
        LockSupport.parkNanos(10_000); // Another thread is in its last step.
      }
    }
  }

  private void release() {
    scans.remove(this, requireNonNull(entries));
    requireNonNull(view).release();
    entries = null;
    view = null;
  }

  private final class Walk implements Iterator<Entry> {
    private @Nullable Entry pending;
    private boolean ended;

    @Override
    public boolean hasNext() {
      if (pending == null && !ended) {
        pending = step();
        ended = pending == null;
      }
      return !ended;
    }

    @Override
    public Entry next() {
      if (!hasNext()) {
        throw new NoSuchElementException("the scan is at its end");
      }
      Entry entry = requireNonNull(pending);
      pending = null;
      return entry;
    }
  }
}
