package dev.varve.compaction;

import dev.varve.base.Deadlines;
import dev.varve.base.Keys;
import dev.varve.sstable.TableProperties;
import dev.varve.tree.Levels;
import dev.varve.tree.Run;
import dev.varve.tree.Span;
import dev.varve.tree.TableFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Chooses the next compaction of one state of the tree. Pure. */
final class Picker {
  private static final int MAX_LEVEL0_INPUTS = 32;
  private static final int MIN_MERGE_BYTES = 1 << 20;

  /** A merge of level 0 is cheap if it rewrites about as much again as it brings. */
  private static final double CHEAP_MERGE = 2.1;

  /** An idle store leaves a level alone up to this many times its size. */
  private static final double IDLE_TOLERANCE = 2;

  private final Levels levels;
  private final Shape shape;
  private final LevelSizes sizes;

  Picker(Levels levels, Shape shape) {
    this.levels = levels;
    this.shape = shape;
    this.sizes = new LevelSizes(levels, shape);
  }

  /** What must be done to keep up with writes: the level that is furthest over its size. */
  Optional<Compaction> overdue() {
    int worst = 0;
    double worstScore = level0Score();
    for (int level = 1; level < levels.depth(); level++) {
      double score = sizes.weight(levels.level(level).tables()) / sizes.underLoad(level);
      if (score > worstScore) {
        worst = level;
        worstScore = score;
      }
    }
    return worstScore < 1
        ? Optional.empty()
        : Optional.of(worst == 0 ? fromLevel0(true) : cheapestFrom(worst));
  }

  private double level0Score() {
    boolean cheap =
        levels.level0Runs() >= Shape.LEVEL0_RUNS
            && TableFile.bytes(fromLevel0(true).tables())
                <= CHEAP_MERGE * sizes.weight(levels.level0());
    return (double) levels.level0Runs() / (cheap ? Shape.LEVEL0_RUNS : Shape.PATIENT_LEVEL0_RUNS);
  }

  /** Whether tombstones are so many that they should not wait for a pause in the writes. */
  boolean isCloggedWithTombstones() {
    return Shape.GROWTH * levels.sum(TableProperties::deletions)
        >= levels.sum(TableProperties::entries);
  }

  /** What is worth doing when there are no writes: the merges that are cheap for what they tidy. */
  Optional<Compaction> whenIdle() {
    if (levels.level0Runs() > 0) {
      Compaction merge = fromLevel0(true);
      double affordable =
          (1 + Shape.GROWTH / IDLE_TOLERANCE) * sizes.weight(levels.level0())
              + shape.memtableBytes();
      if (merge.action() == Compaction.Action.MOVE
          || TableFile.bytes(merge.tables()) <= affordable) {
        return Optional.of(merge);
      } else if (levels.level0Runs() > 1) {
        return Optional.of(into(Levels.NEW_LEVEL, oldestOfLevel0(), true));
      }
    }
    for (int level = 1; level < levels.depth(); level++) {
      if (sizes.weight(levels.level(level).tables()) > IDLE_TOLERANCE * sizes.ideal(level)) {
        return Optional.of(cheapestFrom(level));
      }
    }
    return Optional.empty();
  }

  /**
   * A table of the last level that a tenth of dead entries could now leave, snapshots permitting.
   */
  Optional<Compaction> purge(long oldestReadable) {
    return lastLevelWithDead(oldestReadable).stream()
        .filter(table -> Shape.GROWTH * dead(table) >= table.properties().entries())
        .findFirst()
        .map(table -> rewriteInPlace(List.of(table)));
  }

  /** Takes what a level has of the span one level down, or rewrites it if that is the last. */
  Optional<Compaction> clear(int level, Span span, long oldestReadable) {
    if (level == 0) {
      boolean touched =
          levels.runs().subList(0, levels.level0Runs()).stream()
              .anyMatch(run -> !run.overlapping(span).isEmpty());
      return touched ? Optional.of(fromLevel0(false)) : Optional.empty();
    }
    List<TableFile> tables = levels.level(level).overlapping(span);
    if (level == levels.depth()) {
      // Expired entries are dead too, and no count shows them.
      boolean mayShrink =
          tables.stream().anyMatch(table -> table.properties().reclaimAt() != Deadlines.NEVER)
              || !Collections.disjoint(tables, lastLevelWithDead(oldestReadable));
      return mayShrink ? Optional.of(rewriteInPlace(tables)) : Optional.empty();
    }
    return tables.isEmpty()
        ? Optional.empty()
        : Optional.of(into(level + 1, List.of(tables), false));
  }

  /** Rewrites the first such table where it is. Level 0 is taken down, as its order is its age. */
  Optional<Compaction> rewriteFirst(Predicate<TableFile> wanted) {
    for (int run = 0; run < levels.runCount(); run++) {
      int level = levels.levelOf(run);
      Optional<TableFile> found = levels.run(run).tables().stream().filter(wanted).findFirst();
      if (found.isPresent()) {
        return Optional.of(
            level == 0
                ? fromLevel0(false)
                : new Compaction(List.of(List.of(found.get())), level, Compaction.Action.REWRITE));
      }
    }
    return Optional.empty();
  }

  Levels levels() {
    return levels;
  }

  /** Everything into one run. */
  Optional<Compaction> everything() {
    List<List<TableFile>> inputs = levels.runs().stream().map(Run::tables).toList();
    return inputs.isEmpty()
        ? Optional.empty()
        : Optional.of(new Compaction(inputs, levels.depth(), Compaction.Action.REWRITE));
  }

  /** As many as fit in memory: a merge holds one value of each at a time. */
  private List<List<TableFile>> oldestOfLevel0() {
    List<TableFile> oldest = new ArrayList<>();
    long held = 0;
    for (int run = levels.level0Runs() - 1; run >= 0 && oldest.size() < MAX_LEVEL0_INPUTS; run--) {
      TableFile table = levels.run(run).table(0);
      held += table.properties().largestValue();
      if (!oldest.isEmpty() && held > Math.max(MIN_MERGE_BYTES, shape.memtableBytes() / 2)) {
        break;
      }
      oldest.add(table);
    }
    return oldest.stream().map(List::of).toList();
  }

  private Compaction fromLevel0(boolean mayMove) {
    // The tree grows at the top: once level 1 is full size, level 0 starts a new level above it.
    boolean newLevel = levels.depth() == 0 || sizes.ideal(1) > shape.fullLevel1Bytes();
    return into(newLevel ? Levels.NEW_LEVEL : 1, oldestOfLevel0(), mayMove);
  }

  /** The table that frees most of its level for the bytes that it makes the next level rewrite. */
  private Compaction cheapestFrom(int level) {
    Run next = levels.level(level + 1);
    TableFile cheapest =
        Collections.min(
            levels.level(level).tables(),
            Comparator.comparingDouble(
                table ->
                    TableFile.bytes(next.overlapping(table.span()))
                        / sizes.weight(List.of(table))));
    return into(level + 1, List.of(List.of(cheapest)), true);
  }

  private Compaction rewriteInPlace(List<TableFile> tables) {
    return new Compaction(List.of(tables), levels.depth(), Compaction.Action.REWRITE);
  }

  /** Adds the tables of the target level that are in the way. */
  private Compaction into(int level, List<List<TableFile>> upper, boolean mayMove) {
    List<TableFile> descending = upper.stream().flatMap(List::stream).toList();
    Span span = Span.covering(descending);
    if (mayMove
        && (level == Levels.NEW_LEVEL || levels.level(level).overlapping(span).isEmpty())
        && descending.stream().noneMatch(this::isSmall)
        && areDisjoint(descending)) {
      return new Compaction(upper, level, Compaction.Action.MOVE);
    }
    List<List<TableFile>> inputs = new ArrayList<>(upper);
    if (level != Levels.NEW_LEVEL) {
      Run target = levels.level(level);
      int from = target.countBefore(span.smallest());
      int to = target.countUpTo(span.largest());
      from -= from > 0 && isSmall(target.table(from - 1)) ? 1 : 0;
      to += to < target.size() && isSmall(target.table(to)) ? 1 : 0;
      inputs.add(target.tables().subList(from, to));
    }
    return new Compaction(inputs, level, Compaction.Action.REWRITE);
  }

  private static boolean areDisjoint(List<TableFile> tables) {
    Run sorted = new Run(tables);
    return IntStream.range(1, sorted.size())
        .allMatch(i -> Keys.compare(sorted.table(i - 1).largest(), sorted.table(i).smallest()) < 0);
  }

  private List<TableFile> lastLevelWithDead(long oldestReadable) {
    return levels.depth() == 0
        ? List.of()
        : levels.level(levels.depth()).tables().stream()
            .filter(table -> dead(table) > 0 && table.properties().maxSequence() <= oldestReadable)
            .toList();
  }

  private static long dead(TableFile table) {
    TableProperties properties = table.properties();
    return properties.deletions() + properties.entries() - properties.keys();
  }

  private boolean isSmall(TableFile table) {
    return table.bytes() < shape.smallTableBytes();
  }
}
