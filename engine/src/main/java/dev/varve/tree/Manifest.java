package dev.varve.tree;

import dev.varve.base.RangeDeletions;
import java.util.List;

/**
 * The list of the files that make up a store. It is one checksummed file that is replaced whole, so
 * unlike a log of edits it never has a torn end to interpret.
 *
 * @param flushedSequence every write up to this sequence number is in the tables
 * @param nextFileNumber no file that it lists has this number or a higher one
 * @param logs the logs that hold the later writes, oldest first
 * @param level0Runs how many of the runs are level 0
 * @param runs the sorted runs, newest first
 * @param deletions the range deletions that may still cover something in the tables, in order
 */
public record Manifest(
    long flushedSequence,
    long nextFileNumber,
    List<LogEntry> logs,
    int level0Runs,
    List<List<TableEntry>> runs,
    List<RangeDeletions.Range> deletions) {

  public static final Manifest EMPTY = new Manifest(0, 1, List.of(), 0, List.of(), List.of());

  /**
   * A log.
   *
   * @param sealedBytes its final length; 0 while it may still grow
   * @param syncedBytes how much of it is known to be durable
   */
  public record LogEntry(long number, long sealedBytes, long syncedBytes) {
    public static LogEntry growing(long number) {
      return new LogEntry(number, 0, 0);
    }

    public boolean isSealed() {
      return sealedBytes > 0;
    }
  }

  /** A table, with enough about it to recognise the file and to say what is lost without it. */
  public record TableEntry(long number, long bytes, Span span) {}

  public static Manifest of(long nextFileNumber, List<LogEntry> logs, Levels levels) {
    List<List<TableEntry>> runs =
        levels.runs().stream()
            .map(run -> run.tables().stream().map(TableFile::entry).toList())
            .toList();
    return new Manifest(
        levels.flushedSequence(),
        nextFileNumber,
        logs,
        levels.level0Runs(),
        runs,
        levels.deletions().list());
  }

  public List<TableEntry> tables() {
    return runs.stream().flatMap(List::stream).toList();
  }

  public Manifest withNextFileNumber(long number) {
    return new Manifest(flushedSequence, number, logs, level0Runs, runs, deletions);
  }
}
