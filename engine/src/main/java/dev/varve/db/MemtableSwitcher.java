package dev.varve.db;

import dev.varve.api.FlushReason;
import dev.varve.base.Log;
import dev.varve.base.PrefixExtractor;
import dev.varve.compaction.Flusher;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Freezes the active memtable, seals its log and hands both to the {@link Flusher}: when the
 * memtable is full, and when someone asks. That is done under the write lock, whose holder is the
 * one writer of the log and of the active memtable.
 */
final class MemtableSwitcher {
  private static final Duration LOCK_RETRY = Duration.ofMillis(1);

  private final Mutex writeLock;
  private final VersionSet versions;
  private final WalManager wal;
  private final WriteController controller;
  private final Flusher flusher;
  private final LongSupplier memtableLimit;
  private final PrefixExtractor.Rules prefixes;
  private final StoreStatus status;

  /** Writes up to this sequence number should leave the active memtable at the next chance. */
  private final AtomicLong flushWanted = new AtomicLong();

  /** Writes up to this one have left it. */
  private volatile long frozenSequence;

  MemtableSwitcher(
      Mutex writeLock,
      VersionSet versions,
      WalManager wal,
      WriteController controller,
      Flusher flusher,
      LongSupplier memtableLimit,
      PrefixExtractor.Rules prefixes,
      StoreStatus status) {
    this.writeLock = writeLock;
    this.versions = versions;
    this.wal = wal;
    this.controller = controller;
    this.flusher = flusher;
    this.memtableLimit = memtableLimit;
    this.status = status;
    this.prefixes = prefixes;
  }

  long memtableLimit() {
    return memtableLimit.getAsLong();
  }

  Memtable newMemtable() {
    return new Memtable(memtableLimit(), prefixes);
  }

  /** The memtable that this many bytes go into, after any wait. The caller has the write lock. */
  Memtable makeRoomForWrite(long bytes) {
    controller.throttle(bytes);
    if (versions.current().active().bytes() + bytes > memtableLimit()) {
      awaitFlushThenSwitch(FlushReason.FULL);
    } else if (flushWanted.get() > frozenSequence && versions.current().frozen() == null) {
      // A flush that background work has asked for is not worth making a writer wait.
      awaitFlushThenSwitch(FlushReason.BACKGROUND);
    }
    return versions.current().active();
  }

  private void awaitFlushThenSwitch(FlushReason reason) {
    if (versions.lastSequence() > frozenSequence) {
      controller.awaitNoFrozenMemtable();
      switchMemtable(reason);
    }
  }

  private void switchMemtable(FlushReason reason) {
    Memtable fresh = newMemtable();
    try {
      versions.switchMemtable(fresh, wal.seal(flusher::offerLogAsBlobFile));
      frozenSequence = versions.lastSequence();
      flusher.schedule(reason);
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
      awaitFlushThenSwitch(FlushReason.REQUESTED);
    } finally {
      writeLock.unlock();
    }
    status.await(() -> flusher.completedSequence() >= sequence);
  }

  /** The same for the holder of the write lock, who also waits for room in level 0. */
  void flushUnderLock() {
    controller.throttle(0);
    awaitFlushThenSwitch(FlushReason.REQUESTED);
    status.await(() -> versions.current().frozen() == null);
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
            && status.acceptsWork()
            && versions.current().frozen() == null) {
          switchMemtable(FlushReason.BACKGROUND);
        }
      } finally {
        writeLock.unlock();
      }
    }
  }

  /**
   * Waits until a log that was sealed without a sync is no longer needed. The caller has the write
   * lock.
   */
  void awaitSealedLog() {
    if (wal.sealedUnsynced()) {
      controller.awaitNoFrozenMemtable();
    }
  }

  /**
   * Flushes both memtables on the calling thread, and so commits a manifest that lists no log. It
   * relies on nothing but memory, so it serves after a crash and after a full disk alike. No other
   * work may be running.
   */
  void flushForRecovery() {
    Log.warnOnFailure(wal::close);
    flusher.run(FlushReason.RECOVERY);
    versions.switchMemtable(newMemtable(), null);
    frozenSequence = versions.lastSequence();
    flusher.run(FlushReason.RECOVERY);
  }

  /**
   * Flushes both memtables on the calling thread, once background work has stopped. It relies on
   * nothing but memory, so it also saves what was acknowledged before a failure.
   */
  void flushForClose(Consumer<Duration> pause) {
    lockDespiteFullHeap(pause);
    try {
      Log.warnOnFailure(wal::close); // The flush makes the log needless.

      flusher.run(FlushReason.CLOSE);
      if (versions.current().active().lastSequence() > 0) {
        versions.switchMemtable(new Memtable(0), null);
        flusher.run(FlushReason.CLOSE);
      }
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * A store that closes just after an {@link OutOfMemoryError} must not lose its last flush to
   * another.
   */
  private void lockDespiteFullHeap(Consumer<Duration> pause) {
    while (true) {
      try {
        writeLock.lock();
        return;
      } catch (OutOfMemoryError e) {
        pause.accept(LOCK_RETRY);
      }
    }
  }
}
