package dev.varve.tree;

import dev.varve.base.RangeDeletions;
import dev.varve.memtable.Memtable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a read needs: the memtables and the tables at one moment. A view is replaced
 * whole, never changed, and its tables stay open while anyone holds a reference to it.
 */
public final class View {
  private final Memtable active;
  private final @Nullable Memtable frozen;
  private final Levels levels;
  private final RangeDeletions olderDeletions;
  private final Consumer<View> onUnused;
  private final AtomicInteger references = new AtomicInteger(1);

  View(Memtable active, @Nullable Memtable frozen, Levels levels, Consumer<View> onUnused) {
    this.active = active;
    this.frozen = frozen;
    this.levels = levels;
    this.onUnused = onUnused;
    this.olderDeletions =
        frozen == null ? levels.deletions() : frozen.rangeDeletions().over(levels.deletions());
  }

  /** The memtable that takes writes. */
  public Memtable active() {
    return active;
  }

  /** The memtable before that, while it is being flushed. */
  public @Nullable Memtable frozen() {
    return frozen;
  }

  public Levels levels() {
    return levels;
  }

  /** Those that have entries, newest first. */
  public List<Memtable> memtables() {
    List<Memtable> all = new ArrayList<>(2);
    if (active.entries() > 0) {
      all.add(active);
    }
    if (frozen != null && frozen.entries() > 0) {
      all.add(frozen);
    }
    return all;
  }

  /** The range deletions as they are now: the active memtable may gain more. */
  public RangeDeletions deletions() {
    return active.rangeDeletions().over(olderDeletions);
  }

  /** False if the last reference is gone, after which the tables may be too. */
  boolean tryRetain() {
    return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  public void release() {
    if (references.decrementAndGet() == 0) {
      onUnused.accept(this);
    }
  }
}
