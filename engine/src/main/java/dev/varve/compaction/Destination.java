package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.base.RangeDeletions;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.FilterKind;
import dev.varve.tree.Levels;
import dev.varve.tree.Moment;
import dev.varve.tree.Run;
import dev.varve.tree.Span;
import dev.varve.tree.TableFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What new tables need to know about the place that they are written for.
 *
 * @param olderRuns the runs that will lie below them
 * @param filterBitsPerKey their share of the store's filter bits
 * @param durable the latest moment that no crash can undo once they are committed
 */
public record Destination(
    List<Run> olderRuns, FilterKind filterKind, double filterBitsPerKey, Moment durable) {
  /** The only run of a store. */
  public static Destination alone(FilterPolicy policy) {
    return new Destination(
        List.of(), kindOf(policy), policy.bitsPerKey(), new Moment(0, RangeDeletions.NONE));
  }

  static Destination ofFlush(Memtable memtable, Levels levels, FilterPolicy policy) {
    if (memtable.entries() == 0) {
      return alone(policy);
    }
    Span span = new Span(memtable.smallestKey(), memtable.largestKey());
    double bits =
        FilterBudget.bitsPerKey(policy, memtable.entries(), span, List.of(), levels.runs());
    return new Destination(
        levels.runs(),
        kindOf(policy),
        bits,
        new Moment(memtable.lastSequence(), memtable.rangeDeletions().over(levels.deletions())));
  }

  static Destination ofMerge(Compaction plan, Levels levels, FilterPolicy policy) {
    List<TableFile> inputs = plan.tables();
    Set<TableFile> leaving = Set.copyOf(inputs);
    List<TableFile> runMates = List.of();
    List<Run> otherRuns = new ArrayList<>();
    for (int i = 0; i < levels.runCount(); i++) {
      List<TableFile> staying =
          levels.run(i).tables().stream().filter(table -> !leaving.contains(table)).toList();
      if (plan.level() != Levels.NEW_LEVEL && levels.levelOf(i) == plan.level()) {
        runMates = staying;
      } else if (!staying.isEmpty()) {
        otherRuns.add(new Run(staying));
      }
    }
    double bits =
        FilterBudget.bitsPerKey(
            policy, FilterBudget.keysOf(inputs), Span.covering(inputs), runMates, otherRuns);
    return new Destination(
        levels.below(plan.level()),
        kindOf(policy),
        bits,
        new Moment(levels.flushedSequence(), levels.deletions()));
  }

  private static FilterKind kindOf(FilterPolicy policy) {
    return switch (policy.type()) {
      case NONE -> FilterKind.NONE;
      case BLOOM -> FilterKind.BLOOM;
      case RIBBON -> FilterKind.RIBBON;
    };
  }
}
