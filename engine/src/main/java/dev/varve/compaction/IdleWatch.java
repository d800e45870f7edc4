package dev.varve.compaction;

import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableProperties;
import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Scheduler;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import dev.varve.write.WritePath;
import java.time.Duration;

/**
 * Looks at the store once a second. It flushes deletions, so that their space comes back, and tells
 * compaction when writes have paused.
 */
public final class IdleWatch {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final Views views;
  private final Timeline timeline;
  private final WritePath writes;
  private final Compactor compactor;
  private final Scheduler scheduler;
  private final Job job;
  private final Shape shape;
  private volatile long sequenceAtLastTick = -1;

  public IdleWatch(
      Views views,
      Timeline timeline,
      WritePath writes,
      Compactor compactor,
      Shape shape,
      Scheduler scheduler,
      Health health) {
    this.views = views;
    this.timeline = timeline;
    this.writes = writes;
    this.compactor = compactor;
    this.shape = shape;
    this.scheduler = scheduler;
    this.job = new Job(scheduler, health, this::tick);
  }

  public void start() {
    scheduler.executeAfter(TICK, job::request);
  }

  private void tick() {
    long sequence = timeline.visible();
    boolean idle = sequence == sequenceAtLastTick;
    // Under writes, a store that is smaller than this is not worth a flush every second.
    boolean large =
        TableFile.bytes(views.current().levels().tables()) >= shape.memtableBytes() / 16;
    if ((idle || large) && isFlushWorthwhile()) {
      writes.freezeSoon(sequence);
    }
    if (idle) {
      compactor.noteIdle(sequence);
    }
    sequenceAtLastTick = sequence;
    start();
  }

  /** Starts the idle work at once, for a caller who is about to wait for it. */
  public void hurry() {
    if (isFlushWorthwhile()) {
      writes.freezeNow();
    }
    compactor.noteIdle(timeline.visible());
  }

  /**
   * If the memtable's deletions could free a tenth of the store, or one batch has overfilled it.
   */
  private boolean isFlushWorthwhile() {
    View view = views.current();
    Memtable memtable = view.active();
    long entries = memtable.entries() + view.levels().sum(TableProperties::entries);
    return !memtable.isEmpty()
        && ((long) Shape.GROWTH * memtable.deletions() >= entries
            || memtable.bytes() > shape.memtableBytes());
  }
}
