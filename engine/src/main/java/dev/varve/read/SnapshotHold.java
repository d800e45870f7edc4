package dev.varve.read;

import dev.varve.tree.Moment;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One snapshot's place on the {@link Timeline}. */
final class SnapshotHold {
  private final Timeline timeline;
  private final AtomicReference<@Nullable Moment> moment;

  SnapshotHold(Timeline timeline, Views views) {
    this.timeline = timeline;
    this.moment = new AtomicReference<>(timeline.takeSnapshot(views));
  }

  /** If this returns, every view that was pinned before the call has the snapshot's versions. */
  Moment moment() {
    Moment held = moment.get();
    if (held == null) {
      throw new IllegalStateException("the snapshot is closed");
    }
    return held;
  }

  void release() {
    Moment held = moment.getAndSet(null);
    if (held != null) {
      timeline.releaseSnapshot(held);
    }
  }
}
