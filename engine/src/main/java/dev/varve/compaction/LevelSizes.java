package dev.varve.compaction;

import dev.varve.tree.Levels;
import dev.varve.tree.TableFile;
import java.util.List;

/**
 * How large each level is, and should be. Pure.
 *
 * <p>Levels are sized from the last one: each should be a tenth of the one below, so that most of
 * the data is in one run whatever the size of the store.
 */
final class LevelSizes {
  private final Levels levels;
  private final Shape shape;
  private final double meanEntryBytes;

  LevelSizes(Levels levels, Shape shape) {
    this.levels = levels;
    this.shape = shape;
    long values = levels.sum(table -> table.entries() - table.deletions());
    this.meanEntryBytes = (double) TableFile.bytes(levels.tables()) / Math.max(1, values);
  }

  double ideal(int level) {
    return levels.level(levels.depth()).bytes() / Math.pow(Shape.GROWTH, levels.depth() - level);
  }

  /**
   * Rewriting costs least when the steps above and below a level are equal, so a top level gets
   * more.
   */
  double underLoad(int level) {
    double even = Math.sqrt((double) shape.level0Bytes() * levels.level(level + 1).bytes());
    return Math.max(ideal(level), Math.max(even, (double) shape.level0Bytes()));
  }

  /** Their bytes, with each tombstone counted as the average entry that it will free. */
  double weight(List<TableFile> tables) {
    return tables.stream()
        .mapToDouble(table -> table.bytes() + table.properties().deletions() * meanEntryBytes)
        .sum();
  }
}
