package dev.varve.compaction;

import dev.varve.base.Direction;
import dev.varve.read.MergingCursor;
import dev.varve.read.RunCursor;
import dev.varve.sstable.ReadPattern;
import dev.varve.task.Health;
import dev.varve.tree.Catalog;
import dev.varve.tree.TableFile;
import dev.varve.tree.Views;
import java.util.List;

/**
 * Carries out a {@link Compaction}. Only one runs at a time and nothing else retires a table, so
 * the inputs stay open and the levels keep their numbers until it commits.
 */
public final class Merger {
  private final Views views;
  private final Catalog catalog;
  private final RunWriter writer;
  private final Shape shape;
  private final Health health;
  private final Tally tally = new Tally();

  public Merger(Views views, Catalog catalog, RunWriter writer, Shape shape, Health health) {
    this.views = views;
    this.catalog = catalog;
    this.writer = writer;
    this.shape = shape;
    this.health = health;
  }

  Picker picker() {
    return new Picker(views.current().levels(), shape);
  }

  void run(Compaction plan) {
    List<TableFile> outputs = plan.move() ? plan.tables() : rewrite(plan);
    catalog.commitCompaction(plan.tables(), outputs, plan.level());
    tally.add(plan.move() ? 0 : TableFile.bytes(outputs));
  }

  private List<TableFile> rewrite(Compaction plan) {
    ReadPattern pattern = ReadPattern.once(plan.inputs().size());
    List<RunCursor> inputs =
        plan.inputs().stream().map(run -> new RunCursor(run, Direction.FORWARD, pattern)).toList();
    return writer.write(
        MergingCursor.of(inputs, Direction.FORWARD),
        views.current().levels().below(plan.level()),
        table -> {
          health.checkOpen();
          return shape.isFull(table);
        });
  }

  public Tally tally() {
    return tally;
  }
}
