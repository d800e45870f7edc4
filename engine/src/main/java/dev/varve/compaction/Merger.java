package dev.varve.compaction;

import dev.varve.api.Event;
import dev.varve.api.FilterPolicy;
import dev.varve.base.Bytes;
import dev.varve.base.Direction;
import dev.varve.base.Keys;
import dev.varve.read.MergingCursor;
import dev.varve.read.RunCursor;
import dev.varve.sstable.ReadPattern;
import dev.varve.task.Health;
import dev.varve.task.Offer;
import dev.varve.task.Scheduler;
import dev.varve.tree.Catalog;
import dev.varve.tree.Span;
import dev.varve.tree.TableFile;
import dev.varve.tree.Views;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link Compaction}. Only one runs at a time and nothing else retires a table, so
 * the inputs stay open and the levels keep their numbers until it commits.
 */
public final class Merger {
  private final Views views;
  private final Catalog catalog;
  private final RunWriter writer;
  private final FilterPolicy filters;
  private final Shape shape;
  private final Scheduler scheduler;
  private final Health health;
  private final Tally tally = new Tally();
  private volatile boolean helpAllowed;
  private volatile @Nullable Offer offer;

  public Merger(
      Views views,
      Catalog catalog,
      RunWriter writer,
      FilterPolicy filters,
      Shape shape,
      Scheduler scheduler,
      Health health) {
    this.views = views;
    this.catalog = catalog;
    this.writer = writer;
    this.filters = filters;
    this.shape = shape;
    this.scheduler = scheduler;
    this.health = health;
  }

  Picker picker() {
    return new Picker(views.current().levels(), shape);
  }

  void run(Compaction plan) {
    run(plan, plan.middle(shape).stream().toList());
  }

  /** Lets another background thread take half of a large merge, for when no writer needs it. */
  void allowHelp(boolean allowed) {
    helpAllowed = allowed;
    Offer current = offer;
    if (allowed && current != null) {
      current.announce();
    }
  }

  /** Gives the span tables of its own, which can then go down without dragging others along. */
  void runIsolating(Compaction plan, Span span) {
    run(plan, List.of(span.smallest(), Keys.successor(span.largest())));
  }

  private void run(Compaction plan, List<byte[]> cuts) {
    long start = scheduler.nanoTime();
    List<TableFile> inputs = plan.tables();
    List<TableFile> written =
        plan.action() == Compaction.Action.REWRITE ? rewrite(plan, cuts) : List.of();
    catalog.commitCompaction(
        inputs, plan.action() == Compaction.Action.MOVE ? inputs : written, plan.level());
    tally.add(TableFile.bytes(written));
    health.report(
        new Event.Compacted(
            inputs.size(),
            TableFile.bytes(inputs),
            TableFile.bytes(written),
            Duration.ofNanos(scheduler.nanoTime() - start)));
  }

  private List<TableFile> rewrite(Compaction plan, List<byte[]> cuts) {
    Destination destination = Destination.ofMerge(plan, views.current().levels(), filters);
    Queue<TableFile> outputs = new ConcurrentLinkedQueue<>();
    List<Runnable> pieces = new ArrayList<>();
    for (int i = 0; i <= cuts.size(); i++) {
      byte[] start = i == 0 ? Bytes.empty() : cuts.get(i - 1);
      byte[] end = i < cuts.size() ? cuts.get(i) : null;
      pieces.add(() -> outputs.addAll(rewrite(plan, destination, start, end)));
    }
    try {
      if (pieces.size() == 2) {
        Offer secondHalf = new Offer(scheduler, pieces.get(1));
        offer = secondHalf;
        if (helpAllowed) {
          secondHalf.announce();
        }
        secondHalf.finishAfter(pieces.get(0));
      } else {
        pieces.forEach(Runnable::run);
      }
      return List.copyOf(outputs);
    } catch (RuntimeException | Error e) {
      writer.discard(List.copyOf(outputs));
      throw e;
    } finally {
      offer = null;
    }
  }

  private List<TableFile> rewrite(
      Compaction plan, Destination destination, byte[] start, byte @Nullable [] end) {
    ReadPattern pattern = ReadPattern.once(plan.inputs().size(), shape.memtableBytes() / 8);
    List<RunCursor> inputs =
        plan.inputs().stream()
            .map(
                run ->
                    run.stream()
                        .dropWhile(table -> Keys.compare(table.largest(), start) < 0)
                        .toList())
            .map(run -> new RunCursor(run, Direction.FORWARD, pattern))
            .toList();
    return writer.write(
        MergingCursor.of(inputs, Direction.FORWARD),
        start,
        end,
        destination,
        table -> {
          health.checkOpen();
          return shape.isFull(table);
        });
  }

  public Tally tally() {
    return tally;
  }
}
