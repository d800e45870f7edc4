package dev.varve.compaction;

import dev.varve.tree.TableFile;
import java.util.List;

/**
 * A plan: replace some tables by one sorted run in a level.
 *
 * @param inputs the tables, grouped by the run that they come from
 * @param level where the result goes; 0 stands for a new level above the present level 1
 * @param move whether the tables go there as they are, with nothing rewritten
 */
record Compaction(List<List<TableFile>> inputs, int level, boolean move) {
  List<TableFile> tables() {
    return inputs.stream().flatMap(List::stream).toList();
  }
}
