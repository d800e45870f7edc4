package dev.varve.tree;

import dev.varve.base.RangeDeletions;

/**
 * What a reader sees: the writes up to a sequence number, less the ranges that were deleted by
 * then.
 */
public record Moment(long sequence, RangeDeletions deletions) {
  /**
   * A batch's range deletions appear just before its number does, when all of it is in the
   * memtable.
   */
  public static Moment latest(Timeline timeline, View view) {
    long visible = timeline.visible();
    RangeDeletions deletions = view.deletions();
    return new Moment(Math.max(visible, deletions.asOf()), deletions);
  }
}
