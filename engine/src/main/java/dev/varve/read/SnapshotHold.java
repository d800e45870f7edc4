package dev.varve.read;

import dev.varve.tree.Timeline;
import java.util.concurrent.atomic.AtomicBoolean;

/** One snapshot's place on the {@link Timeline}. */
final class SnapshotHold {
  private final Timeline timeline;
  private final long sequence;
  private final AtomicBoolean released = new AtomicBoolean();

  SnapshotHold(Timeline timeline) {
    this.timeline = timeline;
    this.sequence = timeline.takeSnapshot();
  }

  /** If this returns, every view that was pinned before the call has the snapshot's versions. */
  long sequence() {
    if (released.get()) {
      throw new IllegalStateException("the snapshot is closed");
    }
    return sequence;
  }

  void release() {
    if (released.compareAndSet(false, true)) {
      timeline.releaseSnapshot(sequence);
    }
  }
}
