package dev.varve.store;

import dev.varve.compaction.Compactor;
import dev.varve.compaction.DeadStretches;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.IdleWatch;
import dev.varve.compaction.Merger;
import dev.varve.compaction.RunWriter;
import dev.varve.compaction.Shape;
import dev.varve.read.OpenScans;
import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Lane;
import dev.varve.task.Scheduler;
import dev.varve.tree.Catalog;
import dev.varve.tree.Sweeper;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import dev.varve.write.Rotation;

/** The background work of one store, wired to the changes that call for it. */
final class Background {
  final Flusher flusher;
  final Merger merger;
  final Compactor compactor;
  private final DeadStretches deadStretches;
  private final IdleWatch idleWatch;
  private final Job shrinker;
  private final Sweeper sweeper;
  private final Rotation rotation;
  private final Tree tree;
  private final Health health;
  private final boolean automatic;

  Background(Tree tree, Rotation rotation, Settings settings, Scheduler scheduler, Health health) {
    this.tree = tree;
    this.rotation = rotation;
    this.health = health;
    this.sweeper = tree.sweeper();
    this.automatic = settings.compactsByItself();
    Views views = tree.views();
    Timeline timeline = tree.timeline();
    Catalog catalog = tree.catalog();
    Shape shape = new Shape(settings.memtableBytes());
    RunWriter runs =
        new RunWriter(
            tree.directory(),
            tree.tables(),
            catalog::newFileNumber,
            timeline,
            scheduler::currentTimeMillis);
    flusher = new Flusher(views, catalog, runs, settings.filter(), scheduler, health);
    merger = new Merger(views, catalog, runs, settings.filter(), shape, scheduler, health);
    deadStretches = new DeadStretches(views, timeline, rotation, merger, shape);
    compactor = new Compactor(merger, timeline, deadStretches, shape, scheduler, health, automatic);
    idleWatch = new IdleWatch(views, timeline, rotation, compactor, shape, scheduler, health);
    shrinker =
        new Job(
            scheduler,
            Lane.SHORT,
            health,
            () -> {
              if (rotation.isOverfull()) {
                rotation.freezeSoon(timeline.visible());
              }
            });
  }

  /** Flushes the memtable if it is over a share of memory that has just become smaller. */
  void fitMemtable() {
    shrinker.request();
  }

  void start(OpenScans scans) {
    tree.views().onChange(flusher::wake);
    tree.views().onRelease(sweeper::wake);
    if (automatic) {
      tree.views().onChange(compactor::wake);
      scans.onDeadStretch(
          (stretch, entries) -> {
            if (deadStretches.noteSkipped(stretch, entries)) {
              compactor.wake();
            }
          });
      idleWatch.start();
      compactor.wake();
    }
  }

  void flush() {
    long sequence = tree.timeline().visible();
    rotation.freezeNow();
    health.await(() -> flusher.flushedSequence() >= sequence);
  }

  void compact() {
    flush();
    compactor.compactAll();
    health.await(sweeper::isIdle);
  }

  void awaitIdle() {
    health.checkWritable();
    if (automatic) {
      idleWatch.hurry();
    }
    health.await(this::isIdle);
  }

  /** In the order in which each wakes the next, so that no hand-over slips between two checks. */
  private boolean isIdle() {
    return flusher.isIdle() && compactor.isIdle() && sweeper.isIdle() && flusher.isIdle();
  }

  /**
   * Once the store is closing, a compaction that has yet to start never will, so it need not be
   * waited for.
   */
  boolean hasStopped() {
    return flusher.isIdle() && !compactor.isRunning() && sweeper.isIdle();
  }
}
