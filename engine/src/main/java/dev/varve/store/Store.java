package dev.varve.store;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Durability;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.batch.Draft;
import dev.varve.disk.Disk;
import dev.varve.inspect.Inspector;
import dev.varve.keyspace.Keyspaces;
import dev.varve.memtable.Memtable;
import dev.varve.read.ReadPath;
import dev.varve.sstable.PartitionCache;
import dev.varve.task.Events;
import dev.varve.task.Health;
import dev.varve.task.Scheduler;
import dev.varve.tree.Levels;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import dev.varve.write.BackPressure;
import dev.varve.write.Journal;
import dev.varve.write.Rotation;
import dev.varve.write.WriteLock;
import dev.varve.write.WritePath;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** An open store: builds the parts, and takes them down again in the right order. */
public final class Store implements AutoCloseable {
  private final Settings settings;
  private final Scheduler scheduler;
  private final Disk.Lock directoryLock;
  private final Health health;
  private final Tree tree;
  private final ReadPath reads;
  private final Rotation rotation;
  private final WritePath writes;
  private final Background background;
  private final Keyspaces keyspaces;
  private final Statistics statistics;
  private final Runnable onLessMemory;
  private final @Nullable StatsBean bean;
  private final ReentrantLock closeLock = new ReentrantLock();
  private boolean closed;

  /** Opens or creates the store. It owns the scheduler from now on, even if this throws. */
  public static Store open(Path path, Settings settings, Disk disk, Scheduler scheduler) {
    StoreDirectory directory = new StoreDirectory(disk, path);
    PartitionCache cache = settings.memory().cache();
    OpenTables tables = new OpenTables(directory, cache, settings.fileAccess());
    try {
      Disk.Lock lock =
          Premises.enter(directory, settings.readOnly(), settings.lockTimeout(), scheduler);
      try {
        return new Store(directory, settings, scheduler, lock, tables);
      } catch (RuntimeException | Error e) {
        try (lock;
            tables) {
          throw e;
        }
      }
    } catch (RuntimeException | Error e) {
      scheduler.close();
      throw e;
    }
  }

  private Store(
      StoreDirectory directory,
      Settings settings,
      Scheduler scheduler,
      Disk.Lock directoryLock,
      OpenTables tables) {
    this.settings = settings;
    this.scheduler = scheduler;
    this.directoryLock = directoryLock;
    Recovery recovered = Recovery.read(directory, tables, settings.memtableLimit());

    health =
        new Health(
            directory.path(),
            scheduler,
            new Events(scheduler, settings.listener()),
            settings.readOnly());
    // A reader cannot flush what the logs held, so it keeps that in memory.
    Memtable active =
        settings.readOnly() ? recovered.replayed() : new Memtable(settings.memtableLimit());
    tree = Tree.of(directory, tables, recovered, active, scheduler, health);
    Views views = tree.views();
    LongSupplier clock = scheduler::currentTimeMillis;
    reads = new ReadPath(views, tree.timeline(), health, clock);
    BackPressure backPressure =
        new BackPressure(views, scheduler, health, settings.compactsByItself());
    Journal journal = new Journal(directory, tree.catalog(), settings.durability());
    WriteLock lock = new WriteLock(settings.durability(), health);
    rotation =
        new Rotation(
            lock, journal, views, tree.timeline(), backPressure, health, settings::memtableLimit);
    writes = new WritePath(lock, journal, rotation, tree.timeline(), health, reads, clock);
    keyspaces = new Keyspaces(reads, writes, health);
    background = new Background(tree, rotation, settings, scheduler, health);
    statistics =
        new Statistics(
            tree,
            reads,
            writes,
            backPressure,
            background,
            settings.memory().cache(),
            recovered.droppedLogBytes());

    if (!settings.readOnly()) {
      background.flusher.flush(recovered.replayed());
      recovered.leftovers().forEach(directory::discard);
    }
    bean =
        settings.jmxName() == null ? null : StatsBean.register(settings.jmxName(), statistics::now);
    onLessMemory = background::fitMemtable;
    settings.memory().join(onLessMemory);
    views.onChange(reads::dropStaleViews);
    background.start(reads.scans());
  }

  public Keyspaces keyspaces() {
    return keyspaces;
  }

  public boolean write(Draft draft) {
    draft.keyspaces().forEach(keyspaces::checkOurs);
    return writes.write(draft);
  }

  public Snapshot snapshot() {
    return reads.snapshot(keyspaces::checkOurs);
  }

  public void checkpoint(Path path) {
    StoreDirectory target =
        new StoreDirectory(tree.directory().disk(), requireNonNull(path, "directory"));
    health.checkOpen();
    Premises.checkEmpty(target);
    if (!settings.readOnly()) {
      flush();
    }
    View view = tree.views().acquire();
    try {
      Memtable unflushed = settings.readOnly() ? view.active() : null;
      Checkpoint.write(
          tree.directory(),
          target,
          view.levels(),
          unflushed,
          settings.filter(),
          scheduler::currentTimeMillis);
    } finally {
      view.release();
    }
  }

  public void sync() {
    if (settings.durability() == Durability.UNLOGGED) {
      flush();
    } else {
      writes.syncLog();
    }
  }

  public void flush() {
    background.flush();
  }

  public void compact() {
    background.compact();
  }

  public void awaitIdle() {
    background.awaitIdle();
  }

  /** Tells {@code progress} the size of each table that has passed. */
  public void verify(LongConsumer progress) {
    Verifier.verify(tree, writes, settings.readOnly(), health, progress);
  }

  public Inspector newInspector() {
    ReadPath quiet =
        new ReadPath(tree.views(), tree.timeline(), health, scheduler::currentTimeMillis);
    return new Inspector(tree.directory(), tree.views(), quiet, background.compactor);
  }

  public List<TableInfo> tables() {
    Levels levels = tree.views().current().levels();
    health.checkOpen();
    return levels.describeTables();
  }

  public Stats stats() {
    Stats stats = statistics.now();
    health.checkOpen();
    return stats;
  }

  /** A second caller waits until the directory is free, and then does nothing. */
  @Override
  public void close() {
    boolean first = false;
    closeLock.lock();
    try {
      first = !closed;
      closed = true;
      if (first) {
        shutDown();
      }
    } finally {
      closeLock.unlock();
      // Not under the lock: this waits for the listener, which may be calling close too.
      if (first) {
        scheduler.close();
      }
    }
  }

  private void shutDown() {
    OpenTables tables = tree.tables();
    health.beginClosing();
    if (bean != null) {
      bean.unregister();
    }
    try (directoryLock;
        tables) {
      try {
        rotation.close();
      } finally {
        scheduler.awaitUntil(background::hasStopped);
        endReads();
        scheduler.awaitUntil(background::hasStopped);
        settings.memory().leave(onLessMemory);
      }
      if (background.flusher.flushedSequence() < tree.timeline().visible()) {
        health.checkNotFailed();
      }
    }
  }

  /** No table may be unmapped while a call is still reading it. */
  private void endReads() {
    Views views = tree.views();
    views.onRelease(scheduler::signal);
    views.close();
    reads.scans().closeAll(String.valueOf(health.closed().getMessage()));
    scheduler.awaitUntil(() -> !views.isAnyInUse());
    tree.sweeper().wake();
  }
}
