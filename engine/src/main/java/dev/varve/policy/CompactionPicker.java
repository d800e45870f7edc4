package dev.varve.policy;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Searches a tree for the merges that are {@link Worth} making, and picks the one that gains most
 * for each byte. If that does not fit, it first cuts the table that makes it too large. If there is
 * none, tables that overlap nothing move down.
 *
 * <p>One picker answers for one {@link TreeStats}, beside the plans that are running.
 */
public final class CompactionPicker {
  /** Each input run takes heap for a block, an index and a dictionary. */
  private static final int MAX_INPUT_RUNS = 32;

  /**
   * Tables that could move wait for this many runs in level 0, in case a merge takes them first.
   */
  private static final int RUNS_BEFORE_MOVING = 4;

  /** With this many, they leave for any place at all, since writers will soon be slowed. */
  private static final int CROWDED_RUNS = 16;

  private final TreeStats tree;
  private final List<Run> runs;
  private final int level0Runs;
  private final Slices slices;
  private final List<Plan> reserved;
  private boolean lackedRoom;

  /** A step on the way to the last level, and whether it gets there. */
  public record Step(Plan plan, boolean isLast) {}

  /** The best plan so far of one kind. */
  private static final class Best {
    @Nullable Plan plan;
    double score = 1;
  }

  public CompactionPicker(TreeStats tree, List<Plan> running) {
    this.tree = tree;
    this.runs = tree.runs();
    this.level0Runs = (int) runs.stream().filter(Run::isInLevel0).count();
    this.slices = new Slices(tree);
    this.reserved = new ArrayList<>(running);
  }

  /** The plan that is most worth its bytes, of those that can start now. */
  public Optional<Plan> pick() {
    return pickIn(slices.in(KeySpan.ALL), false);
  }

  private Optional<Plan> pickIn(List<KeySpan> spans, boolean eager) {
    Best merge = new Best();
    Best split = new Best();
    Best move = new Best();
    // Writers wait for the runs of level 0 however few of them lie over one key.
    int leastDepth = level0Runs - (Worth.EAGER_RUNS - Worth.LAZY_RUNS);
    for (KeySpan slice : spans) {
      int depth =
          Math.max(
              leastDepth,
              (int) runs.stream().filter(run -> !run.overlapping(slice).isEmpty()).count());
      // A store that was left uncompacted can have thousands of runs. The oldest go first.
      for (int run = Math.max(0, runs.size() - 2 * MAX_INPUT_RUNS); run < runs.size(); run++) {
        List<TableStats> tables = runs.get(run).overlapping(slice);
        if (!tables.isEmpty()) {
          considerMerges(
              new Candidate(tree, run, tables),
              slice,
              eager ? Worth.EAGER_RUNS : depth,
              merge,
              split);
          considerMove(new Candidate(tree, run, tables), slice, eager, move);
        }
        for (TableStats table : tables) {
          if (!table.dead().isEmpty()) {
            Candidate alone = new Candidate(tree, run, List.of(table));
            consider(
                alone, Worth.of(alone, depth, slices.shareOf(alone.span)), slice, merge, split);
          }
        }
      }
    }
    return Stream.of(merge, split, move)
        .map(best -> best.plan)
        .filter(Objects::nonNull)
        .findFirst();
  }

  private void considerMerges(
      Candidate candidate, KeySpan slice, int depth, Best merge, Best split) {
    for (boolean more = candidate.sink(); more && candidate.runs() < MAX_INPUT_RUNS; ) {
      candidate.grow();
      more = candidate.sink();
      consider(
          candidate,
          Worth.of(candidate, depth, slices.shareOf(candidate.span)),
          slice,
          merge,
          split);
    }
  }

  private void consider(Candidate candidate, Worth worth, KeySpan slice, Best merge, Best split) {
    if (worth.score() < merge.score) {
      return;
    }
    // The margin is for the error of the estimates.
    long needed = Math.min(candidate.bytes, worth.writtenBytes() + candidate.bytes / 16);
    if (needed <= tree.roomBytes() && staysNear(candidate, slice)) {
      offer(
          merge,
          worth.score(),
          candidate.toPlan(
              worth.reason(),
              worth.kind(),
              needed,
              (long) worth.gain(),
              slices.cutsForMerge(candidate.span, needed)));
    } else {
      lackedRoom |= needed > tree.roomBytes();
      if (worth.score() >= split.score) {
        offer(
            split,
            worth.score(),
            splitFor(
                candidate,
                slice,
                needed > tree.roomBytes() ? CompactionReason.DISK_SPACE : worth.reason()));
      }
    }
  }

  private void offer(Best best, double score, @Nullable Plan plan) {
    if (plan != null && score >= best.score && canStart(plan)) {
      best.plan = plan;
      best.score = score;
    }
  }

  public boolean canStart(Plan plan) {
    return reserved.stream().noneMatch(plan::conflictsWith);
  }

  /** False if tables that reach out of the slice have drawn in more than the slice itself has. */
  private static boolean staysNear(Candidate candidate, KeySpan slice) {
    return candidate.bytes
        <= 2
            * candidate.inputs().stream()
                .flatMap(List::stream)
                .filter(table -> table.span().overlaps(slice))
                .mapToLong(TableStats::bytes)
                .sum();
  }

  /**
   * Cuts the first table that makes the candidate reach out of the slice. Null if there is none.
   */
  private @Nullable Plan splitFor(Candidate candidate, KeySpan slice, CompactionReason reason) {
    // The last run's tables draw in nothing further.
    for (List<TableStats> run : candidate.inputs().subList(0, candidate.runs() - 1)) {
      for (TableStats table : run) {
        if (table.span().overlaps(slice)
            && !slice.contains(table.span())
            && table.bytes() <= tree.roomBytes()) {
          return alone(List.of(table))
              .toPlan(reason, Plan.Kind.MERGE, table.bytes(), 0, cutsAround(slice, table.span()));
        }
      }
    }
    return null;
  }

  private List<byte[]> cutsAround(KeySpan isolated, KeySpan span) {
    return Stream.concat(
            slices.boundsIn(span).stream(), Stream.of(isolated.start(), isolated.end()))
        .sorted(Keys::compare)
        .toList();
  }

  /** Rewrites neighbouring tables of one run where they are. */
  public Plan inPlace(
      CompactionReason reason, Plan.Kind kind, List<TableStats> tables, long gainBytes) {
    Candidate candidate = alone(tables);
    return candidate.toPlan(
        reason, kind, candidate.bytes, gainBytes, slices.cutsFor(candidate.span, candidate.bytes));
  }

  private Candidate alone(List<TableStats> tables) {
    TableStats first = tables.get(0);
    int run =
        IntStream.range(0, runs.size())
            .filter(i -> runs.get(i).overlapping(first.span()).contains(first))
            .findFirst()
            .orElseThrow();
    return new Candidate(tree, run, tables);
  }

  /**
   * Tables that have nothing in their way join an older run, which saves a run for no writing.
   * Small ones are merged with a small neighbour there, so that they do not pile up.
   */
  private void considerMove(Candidate candidate, KeySpan slice, boolean eager, Best move) {
    candidate.sink();
    while (candidate.last > candidate.first
        && level0Runs < CROWDED_RUNS
        && !isWorthJoining(candidate.last)) {
      candidate.last--;
    }
    if (candidate.last == candidate.first
        || !(eager || tree.isIdle() || level0Runs >= RUNS_BEFORE_MOVING)) {
      return;
    }
    boolean hasOperands = candidate.inputs().get(0).stream().anyMatch(TableStats::hasOperands);
    addSmallNeighbours(candidate, slice);
    // A table's epoch cannot change. At the bottom, operands must become values, which can expire.
    boolean rewrites =
        candidate.runs() > 1
            || runs.get(candidate.last).isInLevel0()
            || (hasOperands && candidate.last == runs.size() - 1);
    long bytes = rewrites ? candidate.bytes : 0;
    if (bytes <= tree.roomBytes()) {
      CompactionReason reason =
          tree.isIdle() ? CompactionReason.IDLE : CompactionReason.LEVEL0_RUNS;
      // The oldest goes first, since it may be in the way of the others.
      offer(
          move,
          1 + candidate.first,
          candidate.toPlan(
              reason,
              rewrites ? Plan.Kind.MERGE : Plan.Kind.MOVE,
              bytes,
              bytes,
              slices.cutsFor(candidate.span, bytes)));
    }
  }

  private boolean isWorthJoining(int run) {
    return run == runs.size() - 1
        || (!runs.get(run).isInLevel0() && !runs.get(run).tables().isEmpty());
  }

  /** For a candidate that has nothing of its output's run yet. */
  private void addSmallNeighbours(Candidate candidate, KeySpan slice) {
    Run target = runs.get(candidate.last);
    long small = tree.memtableBytes() / 8;
    long most = Math.min(small, 2 * (candidate.bytes + tree.bytesPerTable()));
    Predicate<TableStats> joins =
        table ->
            table.bytes() <= most && !table.hasOnlyDeletedKeys() && table.span().overlaps(slice);
    int from = target.countEndingBefore(candidate.span);
    int to = from;
    for (long bytes = 0;
        candidate.bytes < small
            && from > 0
            && bytes <= most
            && joins.test(target.tables().get(from - 1)); ) {
      bytes += target.tables().get(--from).bytes();
    }
    to +=
        candidate.bytes < small
                && to < target.tables().size()
                && joins.test(target.tables().get(to))
            ? 1
            : 0;
    candidate.add(candidate.last, target.tables().subList(from, to));
  }

  /**
   * The next step in taking all that overlaps a range down to the last level. Empty if the range
   * has no tables, or if nothing fits.
   *
   * @param newestPosition runs that are newer than this are left out
   */
  public Optional<Step> stepTowardsBottom(
      KeySpan range, long newestPosition, CompactionReason reason) {
    Candidate all = allOf(range, newestPosition);
    if (all == null) {
      return Optional.empty();
    }
    Plan whole =
        all.toPlan(
            reason,
            Plan.Kind.MERGE,
            all.bytes,
            0,
            reason == CompactionReason.READ
                ? cutsAround(range, all.span)
                : slices.cutsFor(all.span, all.bytes));
    // Even with room to spare, one step should not take much of the store a second time.
    long largestTable = tree.tables().mapToLong(TableStats::bytes).max().orElse(0);
    TreeStats modest =
        tree.within(
            Math.max(Math.max(16 * tree.memtableBytes(), tree.bytes() / 5), 4 * largestTable));
    boolean isSmall = all.bytes <= modest.roomBytes() && all.runs() <= MAX_INPUT_RUNS;
    if (isSmall && staysNear(all, range)) {
      return Optional.of(new Step(whole, true));
    }
    Optional<Step> step =
        (isSmall
                ? Optional.<Plan>empty()
                : new CompactionPicker(modest, List.of()).pickIn(List.of(range), true))
            .or(() -> Optional.ofNullable(splitFor(all, range, reason)))
            .map(plan -> new Step(plan, false))
            .or(
                () ->
                    Optional.of(new Step(whole, true))
                        .filter(last -> whole.bytes() <= tree.roomBytes()));
    lackedRoom |= step.isEmpty();
    return step;
  }

  private @Nullable Candidate allOf(KeySpan range, long newestPosition) {
    Candidate all = null;
    for (int run = 0; run < runs.size(); run++) {
      List<TableStats> tables =
          runs.get(run).overlapping(all == null ? range : range.union(all.span));
      if (all != null) {
        all.add(run, tables);
      } else if (!tables.isEmpty() && runs.get(run).position() >= newestPosition) {
        all = new Candidate(tree, run, tables);
      }
    }
    return all;
  }

  /**
   * A step that clears the dead entries which scans keep stepping over, if they have enough bytes
   * to pay for it. A single run has no such step: what it can drop, {@link #pick} finds.
   */
  public Optional<Step> pickForSkipped(KeySpan skipped, long deadBytes) {
    // The stretch may begin with tables that scans pass without reading. Those stay as they are.
    byte[] start =
        runs.stream()
            .flatMap(run -> run.overlapping(skipped).stream())
            .filter(table -> !table.hasOnlyDeletedKeys())
            .map(table -> table.span().start())
            .min(Keys::compare)
            .filter(key -> Keys.compare(key, skipped.start()) > 0)
            .orElse(skipped.start());
    KeySpan range = new KeySpan(start, skipped.end());
    List<List<TableStats>> overlapping =
        runs.stream()
            .map(run -> run.overlapping(range))
            .filter(tables -> !tables.isEmpty())
            .toList();
    long bytes = overlapping.stream().mapToLong(TableStats::totalBytes).sum();
    return overlapping.size() > 1 && deadBytes * Worth.HIGHEST_PRICE >= bytes - deadBytes
        ? stepTowardsBottom(range, Long.MIN_VALUE, CompactionReason.READ)
        : Optional.empty();
  }

  /** Keeps later plans out of the way of one that has to wait, so that it does not starve. */
  public void reserve(Plan plan) {
    reserved.add(plan);
  }

  /** About what the merges write that are worth making now, one in each slice. */
  public long backlogBytes() {
    return slices.in(KeySpan.ALL).stream()
        .mapToLong(slice -> pickIn(List.of(slice), false).map(Plan::bytes).orElse(0L))
        .sum();
  }

  /** Whether a plan has been passed over because the disk has no room for it. */
  public boolean lackedRoom() {
    return lackedRoom;
  }

  public TreeStats tree() {
    return tree;
  }

  public Slices slices() {
    return slices;
  }
}
