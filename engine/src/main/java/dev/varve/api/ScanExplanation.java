package dev.varve.api;

import java.util.List;

/**
 * The record of one real scan. {@link #toString()} prints it as a table.
 *
 * @param range the keys that were asked for
 * @param entries how many entries the scan returned
 * @param steps one for each memtable and each sorted run, newest first. A run's step names the
 *     first of its tables that the range reaches, and counts the blocks of all. Its verdict is
 *     {@link Verdict#FOUND} if one of the returned entries came from it
 */
public record ScanExplanation(KeyRange range, long entries, List<Step> steps) {
  /** The data blocks that the scan read. */
  public long blocksRead() {
    return steps.stream().mapToLong(Step::blocksRead).sum();
  }

  @Override
  public String toString() {
    return Explanation.table(
        "scan " + range, steps, true, entries + (entries == 1 ? " entry" : " entries"));
  }
}
