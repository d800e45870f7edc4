package dev.varve.compaction;

import dev.varve.tree.Span;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import dev.varve.write.Rotation;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Clears away the tombstones that scans keep stepping over, as at the head of a queue.
 *
 * <p>It waits until scans have wasted about as much time as the last clearing took. So the dead
 * entries in a scan's way stay bounded, and so does the share of time spent on clearing them.
 */
public final class DeadStretches {
  /** Merging this many bytes takes about as long as skipping one entry. */
  private static final int BYTES_MERGED_PER_SKIP = 8;

  private record Request(Span span, long sequence) {}

  private final Views views;
  private final Timeline timeline;
  private final Rotation rotation;

  private final Merger merger;
  private final long patience;
  private final AtomicLong wasted = new AtomicLong();
  private final AtomicReference<@Nullable Request> request = new AtomicReference<>();

  public DeadStretches(
      Views views, Timeline timeline, Rotation rotation, Merger merger, Shape shape) {
    this.views = views;
    this.timeline = timeline;
    this.rotation = rotation;

    this.merger = merger;
    this.patience = shape.memtableBytes() / 32;
  }

  /** Notes what a scan skipped, and returns whether there is now work for {@link #clear}. */
  public boolean noteSkipped(Span stretch, long entries) {
    return wasted.addAndGet(entries) >= patience
        && request.compareAndSet(null, new Request(stretch, timeline.visible()));
  }

  /**
   * Takes the stretch through every level, once it is flushed. Returns whether the tree changed.
   */
  boolean clear() {
    Request pending = request.get();
    if (pending == null) {
      return false;
    } else if (views.current().levels().flushedSequence() < pending.sequence) {
      rotation.freezeSoon(pending.sequence);
      return false;
    }
    long before = merger.tally().count();
    long bytesBefore = merger.tally().bytes();
    clearLevel(0, pending.span);
    // Counted from the bottom, since the levels above are renumbered when one empties.
    for (int height = depth() - 1; height >= 0; height--) {
      if (depth() - height >= 1) {
        clearLevel(depth() - height, pending.span);
      }
    }
    wasted.set((bytesBefore - merger.tally().bytes()) / BYTES_MERGED_PER_SKIP);
    request.set(null);
    return merger.tally().count() > before;
  }

  private void clearLevel(int level, Span span) {
    merger
        .picker()
        .clear(level, span, timeline.oldestReadable())
        .ifPresent(plan -> merger.runIsolating(plan, span));
  }

  private int depth() {
    return views.current().levels().depth();
  }
}
