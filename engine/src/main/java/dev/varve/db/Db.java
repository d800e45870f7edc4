package dev.varve.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.ChangeFeed;
import dev.varve.api.Commit;
import dev.varve.api.CompactionReason;
import dev.varve.api.Durability;
import dev.varve.api.FlushReason;
import dev.varve.api.Keyspace;
import dev.varve.api.PendingCheckpoint;
import dev.varve.api.Prefixes;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.api.Transaction;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.ManualCompaction;
import dev.varve.compaction.OutputWriter;
import dev.varve.compaction.TableSettings;
import dev.varve.compaction.TargetSizes;
import dev.varve.disk.Disk;
import dev.varve.disk.Failures;
import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.feed.ChangeFeeds;
import dev.varve.feed.Outbox;
import dev.varve.ingest.DbIngestion;
import dev.varve.ingest.ExternalSorter;
import dev.varve.ingest.IngestionCommitter;
import dev.varve.keyspace.KeyspaceRegistry;
import dev.varve.keyspace.NamedKeyspace;
import dev.varve.manifest.StoreDirectory;
import dev.varve.read.DbSnapshot;
import dev.varve.read.KeyspaceData;
import dev.varve.read.KeyspaceReader;
import dev.varve.read.Lookup;
import dev.varve.read.OpenReads;
import dev.varve.read.ReadViewSource;
import dev.varve.space.BackgroundWork;
import dev.varve.space.DiskFullHandler;
import dev.varve.space.DiskSpace;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.tools.DbCopier;
import dev.varve.tools.Verifier;
import dev.varve.txn.Reservations;
import dev.varve.txn.Transactions;
import dev.varve.util.Log;
import dev.varve.util.Printable;
import dev.varve.version.ObsoleteFiles;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import dev.varve.write.Committer;
import dev.varve.write.KeyspaceWriter;
import dev.varve.write.LogSyncer;
import dev.varve.write.MemtableSwitcher;
import dev.varve.write.Preconditions;
import dev.varve.write.WalManager;
import dev.varve.write.WriteController;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An open store. It builds the parts, and takes them down again in the right order.
 *
 * <p>A put goes from {@link KeyspaceWriter} through {@link WriteAdmission} to {@link CommitQueue},
 * and from there to {@link WalManager} and the memtable. A full memtable goes from {@link
 * MemtableSwitcher} to {@link Flusher}, which commits its table through {@link VersionSet} and
 * wakes the {@link CompactionScheduler}. A read goes from {@link KeyspaceReader} to {@link Lookup},
 * or to a cursor.
 */
public final class Db implements AutoCloseable {

  /**
   * How long closing waits for gets and steps of scans. On a full heap the JVM can end a call
   * without running its {@code finally}, and what that call held is then never given back.
   */
  private static final Duration READ_PATIENCE = Duration.ofSeconds(2);

  /** The same for a write or a refresh, which may have a slow sync to finish. */
  private static final Duration WRITE_PATIENCE = Duration.ofSeconds(20);

  private final Options options;
  private final TableSettings settings;
  private final Scheduler scheduler;

  /** The lock of a writer, or what keeps a reader's files open. */
  private final Disk.Lock directoryLock;

  private final MemoryBudget.Share memory;
  private final TableCache tables;
  private final StoreStatus status;
  private final VersionSet versions;
  private final CompactionScheduler compactions;

  private final BackgroundWork background;
  private final Housekeeper housekeeper;
  private final OpenReads reads;
  private final DiskFullHandler diskFull;
  private final LogSyncer syncer;
  private final AsyncSyncs asyncSyncs;
  private final CommitQueue commits;
  private final Reservations reservations;
  private final Transactions transactions;
  private final OutputWriter writer;
  private final NamedKeyspace defaultKeyspace;
  private final KeyspaceRegistry keyspaces;

  private final ChangeFeeds feeds;
  private final Standby standby;
  private final StatsCollector stats;

  /** Null unless the store is read-only. */
  private final @Nullable Refresher refresher;

  private Runnable unregisterJmx = () -> {};

  private final AtomicBoolean closingNow = new AtomicBoolean();

  private volatile boolean flushedForClose;

  /** Whether it was empty when it was opened for writing. */
  private volatile boolean isNew;

  private volatile boolean closed;
  private volatile boolean stillRead;

  /** Opens or creates the store. It owns the scheduler from now on, even if this throws. */
  public static Db open(StoreDirectory directory, Options options, Scheduler scheduler) {
    Deque<Runnable> undo = new ArrayDeque<>(List.of(scheduler::close));
    try {
      Disk.Lock lock;
      PinnedStore pins =
          options.readOnly() ? new PinnedStore(directory, options.fileAccess()) : null;
      if (pins != null) {
        lock = pins::close;
        undo.push(lock::close);
        pins.pin(file -> false);
        directory = pins.pinned;
      } else {
        lock = Recovery.lock(directory, options, scheduler);
        undo.push(lock::close);
      }
      MemoryBudget.Share memory = options.memory().join(options, scheduler.maxCompactionThreads());
      undo.push(memory::close);
      TableCache tables =
          new TableCache(
              directory,
              memory.cache,
              options.rowCache() ? memory.cache.rows() : null,
              options.fileAccess());
      undo.push(tables::close);
      Recovery recovered = Recovery.read(tables, memory.memtableBytes(), options);
      Db db = new Db(options, scheduler, lock, memory, tables, pins, recovered);
      undo.push(db::stopBackgroundWorkAndReads);
      db.start(recovered);
      return db;
    } catch (RuntimeException | Error e) {
      for (Runnable step : undo) {
        try {
          step.run();
        } catch (RuntimeException | Error alsoFailed) {
          Log.warning("cannot clean up after failing to open " + directory.path(), alsoFailed);
        }
      }
      throw e;
    }
  }

  private Db(
      Options options,
      Scheduler scheduler,
      Disk.Lock directoryLock,
      MemoryBudget.Share memory,
      TableCache tables,
      @Nullable PinnedStore pins,
      Recovery recovered) {
    this.options = options;
    this.settings = new TableSettings(recovered.settings(), options.sizes());
    this.scheduler = scheduler;
    this.directoryLock = directoryLock;
    this.memory = memory;
    this.tables = tables;

    boolean automatic = options.compactsByItself();
    TargetSizes sizes = options.sizes();
    status = new StoreStatus(directory().path(), scheduler, options.listener(), options.readOnly());
    versions =
        new VersionSet(
            tables,
            recovered.identity(),
            recovered.settings(),
            recovered.version(),
            recovered.logs().memtable,
            recovered.nextFileNumber(),
            scheduler,
            status);
    writer = new OutputWriter(tables, versions::newFileNumber, settings);
    DiskSpace space = new DiskSpace(directory(), versions, sizes);
    compactions = new CompactionScheduler(versions, writer, space, scheduler, status, automatic);
    Flusher flusher = new Flusher(versions, writer, compactions, scheduler, status);
    syncer = new LogSyncer(versions, scheduler, status);
    asyncSyncs = new AsyncSyncs(syncer, this::sync, scheduler, status);
    WalManager wal = new WalManager(directory(), versions, options.durability(), settings, syncer);

    WriteController controller =
        new WriteController(versions, compactions, scheduler, status, automatic);
    MemtableSwitcher switcher =
        new MemtableSwitcher(
            versions, wal, controller, flusher, memory::memtableBytes, settings.prefixes(), status);
    Outbox outbox = new Outbox(versions);
    commits = new CommitQueue(versions, wal, switcher, outbox, scheduler, status);
    background =
        new BackgroundWork(versions, commits, flusher, compactions, sizes, scheduler, status);
    reads =
        new OpenReads(
            versions, scheduler::currentTimeMillis, status, background.deadStretchHandler());
    KeyspaceData ownKeys = new KeyspaceData(StoredKey.DEFAULT_KEYSPACE, "");
    feeds =
        new ChangeFeeds(
            outbox,
            uncountedReaders().apply(StoredKey.NAMES_KEYSPACE),
            new KeyspaceReader(reads, ownKeys, ReadViewSource.latest(versions), true),
            commits,
            syncer,
            scheduler,
            status);
    diskFull =
        new DiskFullHandler(
            commits,
            versions,
            controller,
            compactions,
            background,
            space,
            feeds,
            recovered.leftovers(),
            scheduler,
            status);
    reservations = new Reservations(scheduler, status);

    housekeeper =
        new Housekeeper(reads, commits, compactions, background, diskFull, scheduler, status);
    Committer admission =
        new WriteAdmission(commits, diskFull, feeds, reservations, versions, reads.clock);
    defaultKeyspace = new NamedKeyspace(reads, admission, this::compact, ownKeys);
    transactions = new Transactions(reads, defaultKeyspace.keyspace, admission, reservations);
    keyspaces =
        new KeyspaceRegistry(
            defaultKeyspace, admission, settings.prefixes(), status, scheduler.newMutex(false));
    standby =
        new Standby(versions, feeds, keyspaces, admission, this::ingest, scheduler.newMutex(false));
    refresher =
        pins == null
            ? null
            : new Refresher(pins, tables, versions, recovered.logs(), memory::memtableBytes);
    stats =
        new StatsCollector(
            reads,
            commits,
            transactions,
            wal,
            syncer,
            status,
            controller,
            flusher.stats(),
            compactions,
            memory.cache,
            recovered.logs().droppedBytes(),
            feeds,
            refresher == null ? () -> 0 : refresher::logBytes);
  }

  /** A read-only store keeps what the logs held in its memtable, and starts no background work. */
  private void start(Recovery recovered) {
    if (options.readOnly()) {
      Failures.warnOnly(feeds::load); // Only the statistics need them.
    } else {
      // Flush and compaction need the ids of these keyspaces, whether or not the user asks for
      // them.
      keyspacesWithPrefixRules().forEach(name -> Failures.warnOnly(() -> keyspaces.find(name)));
      // A new store has yet to get its keyspaces, so its rules are judged when it closes.
      isNew = versions.lastSequence() == 0;
      if (!isNew) {
        warnOfUnusedPrefixRules();
      }
      recovered.commit(commits, directory(), status);
      diskFull.resumeIfPossible();
      feeds.load();
      housekeeper.start();
      memory.onShrink = housekeeper.job()::request;
    }
    if (options.jmxName() != null) {
      unregisterJmx = StatsBean.register(options.jmxName(), this::stats)::unregister;
    }
  }

  private Set<String> keyspacesWithPrefixRules() {
    return settings.filters().keyspacePrefixes().keySet();
  }

  /**
   * A rule with a misspelt name would do nothing, and nobody would know. This takes no lock, so
   * that closing does not wait here for a write that hangs.
   */
  private void warnOfUnusedPrefixRules() {
    for (String name : keyspacesWithPrefixRules()) {
      Failures.warnOnly(
          () -> {
            if (!keyspaces.exists(name)) {
              Log.warning(
                  "the filter policy has a prefix rule for the keyspace %s, but the store in %s has none of that name"
                      .formatted(Printable.quoted(name.getBytes(UTF_8)), directory().path()),
                  null);
            }
          });
    }
  }

  /** The keyspace that the store's own methods act on. */
  public NamedKeyspace defaultKeyspace() {
    return defaultKeyspace;
  }

  public KeyspaceRegistry keyspaces() {
    return keyspaces;
  }

  public Snapshot snapshot() {
    status.checkOpen();
    return new DbSnapshot(
        reads, defaultKeyspace.keyspace, new DbSnapshot.Pinned(reads, false), () -> {});
  }

  public Transaction begin() {
    status.checkOpen();
    return transactions.begin();
  }

  public <T extends @Nullable Object> T transact(Function<Transaction, T> function) {
    status.checkOpen();
    return transactions.run(function);
  }

  public DbIngestion ingest() {
    diskFull.checkWritable();
    return new DbIngestion(
        keyspaces,
        new IngestionCommitter(
            commits,
            versions,
            compactions,
            diskFull,
            reservations,
            feeds,
            tables.blobs(),
            reads.clock),
        new ExternalSorter(writer, memory.memtableBytes(), scheduler, status),
        status);
  }

  public ChangeFeed changeFeed(String name, OptionalLong maxLagBytes) {
    diskFull.checkWritable();
    if (options.durability() == Durability.UNLOGGED) {
      throw new UnsupportedOperationException(
          "a change feed gives only durable commits, so it needs Durability.SYNCED or LOGGED, not UNLOGGED");
    }
    return feeds.open(name, maxLagBytes);
  }

  public boolean dropChangeFeed(String name) {
    return feeds.drop(
        name,
        batch -> {
          if (diskFull.isTheWayOut(batch)) {
            diskFull.deleteWithoutLog(batch, Preconditions.NONE);
          } else {
            commits.write(batch, Preconditions.NONE);
          }
        });
  }

  public boolean apply(Commit commit) {
    return standby.apply(commit);
  }

  public void refresh() {
    status.checkOpen();
    if (refresher != null) {
      refresher.refresh(commits, feeds, keyspaces, status);
    }
  }

  public void sync() {
    if (options.durability() == Durability.UNLOGGED) {
      flush();
    } else {
      diskFull.checkWritable();
      syncer.sync();
    }
  }

  public CompletableFuture<@Nullable Void> syncAsync() {
    return asyncSyncs.after(versions.lastSequence());
  }

  public void flush() {
    diskFull.checkWritable();
    commits.flush();
  }

  /** Takes the stored keys of the span down to the last level, and waits for that. */
  public void compact(KeySpan span) {
    flush();
    ManualCompaction range = new ManualCompaction(span, versions.nextFileNumber());
    compactions.add(range);
    status.await(range::isDone);
    status.await(versions.obsoleteFiles().job()::isIdle);
    if (range.wasCutShort()) {
      throw new DiskFullException(
          "no space left to finish compacting the store in "
              + directory().path()
              + "; what had room is done",
          null);
    }
  }

  public void awaitIdle() {
    diskFull.checkWritable();
    background.awaitIdleUnless(() -> false);
  }

  public List<TableInfo> tables() {
    status.checkOpen();
    return versions.current().version().describeTables();
  }

  public Stats stats() {
    status.checkOpen();
    return stats.collect();
  }

  /** Tells {@code progress} the size of each file that has passed. */
  public void verify(LongConsumer progress) {
    new Verifier(versions, tables, status).verify(commits.liveLog(), progress);
  }

  public void filterPrefixes(Keyspace keyspace, Prefixes rule) {
    status.checkOpen();
    settings.prefixes().set(keyspaces.dataOf(keyspace).id, rule);
  }

  public PendingCheckpoint beginCheckpoint() {
    return copier().beginCheckpoint(reads);
  }

  public DbCopier copier() {
    return new DbCopier(versions, tables, settings, commits, this::flush, scheduler, status);
  }

  public StoreDirectory directory() {
    return tables.directory();
  }

  public TableSettings tableSettings() {
    return settings;
  }

  public VersionSet versions() {
    return versions;
  }

  /** The tables that the next automatic compaction would take. */
  public List<TableFile> nextCompaction() {
    return compactions.preview();
  }

  public CompactionReason lastCompactionReason() {
    return compactions.lastReason();
  }

  /** Gives readers of each keyspace id that nothing counts, and that start no compaction. */
  public IntFunction<KeyspaceReader> uncountedReaders() {
    OpenReads uncounted = new OpenReads(versions, scheduler::currentTimeMillis, status, null);
    return keyspace ->
        new KeyspaceReader(
            uncounted, new KeyspaceData(keyspace, ""), ReadViewSource.latest(versions), true);
  }

  /**
   * A second caller waits until the directory is free, and then does nothing. If a call cannot
   * finish, the next goes on from there.
   */
  @Override
  public void close() {
    scheduler.awaitUntil(() -> closingNow.compareAndSet(false, true));
    boolean wasClosed = closed;
    Throwable failure = null;
    try {
      if (!wasClosed) {
        flushAndRelease();
      }
    } catch (RuntimeException | Error e) {
      failure = e;
      throw e;
    } finally {
      closingNow.set(false);
      scheduler.signal();
      asyncSyncs.close(failure != null ? failure : status.closed());
      // Last, since this waits for the listener, which may be calling close too.
      if (closed && !wasClosed) {
        scheduler.close();
      }
    }
  }

  private void flushAndRelease() {
    if (isNew) {
      isNew = false;
      warnOfUnusedPrefixRules();
    }
    stopBackgroundWork();
    try {
      if (!flushedForClose && !commits.tryExclusively(WRITE_PATIENCE, this::flushForClose)) {
        throw new VarveException(
            "the store in %s cannot close, because a write has not ended: the disk hangs, or the heap was full. What was logged is safe"
                .formatted(directory().path()));
      }
    } finally {
      // A write that has not ended may yet reach the disk, so the directory must then stay locked.
      if (flushedForClose) {
        release();
      }
    }
  }

  private void flushForClose(MemtableSwitcher switcher) {
    flushedForClose = true;
    if (!options.readOnly()) {
      switcher.flushOnThisThread(FlushReason.CLOSE);
    }
  }

  private void release() {
    stopBackgroundWorkAndReads();
    unregisterJmx.run();
    memory.close();
    closed = true;
    if (!options.readOnly() || !stillRead) {
      directoryLock.close();
    }
  }

  private void stopBackgroundWork() {
    status.beginClosing();
    scheduler.awaitUntil(() -> !housekeeper.job().isRunning());
    background.awaitRunningWork();
  }

  /** No table may be unmapped while a call is still reading it. */
  private void stopBackgroundWorkAndReads() {
    stopBackgroundWork();
    compactions.abandonAll();
    versions.close();
    reads.closeScans();
    BooleanSupplier noFileWork =
        () -> {
          reads.releaseClosed();
          return !status.hasFileWork();
        };
    while (!scheduler.awaitUntil(noFileWork, READ_PATIENCE)) {
      // A step of an ingestion can end without having seen that it was closed, and so not signal.
    }
    ObsoleteFiles obsolete = versions.obsoleteFiles();
    boolean unread =
        scheduler.awaitUntil(
            () -> {
              reads.releaseClosed();
              return !obsolete.isAnyVersionInUse();
            },
            READ_PATIENCE);
    obsolete.deleteUnused();
    if (unread) {
      tables.close();
    }
    stillRead = !unread;
    if (stillRead) {
      Log.warning(
          "a read of the store in "
              + directory().path()
              + " did not end, so its tables stay mapped",
          null);
    }
  }
}
