package dev.varve.write;

import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import java.util.function.LongSupplier;

/** Freezes the active memtable and seals its log, which hands their writes to the flush. */
public final class Rotation {
  private final WriteLock lock;
  private final Journal journal;
  private final Views views;
  private final Timeline timeline;
  private final BackPressure backPressure;
  private final Health health;
  private final LongSupplier memtableLimit;

  /** Writes up to this sequence number should leave the active memtable at the next chance. */
  private volatile long freezeWanted;

  private long frozenSequence;

  public Rotation(
      WriteLock lock,
      Journal journal,
      Views views,
      Timeline timeline,
      BackPressure backPressure,
      Health health,
      LongSupplier memtableLimit) {
    this.lock = lock;
    this.journal = journal;
    this.views = views;
    this.timeline = timeline;
    this.backPressure = backPressure;
    this.health = health;
    this.memtableLimit = memtableLimit;
    this.frozenSequence = timeline.visible();
  }

  long memtableLimit() {
    return memtableLimit.getAsLong();
  }

  /**
   * The memtable that this many bytes go into, after any wait for compaction. The caller has the
   * lock.
   */
  Memtable memtableFor(long bytes) {
    backPressure.pace(bytes);
    if (views.current().active().bytes() + bytes > memtableLimit()
        || freezeWanted > frozenSequence) {
      freezeWhenThereIsRoom();
    }
    return views.current().active();
  }

  /** Whether one batch, or a smaller share of memory, has left the memtable over its limit. */
  public boolean isOverfull() {
    return views.current().active().bytes() > memtableLimit();
  }

  /** Hands every write so far to the flush. */
  public void freezeNow() {
    lock.run(
        () -> {
          health.checkWritable();
          freezeWhenThereIsRoom();
        });
  }

  /**
   * Hands the writes up to {@code sequence} to the flush, now if that takes no waiting and
   * otherwise at the next write. For background tasks: the lock's holder may be waiting for them.
   */
  public void freezeSoon(long sequence) {
    freezeWanted = sequence;
    lock.tryRun(
        () -> {
          if (sequence > frozenSequence && health.isWritable() && backPressure.hasRoom()) {
            freeze();
          }
        });
  }

  /**
   * Waits until a log that was sealed without a sync is no longer needed. The caller has the lock.
   */
  void awaitSealedLog() {
    if (journal.sealedUnsynced()) {
      backPressure.awaitRoom();
    }
  }

  /** Hands the last writes to the flush, and closes the log. The store must be closing. */
  public void close() {
    lock.run(
        () -> {
          try (journal) {
            backPressure.awaitFlush();
            if (!health.hasFailed() && timeline.visible() > frozenSequence) {
              freeze();
            }
          }
        });
  }

  private void freezeWhenThereIsRoom() {
    if (!views.current().active().isEmpty()) {
      backPressure.awaitRoom();
      freeze();
    }
  }

  private void freeze() {
    journal.seal();
    frozenSequence = timeline.visible();
    views.freeze(new Memtable(memtableLimit()));
  }
}
