package dev.varve.compaction;

import dev.varve.tree.TableFile;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A plan: replace some tables by one sorted run in a level.
 *
 * @param inputs the tables, grouped by the run that they come from
 * @param level where the result goes, if there is one: a level from 1 on, or {@code
 *     Levels.NEW_LEVEL}
 * @param action what is done to them
 */
record Compaction(List<List<TableFile>> inputs, int level, Action action) {
  enum Action {
    REWRITE,
    /** They go to the level as they are. */
    MOVE,
    /** Nothing in them is needed. */
    DROP
  }

  List<TableFile> tables() {
    return inputs.stream().flatMap(List::stream).toList();
  }

  /** A key that halves the work, if there is enough of it and memory allows two merges at once. */
  Optional<byte[]> middle(Shape shape) {
    List<TableFile> longest = Collections.max(inputs, Comparator.comparingInt(List::size));
    boolean light =
        tables().stream()
            .allMatch(table -> table.properties().largestValue() < shape.memtableBytes() / 16);
    if (longest.size() < 4 || !light) {
      return Optional.empty();
    }
    long half = TableFile.bytes(longest) / 2;
    int count = 1;
    for (long before = longest.get(0).bytes();
        count < longest.size() - 1 && before + longest.get(count).bytes() / 2 < half;
        count++) {
      before += longest.get(count).bytes();
    }
    return Optional.of(longest.get(count).smallest());
  }
}
