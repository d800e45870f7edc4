package dev.varve.read;

import dev.varve.tree.Span;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Knows the open scans, so that closing the store can end them, and adds up what scans did. */
public final class OpenScans {
  /** Told, on the scanning thread, of a long stretch of tombstones and old versions. */
  public interface DeadStretchListener {
    void skipped(Span stretch, long entries);
  }

  private final Set<GuardedScan> open = ConcurrentHashMap.newKeySet();
  private final LongAdder blocksRead = new LongAdder();
  private final LongAdder deadEntries = new LongAdder();
  private volatile DeadStretchListener listener = (stretch, entries) -> {};
  private volatile @Nullable String closedBecause;

  OpenScans() {}

  public void onDeadStretch(DeadStretchListener newListener) {
    listener = newListener;
  }

  void skipped(Span stretch, long entries) {
    listener.skipped(stretch, entries);
  }

  GuardedScan add(GuardedScan scan) {
    open.add(scan);
    String reason = closedBecause;
    if (reason != null) {
      scan.close(reason);
    }
    return scan;
  }

  void remove(GuardedScan scan, LiveEntries entries) {
    blocksRead.add(entries.blocksRead());
    deadEntries.add(entries.deadEntries());
    open.remove(scan);
  }

  /** Ends every scan, those that are just being opened too. */
  public void closeAll(String reason) {
    closedBecause = reason;
    open.forEach(scan -> scan.close(reason));
  }

  public int count() {
    return open.size();
  }

  public long blocksRead() {
    return blocksRead.sum();
  }

  public long deadEntries() {
    return deadEntries.sum();
  }
}
