package dev.varve.tree;

import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Owns the current {@link View}, and knows which older ones are still in use. */
public final class Views {
  private final Health health;
  private final Set<View> inUse = ConcurrentHashMap.newKeySet();
  private final List<Runnable> changeListeners = new CopyOnWriteArrayList<>();
  private final List<Runnable> releaseListeners = new CopyOnWriteArrayList<>();
  private volatile View current;
  private volatile boolean closed;

  public Views(Memtable active, Levels levels, Health health) {
    this.health = health;
    current = new View(active, null, levels, this::released);
    inUse.add(current);
  }

  /** Runs after each change of the current view. It must not block. */
  public void onChange(Runnable listener) {
    changeListeners.add(listener);
  }

  /** Runs when a view loses its last reference, on whichever thread held it. */
  public void onRelease(Runnable listener) {
    releaseListeners.add(listener);
  }

  /** The current view with no reference to it: enough to look at, but not to read its tables. */
  public View current() {
    return current;
  }

  /** The current view, with a reference that the caller must release. */
  public View acquire() {
    while (!closed) {
      View view = current;
      if (view.tryRetain()) {
        return view;
      }
    }
    throw health.closed();
  }

  /** Starts a new memtable, and hands the old one to the flush. None may be frozen. */
  public void freeze(Memtable fresh) {
    replace(view -> new View(fresh, view.active(), view.levels(), this::released));
  }

  void showFlushed(Levels levels) {
    replace(view -> new View(view.active(), null, levels, this::released));
  }

  void showCompacted(Levels levels) {
    replace(view -> new View(view.active(), view.frozen(), levels, this::released));
  }

  private void replace(UnaryOperator<View> change) {
    View old;
    synchronized (this) {
      old = current;
      View next = change.apply(old);
      if (!closed) {
        inUse.add(next);
      }
      current = next;
    }
    changeListeners.forEach(Runnable::run);
    old.release();
  }

  private void released(View view) {
    inUse.remove(view);
    releaseListeners.forEach(Runnable::run);
  }

  /** The tables that a reader may still touch. */
  Set<TableFile> tablesInUse() {
    return inUse.stream()
        .flatMap(view -> view.levels().tables().stream())
        .collect(Collectors.toSet());
  }

  /** Refuses new readers. The last view is one that nobody can retain, and that holds no data. */
  public void close() {
    closed = true;
    View none = new View(new Memtable(0), null, Levels.EMPTY, unused -> {});
    none.release();
    replace(view -> none);
  }

  public boolean isAnyInUse() {
    return !inUse.isEmpty();
  }
}
