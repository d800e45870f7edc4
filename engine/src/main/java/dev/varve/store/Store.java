package dev.varve.store;

import dev.varve.api.Durability;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.disk.Disk;
import dev.varve.memtable.Memtable;
import dev.varve.read.OpenScans;
import dev.varve.read.ReadCounts;
import dev.varve.read.ReadPath;
import dev.varve.sstable.PartCache;
import dev.varve.sstable.TableProperties;
import dev.varve.task.Health;
import dev.varve.task.Scheduler;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import dev.varve.write.BackPressure;
import dev.varve.write.Journal;
import dev.varve.write.WritePath;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** An open store: builds the parts, and takes them down again in the right order. */
public final class Store implements AutoCloseable {
  private final Settings settings;
  private final Scheduler scheduler;
  private final Disk.Lock directoryLock;
  private final PartCache cache;
  private final Health health;
  private final Tree tree;
  private final ReadPath reads;
  private final BackPressure backPressure;
  private final WritePath writes;
  private final Background background;
  private final long droppedLogBytes;
  private final ReentrantLock closeLock = new ReentrantLock();
  private boolean closed;

  /** Opens or creates the store. It owns the scheduler from now on, even if this throws. */
  public static Store open(Path path, Settings settings, Disk disk, Scheduler scheduler) {
    StoreDirectory directory = new StoreDirectory(disk, path);
    PartCache cache = new PartCache(settings.cacheBytes());
    OpenTables tables = new OpenTables(directory, cache, settings.mapUpToBytes());
    try {
      Disk.Lock lock = Premises.enter(directory, settings.lockTimeout(), scheduler);
      try {
        return new Store(directory, settings, scheduler, lock, cache, tables);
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
      PartCache cache,
      OpenTables tables) {
    this.settings = settings;
    this.scheduler = scheduler;
    this.directoryLock = directoryLock;
    this.cache = cache;
    long memtableBytes = settings.memtableBytes();
    Recovery recovered = Recovery.read(directory, tables, memtableBytes);
    droppedLogBytes = recovered.droppedLogBytes();

    health = new Health(directory.path(), scheduler);
    tree = Tree.of(directory, tables, recovered, memtableBytes, scheduler, health);
    Views views = tree.views();
    reads = new ReadPath(views, tree.timeline(), health);
    backPressure = new BackPressure(views, scheduler, health, !settings.manualCompaction());
    Journal journal = new Journal(directory, tree.catalog(), settings.durability());
    writes = new WritePath(journal, views, tree.timeline(), backPressure, health, memtableBytes);
    background = new Background(tree, writes, settings, scheduler, health);

    background.flusher.flush(recovered.replayed(), recovered.lastSequence());
    recovered.leftovers().forEach(directory::discard);
    if (droppedLogBytes > 0) {
      Health.LOG.log(
          System.Logger.Level.WARNING,
          "the log in {0} ended in {1} bytes that are torn and not known to have been synced; they were dropped",
          directory.path(),
          droppedLogBytes);
    }
    views.onChange(reads::dropStaleViews);
    background.start(reads.scans());
  }

  public ReadPath reads() {
    return reads;
  }

  public WritePath writes() {
    return writes;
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

  public void verify() {
    Verifier.verify(tree.directory(), tree.views(), tree.catalog(), writes, health);
  }

  public List<TableInfo> tables() {
    return currentView().levels().describeTables();
  }

  private View currentView() {
    View view = tree.views().current();
    health.checkOpen();
    return view;
  }

  public Stats stats() {
    View view = currentView();
    Memtable frozen = view.frozen();
    ReadCounts counts = reads.counts();
    OpenScans scans = reads.scans();
    long scanBlocks = scans.blocksRead();
    return new Stats(
        counts.lookups(),
        counts.memtableHits(),
        counts.tables(Verdict.FOUND, Verdict.DELETED),
        counts.tables(Verdict.OUT_OF_RANGE),
        counts.tables(Verdict.FILTERED),
        counts.tables(Verdict.FALSE_POSITIVE),
        counts.tables(Verdict.NOT_FOUND, Verdict.TOO_NEW),
        counts.blocksRead() + scanBlocks,
        scanBlocks,
        cache.loads(),
        scans.deadEntries(),
        writes.bytesWritten(),
        background.flusher.tally().count(),
        background.flusher.tally().bytes(),
        background.merger.tally().count(),
        background.merger.tally().bytes(),
        backPressure.stallTime(),
        view.levels().describeLevels(),
        view.levels().sum(table -> table.filter().bytes()),
        view.levels().sum(TableProperties::indexBytes),
        view.active().bytes() + (frozen == null ? 0 : frozen.bytes()),
        cache.bytes(),
        scans.count(),
        tree.timeline().openSnapshots(),
        droppedLogBytes);
  }

  /** A second caller waits until the directory is free, and then does nothing. */
  @Override
  public void close() {
    closeLock.lock();
    try {
      if (!closed) {
        closed = true;
        shutDown();
      }
    } finally {
      closeLock.unlock();
    }
  }

  private void shutDown() {
    OpenTables tables = tree.tables();
    health.beginClosing();
    try (directoryLock;
        tables;
        scheduler) {
      try {
        writes.close();
      } finally {
        scheduler.awaitUntil(background::isIdle);
        endReads();
        scheduler.awaitUntil(background::isIdle);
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
