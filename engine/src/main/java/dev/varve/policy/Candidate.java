package dev.varve.policy;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A merge that is being considered. It starts from some tables of one run and grows downward, a run
 * at a time. It always takes every older table that its keys overlap on the way, or a newer version
 * of a key could sink below an older one.
 */
final class Candidate {
  final TreeStats tree;
  private final List<List<TableStats>> inputs = new ArrayList<>();
  private final long[] deadBytes = new long[TableStats.Cause.values().length];
  private final long[] deadBlobBytes = new long[deadBytes.length];

  /** The indexes of the first input's run, and of the output's. */
  final int first;

  int last;
  KeySpan span;
  long bytes;
  private long readBytes;
  private long leastReadBytes = Long.MAX_VALUE;

  Candidate(TreeStats tree, int run, List<TableStats> tables) {
    this.tree = tree;
    this.first = run;
    this.span = tables.get(0).span();
    add(run, tables);
  }

  /** Takes tables of a run, which becomes the output's. */
  @SuppressWarnings("EnumOrdinal") // No ordinal is stored.
  void add(int run, List<TableStats> tables) {
    last = run;
    if (tables.isEmpty()) {
      return;
    }
    inputs.add(tables);
    span = span.union(tables.get(0).span()).union(tables.get(tables.size() - 1).span());
    long read = 0;
    for (TableStats table : tables) {
      bytes += table.bytes();
      read += table.readBytes();
      for (TableStats.Dead dead : table.dead()) {
        deadBytes[dead.cause().ordinal()] += dead.bytes();
        deadBlobBytes[dead.cause().ordinal()] += dead.blobBytes();
      }
    }
    readBytes += read;
    leastReadBytes = Math.min(leastReadBytes, read);
  }

  /**
   * Lets the output sink past the runs that have nothing in its way. False if it is at the bottom.
   */
  boolean sink() {
    while (last + 1 < tree.runs().size() && overlapping(last + 1).isEmpty()) {
      last++;
    }
    return last + 1 < tree.runs().size();
  }

  /** Takes in what is in the way in the next run. */
  void grow() {
    add(last + 1, overlapping(last + 1));
  }

  private List<TableStats> overlapping(int run) {
    return tree.runs().get(run).overlapping(span);
  }

  /** How many of the runs from {@code from} up to {@code to} have tables in its span. */
  int runsInSpan(int from, int to) {
    return (int) IntStream.range(from, to).filter(run -> !overlapping(run).isEmpty()).count();
  }

  int runs() {
    return inputs.size();
  }

  List<List<TableStats>> inputs() {
    return inputs;
  }

  /**
   * How much sorting it does: for each byte, the logarithm of the factor by which its run grows.
   * Two runs of equal size give one bit for each byte, eight give three, and a tiny run with a
   * large one gives next to none.
   */
  double sortedBits() {
    double all = (double) bytes + (double) runs() * tree.bytesPerTable();
    double bits = 0;
    for (List<TableStats> run : inputs) {
      double size = (double) TableStats.totalBytes(run) + (double) tree.bytesPerTable();
      bits += size * Math.log(all / size) / Math.log(2);
    }
    return bits;
  }

  /** What reads have touched of its runs, but for the one that they would have touched anyway. */
  long wastedReadBytes() {
    return readBytes - leastReadBytes;
  }

  @SuppressWarnings("EnumOrdinal")
  long deadBytes(TableStats.Cause cause) {
    return deadBytes[cause.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  long deadBlobBytes(TableStats.Cause cause) {
    return deadBlobBytes[cause.ordinal()];
  }

  long allDeadBytes(TableStats.Cause cause) {
    return deadBytes(cause) + deadBlobBytes(cause);
  }

  Plan toPlan(
      CompactionReason reason,
      Plan.Kind kind,
      long writtenBytes,
      long gainBytes,
      List<byte[]> cuts) {
    return new Plan(
        reason,
        kind,
        List.copyOf(inputs),
        tree.runs().get(first).position(),
        tree.runs().get(last).position(),
        span,
        writtenBytes,
        gainBytes,
        cuts);
  }
}
