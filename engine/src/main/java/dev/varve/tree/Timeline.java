package dev.varve.tree;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Owns the sequence number up to which writes are visible, and the snapshots' moments.
 *
 * <p>Taking a snapshot and listing the snapshots exclude each other. So a compaction either sees a
 * snapshot, or the snapshot is at least as new as everything that the compaction reads.
 */
public final class Timeline {
  private record Held(Moment moment, int holders) {}

  private final NavigableMap<Long, Held> snapshots = new TreeMap<>();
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

  public synchronized Moment takeSnapshot(Views views) {
    View view;
    Moment moment;
    do {
      view = views.current();
      moment = Moment.latest(this, view);
    } while (view != views.current()); // Or a newer memtable may have deletions up to that number.
    Held earlier = snapshots.getOrDefault(moment.sequence(), new Held(moment, 0));
    snapshots.put(moment.sequence(), new Held(earlier.moment, earlier.holders + 1));
    return earlier.moment;
  }

  public synchronized void releaseSnapshot(Moment moment) {
    snapshots.computeIfPresent(
        moment.sequence(),
        (unused, held) -> held.holders == 1 ? null : new Held(held.moment, held.holders - 1));
  }

  /** The moments that snapshots read at, oldest first. */
  public synchronized List<Moment> snapshots() {
    return snapshots.values().stream().map(Held::moment).toList();
  }

  /** The oldest sequence number that any snapshot, present or future, reads at. */
  public synchronized long oldestReadable() {
    return snapshots.isEmpty() ? visible : snapshots.firstKey();
  }

  public synchronized int openSnapshots() {
    return snapshots.values().stream().mapToInt(Held::holders).sum();
  }
}
