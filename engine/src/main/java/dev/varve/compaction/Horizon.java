package dev.varve.compaction;

import dev.varve.base.RangeDeletions;
import dev.varve.tree.Moment;
import java.util.List;

/**
 * Who can still read what is being rewritten.
 *
 * @param snapshots the open snapshots, oldest first
 * @param durable the latest moment that no crash can undo. A later range deletion must not remove
 *     anything yet, or a crash could keep its effect and lose the writes before it
 * @param nowMillis entries whose deadline this has reached are gone for everyone
 */
record Horizon(List<Moment> snapshots, Moment durable, long nowMillis) {
  /** The range deletions that may be applied for the reader of a stripe. */
  RangeDeletions deletionsOf(int stripe) {
    return stripe < snapshots.size() && snapshots.get(stripe).sequence() < durable.sequence()
        ? snapshots.get(stripe).deletions()
        : durable.deletions();
  }

  /** The oldest reader knows every old deletion that any other does, the retired ones too. */
  RangeDeletions deletionsOfOldestReader() {
    return snapshots.isEmpty() ? durable.deletions() : snapshots.get(0).deletions();
  }

  /** The range deletions up to this number leave nothing behind. */
  long erasedThrough() {
    return snapshots.isEmpty()
        ? durable.sequence()
        : Math.min(durable.sequence(), snapshots.get(0).sequence());
  }
}
