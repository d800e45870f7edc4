package dev.varve.compaction;

import dev.varve.api.Event;
import dev.varve.api.FilterPolicy;
import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Lane;
import dev.varve.task.Scheduler;
import dev.varve.tree.Catalog;
import dev.varve.tree.TableFile;
import dev.varve.tree.Views;
import java.time.Duration;
import java.util.List;

/**
 * Turns the frozen memtable into a table of level 0. There is one at a time, so flushes keep order.
 */
public final class Flusher {
  private final Views views;
  private final Catalog catalog;
  private final RunWriter writer;
  private final FilterPolicy filters;
  private final Scheduler scheduler;
  private final Health health;
  private final Job job;
  private final Tally tally = new Tally();
  private volatile long flushedSequence;

  public Flusher(
      Views views,
      Catalog catalog,
      RunWriter writer,
      FilterPolicy filters,
      Scheduler scheduler,
      Health health) {
    this.views = views;
    this.catalog = catalog;
    this.writer = writer;
    this.filters = filters;
    this.scheduler = scheduler;
    this.health = health;
    this.job = new Job(scheduler, Lane.SHORT, health, this::flushFrozen);
  }

  /** Looks again, since the view has changed. */
  public void wake() {
    if (views.current().frozen() != null) {
      job.request();
    }
  }

  private void flushFrozen() {
    Memtable frozen = views.current().frozen();
    if (frozen != null) {
      flush(frozen);
    }
  }

  /** Flushes on the calling thread. The memtable may be empty: the manifest is replaced anyway. */
  public void flush(Memtable memtable) {
    long start = scheduler.nanoTime();
    List<TableFile> tables = writer.flush(memtable, views.current().levels(), filters);
    catalog.commitFlush(tables, memtable);
    if (!memtable.isEmpty()) {
      tally.add(TableFile.bytes(tables));
      health.report(
          new Event.Flushed(
              memtable.entries(),
              TableFile.bytes(tables),
              Duration.ofNanos(scheduler.nanoTime() - start)));
    }
    flushedSequence = views.current().levels().flushedSequence();
  }

  /** Every write up to this number is in a table, and its log is gone. */
  public long flushedSequence() {
    return flushedSequence;
  }

  public boolean isIdle() {
    return job.isIdle();
  }

  public Tally tally() {
    return tally;
  }
}
