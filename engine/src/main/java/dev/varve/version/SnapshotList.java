package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Deadlines;
import dev.varve.memtable.Memtable;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * The sequence numbers of the open snapshots. A snapshot holds no files: compaction asks here which
 * old versions to keep.
 *
 * <p>Taking a snapshot and listing the snapshots exclude each other. So a compaction either sees a
 * snapshot, or the snapshot is at least as new as everything that the compaction reads.
 */
public final class SnapshotList {
  private final VersionSet versions;

  /** How many snapshots are open at each sequence number. */
  private final NavigableMap<Long, Integer> open = new TreeMap<>();

  private int count;

  /** How many open transactions began at each time. */
  private final NavigableMap<Long, Integer> frozenTimes = new TreeMap<>();

  /** The time of the commit that is under way, if it has needed one. */
  private volatile long commitMillis = Deadlines.NEVER;

  SnapshotList(VersionSet versions) {
    this.versions = versions;
  }

  /** Opens a snapshot, and returns what it sees. */
  public synchronized ReadView acquire() {
    ReadView view;
    do {
      view = ReadView.latest(versions.current(), versions.lastSequence());
    } while (!view.state()
        .equals(versions.current())); // Or the number may belong to a newer memtable.
    view.state().active().keepForSnapshot(view.sequence(), view.activeTombstones());
    Memtable frozen = view.state().frozen();
    if (frozen != null) { // On a full disk, even that can gain a range tombstone.
      frozen.keepForSnapshot(view.sequence(), requireNonNull(view.frozenTombstones()));
    }
    open.merge(view.sequence(), 1, Integer::sum);
    count++;
    return view;
  }

  public synchronized void release(long sequence) {
    Integer left =
        open.computeIfPresent(sequence, (same, holders) -> holders == 1 ? null : holders - 1);
    count--;
    if (left == null) {
      // Not the frozen memtable: its flush may still be writing for this snapshot, and would keep
      // deleted values if the snapshot's range tombstones went away under it.
      versions.current().active().releaseSnapshot(sequence);
    }
  }

  /**
   * Reads the clock for a reader whose time stands still. Nothing that expires later is removed
   * until that time is released.
   */
  public synchronized long acquireTime(LongSupplier clock) {
    long now = clock.getAsLong();
    frozenTimes.merge(now, 1, Integer::sum);
    return now;
  }

  public synchronized void releaseTime(long millis) {
    frozenTimes.computeIfPresent(millis, (same, holders) -> holders == 1 ? null : holders - 1);
  }

  /**
   * The one time of the commit that is under way, for its conditions, lifetimes and operands. As
   * for a reader, nothing that expires later is removed until {@link #endCommit}. For the holder of
   * the write lock.
   */
  public long commitTime(LongSupplier clock) {
    if (commitMillis == Deadlines.NEVER) {
      long millis = Deadlines.NEVER;
      commitMillis = 0; // Announced first, or a purge could slip in after the clock has been read.
      try {
        millis = clock.getAsLong();
      } finally {
        commitMillis = millis; // A user's clock may throw, and the group's next write asks again.
      }
    }
    return commitMillis;
  }

  public void endCommit() {
    if (commitMillis != Deadlines.NEVER) {
      commitMillis = Deadlines.NEVER;
    }
  }

  /** The earliest time that any reader or commit, present or future, goes by. */
  public synchronized long oldestTime(long nowMillis) {
    long oldest = Math.min(nowMillis, commitMillis);
    return frozenTimes.isEmpty() ? oldest : Math.min(oldest, frozenTimes.firstKey());
  }

  /** The distinct sequence numbers, oldest first. */
  public synchronized long[] sequences() {
    return open.keySet().stream().mapToLong(Long::longValue).toArray();
  }

  /** The oldest sequence number that any snapshot, present or future, reads at. */
  public synchronized long oldest() {
    return open.isEmpty() ? versions.lastSequence() : open.firstKey();
  }

  public synchronized int count() {
    return count;
  }
}
