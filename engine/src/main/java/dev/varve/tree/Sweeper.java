package dev.varve.tree;

import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Lane;
import dev.varve.task.Scheduler;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Closes and deletes the tables that compaction has replaced, once no reader can reach them. */
public final class Sweeper {
  private final StoreDirectory directory;
  private final OpenTables tables;
  private final Views views;
  private final Job job;
  private final Queue<TableFile> retired = new ConcurrentLinkedQueue<>();

  public Sweeper(
      StoreDirectory directory,
      OpenTables tables,
      Views views,
      Scheduler scheduler,
      Health health) {
    this.directory = directory;
    this.tables = tables;
    this.views = views;
    this.job = new Job(scheduler, Lane.SHORT, health, this::sweep);
  }

  /** The tables must be in neither the durable manifest nor the current view. */
  void retire(List<TableFile> replaced) {
    retired.addAll(replaced);
    wake();
  }

  /** Looks again, since a view was released. */
  public void wake() {
    if (!retired.isEmpty()) {
      job.request();
    }
  }

  public boolean isIdle() {
    return job.isIdle();
  }

  private void sweep() {
    // In this order: a table that is retired meanwhile may be in a view that is not yet listed.
    List<TableFile> candidates = List.copyOf(retired);
    Set<TableFile> inUse = views.tablesInUse();
    for (TableFile table : candidates) {
      if (!inUse.contains(table)) {
        tables.close(table);
        if (directory.discard(directory.table(table.number()))) {
          retired.remove(table);
        }
      }
    }
  }
}
