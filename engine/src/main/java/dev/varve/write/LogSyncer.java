package dev.varve.write;

import static java.util.Objects.requireNonNull;

import dev.varve.base.FormatStamp;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import dev.varve.wal.LogWriter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Syncs the log, and knows which writes are durable.
 *
 * <p>A caller of {@link #sync} does not take the write lock, so writes go on while the disk works.
 * Callers take turns at a lock of their own. Each sync covers all that was written before it began,
 * so most of those who waited find that theirs is done.
 */
public final class LogSyncer {
  private final VersionSet versions;
  private final StoreStatus status;

  /** Held during a sync, so that the log is not closed under it. */
  private final Mutex lock;

  private volatile @Nullable LogWriter log;

  /** The last write that a sync has covered. All before it are in synced logs or in tables. */
  private volatile long syncedSequence;

  /** The last write of a log that was sealed without a sync. Only its flush makes it durable. */
  private volatile long unsyncedSequence;

  private final AtomicLong syncs = new AtomicLong();
  private final AtomicLong syncNanos = new AtomicLong();

  public LogSyncer(VersionSet versions, Scheduler scheduler, StoreStatus status) {
    this.versions = versions;
    this.status = status;
    // Fair, so that a caller whose sync is done does not wait behind the next one.
    this.lock = scheduler.newMutex(true);
  }

  /** Every write up to this number survives a loss of power. */
  public long durableSequence() {
    return Math.max(syncedSequence, versions.current().version().flushedSequence());
  }

  /** Makes every write so far durable. For any thread, unless the store has no log. */
  public void sync() {
    long wanted = versions.lastSequence();
    while (durableSequence() < wanted) {
      long unsynced = unsyncedSequence;
      if (durableSequence() < unsynced) {
        status.await(() -> durableSequence() >= unsynced);
      }
      lock.runLocked(() -> syncIfNeeded(wanted));
    }
  }

  private void syncIfNeeded(long wanted) {
    if (durableSequence() < wanted) {
      status.checkWritable();
      // Asked again, since the flush that ends a full disk may have just replaced the log.
      if (durableSequence() < wanted && durableSequence() >= unsyncedSequence) {
        sync(versions.lastSequence());
      }
    }
  }

  /**
   * Syncs the log, which has the writes up to this number. Only one thread may do so at a time: the
   * holder of the lock, or in a store that syncs every write, the writer. There, {@link #sync()}
   * never finds anything to do.
   */
  void sync(long sequence) {
    long start = System.nanoTime();
    try {
      requireNonNull(log).sync();
    } catch (RuntimeException | Error e) {
      status.fail(e); // Before anyone tries again: a second sync could succeed and prove nothing.
      throw e;
    }
    syncedSequence = sequence;
    syncNanos.addAndGet(System.nanoTime() - start);
    syncs.incrementAndGet();
  }

  /** Takes a log that has no record yet. */
  void start(LogWriter fresh) {
    log = fresh;
  }

  /**
   * Gives the log up for the next. One whose records have never been synced is not synced now
   * either: the flush of its memtable will usually delete it before the operating system has
   * written it to the disk.
   */
  void seal() {
    lock.runLocked(
        () -> {
          if (requireNonNull(log).syncedBytes() > FormatStamp.BYTES) {
            syncIfNeeded(versions.lastSequence());
          }
          unsyncedSequence = versions.lastSequence();
          log = null;
        });
  }

  /** Gives the log up once no sync is running, when the store is closing or has failed. */
  void abandon() {
    lock.runLocked(() -> log = null);
  }

  public long syncs() {
    return syncs.get();
  }

  public Duration syncTime() {
    return Duration.ofNanos(syncNanos.get());
  }
}
