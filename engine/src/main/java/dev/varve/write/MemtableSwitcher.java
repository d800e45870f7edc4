package dev.varve.write;

import dev.varve.api.FlushReason;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.PrefixRules;
import dev.varve.disk.Failures;
import dev.varve.memtable.Memtable;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Freezes the active memtable, seals its log and hands both to the {@link Flusher}: when the
 * memtable is full, and when someone asks. The caller must hold the write lock, except where a
 * method says that any thread may call it.
 */
public final class MemtableSwitcher {
  private final VersionSet versions;
  private final WalManager wal;
  private final WriteController controller;
  private final Flusher flusher;
  private final LongSupplier memtableLimit;
  private final PrefixRules prefixes;
  private final StoreStatus status;

  /** Writes up to this sequence number should leave the active memtable at the next chance. */
  private final AtomicLong flushWanted = new AtomicLong();

  /** Writes up to this sequence number are in the frozen memtable or in tables. */
  private long frozenSequence;

  public MemtableSwitcher(
      VersionSet versions,
      WalManager wal,
      WriteController controller,
      Flusher flusher,
      LongSupplier memtableLimit,
      PrefixRules prefixes,
      StoreStatus status) {
    this.versions = versions;
    this.wal = wal;
    this.controller = controller;
    this.flusher = flusher;
    this.memtableLimit = memtableLimit;
    this.status = status;
    this.prefixes = prefixes;
  }

  /**
   * Returns the memtable for a write of this size. It first stalls the write if flush or compaction
   * has fallen behind, and switches to a new memtable if the active one is full.
   */
  Memtable makeRoomForWrite(long bytes) {
    controller.throttle(bytes);
    long limit = memtableLimit();
    long freeBytes = limit - versions.current().active().bytes() - bytes;
    if (freeBytes < 0) {
      freeze(FlushReason.FULL);
    } else if (versions.current().frozen() != null) {
      controller.throttleForFlush(bytes, (double) freeBytes / limit);
    } else {
      freezeIfWanted();
    }
    return versions.current().active();
  }

  /**
   * Starts the flush of every write so far, and returns the last one's sequence number. There is
   * one frozen memtable at most, so it may first have to wait for the flush before.
   */
  public long freeze(FlushReason reason) {
    status.checkWritable();
    if (versions.lastSequence() > frozenSequence) {
      controller.awaitNoFrozenMemtable();
      switchMemtable(reason);
    }
    return frozenSequence;
  }

  /** Any thread may call this. */
  void wantFlush(long sequence) {
    flushWanted.accumulateAndGet(sequence, Math::max);
  }

  /**
   * Starts a flush that background work has asked for, unless the previous flush is still running.
   * Such a flush is not urgent enough to stall a writer.
   */
  void freezeIfWanted() {
    if (flushWanted.get() > frozenSequence
        && versions.current().frozen() == null
        && status.acceptsWork()) {
      switchMemtable(FlushReason.BACKGROUND);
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

  /** Any thread may call this. */
  void awaitFlushed(long sequence) {
    status.await(() -> flusher.completedSequence() >= sequence);
  }

  /** Leaves the memtables empty and level 0 with room for another run. */
  public void flushAll() {
    controller.throttle(0);
    awaitFlushed(freeze(FlushReason.REQUESTED));
  }

  /**
   * Flushes both memtables on the calling thread, when no background work is running. It relies on
   * nothing but memory, so it also saves what was acknowledged before a failure. A recovery always
   * commits a manifest, which then lists no log.
   */
  public void flushOnThisThread(FlushReason reason) {
    Failures.warnOnly(wal::close); // The flush makes the log needless.
    flusher.run(reason);
    boolean isRecovery = reason == FlushReason.RECOVERY;
    if (isRecovery || versions.current().active().lastSequence() > 0) {
      versions.switchMemtable(isRecovery ? newMemtable() : new Memtable(0), null);
      frozenSequence = versions.lastSequence();
      flusher.run(reason);
    }
  }

  /** Any thread may call this. */
  long memtableLimit() {
    return memtableLimit.getAsLong();
  }

  public Memtable newMemtable() {
    Memtable fresh = new Memtable(memtableLimit(), prefixes.orNone());
    fresh.takeOverFrom(versions.current().active());
    return fresh;
  }
}
