package dev.varve.compaction;

import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableProperties;
import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Lane;
import dev.varve.task.Scheduler;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import dev.varve.write.Rotation;
import java.time.Duration;

/**
 * Looks at the store once a second. It flushes what has been deleted or has expired, so that its
 * space comes back, and tells compaction when writes have paused.
 */
public final class IdleWatch {
  private static final Duration TICK = Duration.ofSeconds(1);

  /** Sizing more range deletions than this each second would cost more than flushing them. */
  private static final long MAX_SIZED_DELETION_BYTES = 512 << 10;

  private final Views views;
  private final Timeline timeline;
  private final Rotation rotation;
  private final Compactor compactor;
  private final Scheduler scheduler;
  private final Health health;
  private final Job job;
  private final Shape shape;
  private volatile long sequenceAtLastTick = -1;

  public IdleWatch(
      Views views,
      Timeline timeline,
      Rotation rotation,
      Compactor compactor,
      Shape shape,
      Scheduler scheduler,
      Health health) {
    this.views = views;
    this.timeline = timeline;
    this.rotation = rotation;
    this.compactor = compactor;
    this.shape = shape;
    this.scheduler = scheduler;
    this.health = health;
    this.job = new Job(scheduler, Lane.SHORT, health, this::tick);
  }

  public void start() {
    scheduler.executeAfter(TICK, job::request);
  }

  private void tick() {
    health.checkOpen();
    long sequence = timeline.visible();
    boolean idle = sequence == sequenceAtLastTick;
    if (isFlushWorthwhile(idle)) {
      rotation.freezeSoon(sequence);
    }
    if (idle) {
      compactor.noteIdle(sequence);
    } else {
      compactor.wake(); // Tables expire with no write to say so.
    }
    sequenceAtLastTick = sequence;
    start();
  }

  /** Starts the idle work at once, for a caller who is about to wait for it. */
  public void hurry() {
    if (isFlushWorthwhile(true)) {
      rotation.freezeNow();
    }
    compactor.noteIdle(timeline.visible());
  }

  private boolean isFlushWorthwhile(boolean idle) {
    View view = views.acquire();
    try {
      Memtable memtable = view.active();
      long tableBytes = TableFile.bytes(view.levels().tables());
      // Under writes, a store that is smaller than this is not worth a flush every second.
      return !memtable.isEmpty()
          && (rotation.isOverfull()
              || ((idle || tableBytes >= shape.memtableBytes() / 16)
                  && couldFreeMuch(view, tableBytes, idle)));
    } finally {
      view.release();
    }
  }

  private boolean couldFreeMuch(View view, long tableBytes, boolean idle) {
    Memtable memtable = view.active();
    long entries = memtable.entries() + view.levels().sum(TableProperties::entries);
    if (memtable.deletions() > 0 && (long) Shape.GROWTH * memtable.deletions() >= entries) {
      return true;
    }
    long freed = memtable.expiredBytes(scheduler.currentTimeMillis());
    RangeDeletions ranges = memtable.rangeDeletions();
    if (ranges.bytes() > MAX_SIZED_DELETION_BYTES) {
      return true;
    } else if (!ranges.isEmpty()) {
      freed += idle ? memtable.entryBytes() : 0;
      for (TableFile table : view.levels().tables()) {
        freed +=
            Reclaimer.coveredBytes(table, Reclaimer.pending(table, ranges, Trailer.MAX_SEQUENCE));
      }
    }
    return freed > 0
        && (Shape.GROWTH * freed >= tableBytes + memtable.entryBytes()
            || freed >= shape.memtableBytes() / 4);
  }
}
