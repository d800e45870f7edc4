package dev.varve.tree;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Owns the sequence number up to which writes are visible, and the snapshots' numbers.
 *
 * <p>Taking a snapshot and listing the snapshots exclude each other. So a compaction either sees a
 * snapshot, or the snapshot is at least as new as everything that the compaction reads.
 */
public final class Timeline {
  private final NavigableMap<Long, Integer> snapshots = new TreeMap<>();
  private volatile long visible;

  public Timeline(long visible) {
    this.visible = visible;
  }

  public long visible() {
    return visible;
  }

  public void publish(long sequence) {
    visible = sequence;
  }

  public synchronized long takeSnapshot() {
    long sequence = visible;
    snapshots.merge(sequence, 1, Integer::sum);
    return sequence;
  }

  public synchronized void releaseSnapshot(long sequence) {
    snapshots.computeIfPresent(sequence, (unused, count) -> count == 1 ? null : count - 1);
  }

  /** The sequence numbers that snapshots read at, ascending. */
  public synchronized long[] snapshots() {
    return snapshots.keySet().stream().mapToLong(Long::longValue).toArray();
  }

  /** The oldest sequence number that any snapshot, present or future, reads at. */
  public synchronized long oldestReadable() {
    return snapshots.isEmpty() ? visible : snapshots.firstKey();
  }

  public synchronized int openSnapshots() {
    return snapshots.values().stream().mapToInt(Integer::intValue).sum();
  }
}
