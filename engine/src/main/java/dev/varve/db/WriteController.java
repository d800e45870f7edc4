package dev.varve.db;

import dev.varve.api.Event;
import dev.varve.base.Log;
import dev.varve.compaction.FlushJob;
import dev.varve.compaction.TargetSizes;
import dev.varve.error.VarveException;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes room for writes. It hands a full memtable to the flush, and holds writers back while flush
 * or compaction is behind, so that memory and the number of runs stay bounded. Writers slow down by
 * degrees before they stop.
 *
 * <p>It owns the write lock, whose holder is the one writer of the log and of the active memtable.
 */
final class WriteController {
  /** Shorter sleeps overshoot, so delays are saved up. */
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private static final long MAX_PAUSE_NANOS = 100_000_000;
  private static final Duration LOCK_RETRY = Duration.ofMillis(1);

  final Mutex writeLock;

  private final VersionSet versions;
  private final WalManager wal;
  private final FlushJob flush;
  private final MemoryBudget.Share memory;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean compactsByItself;

  /** Writes up to this sequence number should leave the active memtable at the next chance. */
  private final AtomicLong flushWanted = new AtomicLong();

  /** Writes up to this one have left it. */
  private volatile long frozenSequence;

  private long owedNanos;

  // Guarded by the monitor, since statistics are read while a writer is stalled.
  private long pastStallNanos;
  private long stalledSince;
  private boolean stalled;

  WriteController(
      VersionSet versions,
      WalManager wal,
      FlushJob flush,
      MemoryBudget.Share memory,
      Scheduler scheduler,
      StoreStatus status,
      boolean compactsByItself) {
    this.versions = versions;
    this.wal = wal;
    this.flush = flush;
    this.memory = memory;
    this.scheduler = scheduler;
    this.status = status;
    this.compactsByItself = compactsByItself;
    this.frozenSequence = versions.current().version().flushedSequence();
    // With syncs, a writer that barged ahead would start the next one before the group had formed.
    this.writeLock = scheduler.newMutex(wal.syncsEveryWrite());
  }

  long memtableLimit() {
    return memory.memtableBytes();
  }

  /** The memtable that this many bytes go into, after any wait. The caller has the write lock. */
  Memtable makeRoomForWrite(long bytes) {
    throttle(bytes);
    Memtable active = versions.current().active();
    if (active.bytes() + bytes <= memtableLimit() && flushWanted.get() <= frozenSequence) {
      return active;
    }
    switchMemtableWhenThereIsRoom();
    return versions.current().active();
  }

  /** The delay grows with the square of the backlog, from 1 to 121 ns a byte. */
  private void throttle(long bytes) {
    int excess = backlog() - TargetSizes.LEVEL0_SLOWDOWN;
    if (backlog() >= TargetSizes.LEVEL0_STOP) {
      stopUntil(() -> backlog() < TargetSizes.LEVEL0_STOP);
    } else if (excess > 0) {
      owedNanos += bytes * excess * excess;
      if (owedNanos >= MIN_PAUSE_NANOS) {
        stall(() -> scheduler.pause(Duration.ofNanos(Math.min(owedNanos, MAX_PAUSE_NANOS))));
        owedNanos = 0;
      }
    }
  }

  /** If nothing compacts, waiting for fewer runs would be waiting for ever. */
  private int backlog() {
    return compactsByItself ? versions.current().version().level0Runs() : 0;
  }

  private void switchMemtableWhenThereIsRoom() {
    if (versions.lastSequence() > frozenSequence) {
      awaitNoFrozenMemtable();
      switchMemtable();
    }
  }

  private void awaitNoFrozenMemtable() {
    if (versions.current().frozen() != null) {
      stopUntil(() -> versions.current().frozen() == null);
    }
  }

  private void switchMemtable() {
    Memtable fresh = new Memtable(memtableLimit());
    try {
      versions.switchMemtable(fresh, wal.seal());
      frozenSequence = versions.lastSequence();
      flush.schedule();
    } catch (RuntimeException | Error e) {
      status.fail(e);
      throw e;
    }
  }

  /** Flushes every write so far, and waits for that. */
  void flush() {
    long sequence = versions.lastSequence();
    writeLock.lock();
    try {
      status.checkWritable();
      switchMemtableWhenThereIsRoom();
    } finally {
      writeLock.unlock();
    }
    status.await(() -> flush.completedSequence() >= sequence);
  }

  /**
   * Hands the writes up to {@code sequence} to the flush: now if that takes no waiting, and
   * otherwise at the next write. For background tasks, which the lock's holder may be waiting for.
   */
  void requestFlush(long sequence) {
    flushWanted.accumulateAndGet(sequence, Math::max);
    if (writeLock.tryLock()) {
      try {
        if (sequence > frozenSequence
            && status.isRunning()
            && versions.current().frozen() == null) {
          switchMemtable();
        }
      } finally {
        writeLock.unlock();
      }
    }
  }

  /** Makes the log durable. */
  void syncLog() {
    writeLock.lock();
    try {
      status.checkWritable();
      if (wal.sealedUnsynced()) {
        awaitNoFrozenMemtable();
      }
      try {
        wal.sync();
      } catch (RuntimeException | Error e) {
        status.fail(e);
        throw e;
      }
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * The live log, and how much of it acknowledged writes fill. Null after a failure, when that is
   * unknown.
   */
  VersionEdit.@Nullable LogEntry liveLog() {
    writeLock.lock();
    try {
      return status.hasFailed() ? null : wal.liveLog();
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * Flushes both memtables on the calling thread, for opening and closing. No background flush may
   * run. It relies on nothing but memory, so it also saves what was acknowledged before a failure.
   *
   * @param evenIfEmpty whether to commit a manifest although there is nothing to write
   */
  void flushOnCallingThread(boolean evenIfEmpty) {
    lockDespiteFullHeap();
    try {
      closeLog();
      flush.run();
      if (evenIfEmpty || versions.current().active().lastSequence() > 0) {
        versions.switchMemtable(new Memtable(evenIfEmpty ? memtableLimit() : 0), null);
        frozenSequence = versions.lastSequence();
        flush.run();
      }
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * A store that closes just after an {@link OutOfMemoryError} must not lose its last flush to
   * another.
   */
  private void lockDespiteFullHeap() {
    while (true) {
      try {
        writeLock.lock();
        return;
      } catch (OutOfMemoryError e) {
        scheduler.pause(LOCK_RETRY);
      }
    }
  }

  private void closeLog() {
    try {
      wal.close();
    } catch (VarveException e) {
      Log.warning(
          String.valueOf(e.getMessage()), null); // The flush that follows makes the log needless.
    }
  }

  private void stopUntil(BooleanSupplier condition) {
    Duration before = stallTime();
    status.report(new Event.Stalled());
    try {
      stall(() -> status.await(condition));
    } finally {
      status.report(new Event.Resumed(stallTime().minus(before)));
    }
  }

  private void stall(Runnable wait) {
    setStalled(true);
    try {
      wait.run();
    } finally {
      setStalled(false);
    }
  }

  private synchronized void setStalled(boolean nowStalled) {
    pastStallNanos += stalled ? scheduler.nanoTime() - stalledSince : 0;
    stalledSince = scheduler.nanoTime();
    stalled = nowStalled;
  }

  synchronized Duration stallTime() {
    return Duration.ofNanos(pastStallNanos + (stalled ? scheduler.nanoTime() - stalledSince : 0));
  }
}
