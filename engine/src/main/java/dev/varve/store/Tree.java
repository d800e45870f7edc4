package dev.varve.store;

import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import dev.varve.task.Scheduler;
import dev.varve.tree.Catalog;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.Sweeper;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;

/** The owners of a store's state, as recovery left it. */
record Tree(
    StoreDirectory directory,
    OpenTables tables,
    Views views,
    Timeline timeline,
    Catalog catalog,
    Sweeper sweeper) {

  static Tree of(
      StoreDirectory directory,
      OpenTables tables,
      Recovery recovered,
      Memtable active,
      Scheduler scheduler,
      Health health) {
    Views views = new Views(active, recovered.levels(), health);
    Sweeper sweeper = new Sweeper(directory, tables, views, scheduler, health);
    Catalog catalog = new Catalog(directory, recovered.manifest(), views, sweeper, health);
    return new Tree(
        directory, tables, views, new Timeline(recovered.lastSequence()), catalog, sweeper);
  }
}
