package dev.varve.read;

import dev.varve.base.KeySpan;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.VersionSet;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The reads that are under way in one store, and what they hold: the slots of lookups, and the
 * scans and snapshots that users have been given.
 *
 * <p>A user may drop a scan or a snapshot without closing it. So each is known here only by a
 * phantom reference, through which the garbage collector reports that it has become unreachable.
 * That reference holds no memtable, so the memory is free at once, and the files soon after.
 */
public final class OpenReads {
  /** Told, on the scanning thread, of a long stretch of tombstones and old versions. */
  public interface DeadStretchHandler {
    void skipped(KeySpan stretch, long entries);
  }

  /**
   * What a hold is for. Closing the store ends every kind but the snapshots, which hold no files.
   */
  public enum Kind {
    SCAN,
    SNAPSHOT,
    OTHER
  }

  public final VersionSet versions;
  public final ReaderSlots slots;
  public final LongSupplier clock;

  /** Null for an inspector's reads, which must bring no flush or compaction sooner. */
  final @Nullable DeadStretchHandler deadStretches;

  public final LongAdder scanBlocksRead = new LongAdder();
  public final LongAdder prefixSkips = new LongAdder();
  public final LongAdder rangeFilterSkips = new LongAdder();
  public final LongAdder deadEntriesSkipped = new LongAdder();
  public final AtomicLong abandonedScans = new AtomicLong();
  public final AtomicLong abandonedSnapshots = new AtomicLong();

  private final StoreStatus status;
  private final Set<Hold> scans = ConcurrentHashMap.newKeySet();
  private final Set<Hold> snapshots = ConcurrentHashMap.newKeySet();
  private final Set<Hold> others = ConcurrentHashMap.newKeySet();
  private final ReferenceQueue<Object> unreachable = new ReferenceQueue<>();
  private volatile @Nullable String closedBecause;

  public OpenReads(
      VersionSet versions,
      LongSupplier clock,
      StoreStatus status,
      @Nullable DeadStretchHandler deadStretches) {
    this.versions = versions;
    this.clock = clock;
    this.status = status;
    this.deadStretches = deadStretches;
    this.slots = new ReaderSlots(versions, deadStretches != null);
    versions.observe(slots::unpinStale);
  }

  /** {@code release} must not refer to the owner. If this throws, it has not run and never will. */
  public Hold hold(Kind kind, Object owner, Runnable release) {
    Hold hold =
        new Hold(
            owner, kind == Kind.SCAN ? scans : kind == Kind.SNAPSHOT ? snapshots : others, release);
    try {
      releaseAbandoned();
      hold.kind.add(hold);
    } catch (OutOfMemoryError e) {
      hold.state.set(Hold.RELEASED);
      hold.kind.remove(hold);
      throw e;
    }
    String reason = closedBecause;
    if (reason != null) {
      hold.close(reason);
    }
    return hold;
  }

  /** Releases the scans and snapshots that nobody can use any more. */
  public void releaseAbandoned() {
    for (Reference<?> found = unreachable.poll(); found != null; found = unreachable.poll()) {
      Hold hold = (Hold) found;
      boolean isScan = hold.kind == scans;
      if (hold.close("it was abandoned")
          && hold.kind != others
          && (isScan ? abandonedScans : abandonedSnapshots).getAndIncrement() == 0) {
        Log.warning(
            "a %s of the store in %s was dropped without close(), and held on to old data until the garbage collector found it; stats() counts any more"
                .formatted(
                    isScan ? "scan or cursor" : "snapshot or transaction", status.directory()),
            null);
      }
    }
  }

  /** Ends every scan and other hold on files, those that are just being opened too. */
  public void closeScans() {
    String reason = String.valueOf(status.closed().getMessage());
    closedBecause = reason;
    scans.forEach(scan -> scan.close(reason));
    others.forEach(other -> other.close(reason));
  }

  /** Releases what was closed during a step, if the end of that step did not. */
  public void releaseClosed() {
    for (Set<Hold> kind : List.of(scans, others)) {
      kind.stream().filter(hold -> hold.closedBecause != null).forEach(Hold::tryRelease);
    }
  }

  boolean isReadOnly() {
    return status.isReadOnly();
  }

  public int openScans() {
    return scans.size();
  }

  /**
   * What one scan or snapshot holds. It is released exactly once, and never during a step of the
   * scan: reading a table that has been unmapped would kill the JVM.
   */
  public final class Hold extends PhantomReference<Object> {
    private static final int IDLE = 0;
    private static final int STEPPING = 1;
    private static final int RELEASED = 2;

    private final Set<Hold> kind;
    private final Runnable release;
    private final int hash = ThreadLocalRandom.current().nextInt();
    private final AtomicInteger state = new AtomicInteger(IDLE);
    private volatile @Nullable String closedBecause;

    private Hold(Object owner, Set<Hold> kind, Runnable release) {
      super(owner, unreachable);
      this.kind = kind;
      this.release = release;
    }

    /**
     * A random number, because computing an object's first identity hash is a call into the JVM
     * that would slow a short scan.
     */
    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    public void checkOpen() {
      String reason = closedBecause;
      if (reason != null) {
        throw new IllegalStateException(reason);
      }
    }

    public void beginStep() {
      if (closedBecause != null || !state.compareAndSet(IDLE, STEPPING)) {
        checkOpen();
        throw new IllegalStateException("a scan, cursor or ingestion is for one thread at a time");
      }
    }

    /**
     * Releases the hold if this was the last step, or if another thread has closed it meanwhile. A
     * full fence for each entry would slow a scan. Without one this can miss a close at the same
     * instant, which {@link #releaseClosed} makes up for.
     */
    public boolean endStep(boolean last) {
      state.setRelease(IDLE);
      return (last || closedBecause != null) && tryRelease();
    }

    /**
     * Returns whether this call released it. During a step, that is left to the end of the step.
     */
    public boolean close(String reason) {
      closedBecause = reason;
      return tryRelease();
    }

    private boolean tryRelease() {
      boolean first = state.compareAndSet(IDLE, RELEASED);
      if (first) {
        release.run();
        kind.remove(this);
      }
      return first;
    }
  }
}
