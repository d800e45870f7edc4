package dev.varve.labs.api;

import java.util.List;
import java.util.Optional;

/** A compaction policy: which runs to merge, and when. */
public interface PolicyLab {
  /**
   * What a policy knows of the store.
   *
   * @param runs the size in bytes of each sorted run, the newest first
   * @param liveBytes the size that all runs would have if they were merged into one
   * @param getsPerPut how many gets the program makes for each put
   */
  record Tree(List<Long> runs, long liveBytes, double getsPerPut) {}

  /** Merges the runs from {@code first} to {@code last}, both included, into one. */
  record Merge(int first, int last) {}

  /** Called after each flush and after each merge, until it returns nothing. */
  Optional<Merge> pick(Tree tree);
}
