package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.manifest.Manifest;
import dev.varve.manifest.ManifestWriter;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoreIdentity;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.manifest.VersionEdit.LogEntry;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of a store's tree: its memtables, its tables and logs, and its last sequence
 * number.
 *
 * <p>Every change to the set of files takes the same three steps, in this order: the edit is made
 * durable in the manifest, the new {@link Version} is shown to readers, and the files that it
 * replaced are deleted once nobody reads them.
 *
 * <p>Readers take neither of its locks. Edits take turns under the manifest's lock, which is held
 * during I/O. The monitor guards only the swap of the state, so switching memtables never waits for
 * a commit.
 */
public final class VersionSet implements AutoCloseable {
  private final TableCache tables;
  private final StoreDirectory directory;
  private final @Nullable StoreIdentity identity;
  private final StoredSettings settings;
  private final StoreStatus status;
  private final SnapshotList snapshots = new SnapshotList(this);
  private final ObsoleteFiles obsolete;
  private final AtomicLong nextFileNumber;
  private final List<Runnable> observers = new CopyOnWriteArrayList<>();

  private final Mutex manifestLock;
  private final ManifestWriter manifest;
  private long manifestBytes;

  /** The new tables of commits that failed. The manifest on the disk may list them, or not. */
  private final List<TableFile> inDoubt = new ArrayList<>();

  /**
   * What a manifest has listed since the last good commit. A crash may bring that manifest back.
   */
  private final Set<String> listedInDoubt = new HashSet<>();

  /**
   * Flushed logs. Windows refuses to delete one while a reader has it open. For the flush alone.
   */
  private final List<Path> undeletedLogs = new ArrayList<>();

  private final List<CompletableFuture<Version>> awaitingFlush = new ArrayList<>();

  private volatile ReadState current;
  private volatile long lastSequence;
  private volatile boolean closedToReaders;
  private @Nullable LogEntry activeLog;
  private @Nullable LogEntry frozenLog;

  /** Takes over what recovery found: the tables, and the writes of the logs in a memtable. */
  public VersionSet(
      TableCache tables,
      @Nullable StoreIdentity identity,
      StoredSettings settings,
      Version version,
      Memtable replayed,
      long nextFileNumber,
      Scheduler scheduler,
      StoreStatus status) {
    this.tables = tables;
    this.directory = tables.directory();
    this.identity = identity;
    this.settings = settings;
    this.status = status;
    this.obsolete = new ObsoleteFiles(tables, scheduler, status);
    this.nextFileNumber = new AtomicLong(nextFileNumber);
    this.manifestLock = scheduler.newMutex(false);
    this.manifest = new ManifestWriter(directory, scheduler::pause);
    this.manifestBytes = settings.encodedBytes() + manifestBytesOf(version.tables());
    this.current = new ReadState(replayed, null, version);
    this.lastSequence = Math.max(version.flushedSequence(), replayed.lastSequence());
    version.tables().forEach(table -> table.firstVersion = version.number);
    obsolete.track(version);
  }

  /** Null only for a read-only store that has none yet. */
  public @Nullable StoreIdentity identity() {
    return identity;
  }

  public @Nullable UUID storeId() {
    return identity == null ? null : identity.id();
  }

  /** The current state with no reference to it: enough to look at, but not to read its tables. */
  public ReadState current() {
    return current;
  }

  /** The current state, with a reference to its version. */
  public Pin pin() {
    while (!closedToReaders) {
      ReadState state = current;
      AtomicInteger references = state.version().references;
      int count = references.get();
      // A version with no references has been replaced, and its tables may be gone.
      if (count > 0 && references.compareAndSet(count, count + 1)) {
        return new Pin(state, this);
      }
    }
    throw status.closed();
  }

  /**
   * The current version with nothing above it, for long work on tables. A whole state would keep
   * its memtables after their flush, and the memory budget has no room for that.
   */
  public Pin pinTables() {
    return new Pin(ReadState.ofTables(pin().version()), this);
  }

  /** A state whose tables can be read until this is closed, which must happen once. */
  public record Pin(ReadState state, VersionSet owner) implements AutoCloseable {
    public Version version() {
      return state.version();
    }

    /** Closes this pin. It does not keep the memtables from being collected until then. */
    public Runnable filesOnly() {
      Version version = version();
      VersionSet versions = owner;
      return () -> versions.release(version);
    }

    @Override
    public void close() {
      owner.release(state.version());
    }
  }

  /**
   * The version that the frozen memtable's flush will install, or the current one if none is
   * frozen. It comes with a reference, which the caller must {@link #release}.
   */
  public synchronized CompletableFuture<Version> referenceOnceFlushed() {
    CompletableFuture<Version> flushed = new CompletableFuture<>();
    awaitingFlush.add(flushed);
    handOutIfFlushed();
    return flushed;
  }

  private synchronized void handOutIfFlushed() {
    while (current.frozen() == null && !awaitingFlush.isEmpty()) {
      current.version().references.incrementAndGet();
      awaitingFlush.remove(0).complete(current.version());
    }
  }

  /** Never blocks and never throws. */
  public void release(Version version) {
    if (version.references.decrementAndGet() == 0) {
      obsolete.deleteSoon();
    }
  }

  /** Writes up to this number are visible. */
  public long lastSequence() {
    return lastSequence;
  }

  /** Makes the writes up to this number visible, all at once. For the holder of the write lock. */
  public void publish(long sequence) {
    lastSequence = sequence;
  }

  public SnapshotList snapshots() {
    return snapshots;
  }

  public ObsoleteFiles obsoleteFiles() {
    return obsolete;
  }

  /**
   * A number for a new table or log. It skips those of other people's files, which must not be
   * overwritten.
   */
  public long newFileNumber() {
    long number;
    do {
      number = nextFileNumber.getAndIncrement();
    } while (directory.disk().exists(directory.table(number))
        || directory.disk().exists(directory.log(number))
        || directory.disk().exists(directory.blob(number)));
    return number;
  }

  /** Every file so far has a lower number than this. */
  public long nextFileNumber() {
    return nextFileNumber.get();
  }

  /**
   * Runs the observer after each change of the current state, on the thread that made it. Idle
   * reader slots unpin the old state so, and the explorer keeps its history.
   */
  public void observe(Runnable observer) {
    observers.add(observer);
  }

  /**
   * One step from a version to the next. The manifest stores it as a {@link VersionEdit}, together
   * with the logs as they then are.
   *
   * @param level where the added tables go
   * @param flushesMemtable whether they replace the frozen memtable and its log
   * @param asWrite null unless they count as a write of their own
   */
  private record Change(
      List<TableFile> removed,
      List<TableFile> added,
      int level,
      boolean flushesMemtable,
      @Nullable AsWrite asWrite) {
    static final Change LOGS_ONLY = new Change(List.of(), List.of(), 0, false, null);
  }

  private record AsWrite(long sequence, Memtable nextMemtable) {}

  /** Records the log of the active memtable, which must happen before its first record. */
  public void addLog(long number) {
    synchronized (this) {
      activeLog = LogEntry.growing(number);
    }
    logAndApply(Change.LOGS_ONLY);
  }

  /**
   * Freezes the active memtable and starts a fresh one. None may be frozen yet.
   *
   * @param sealed the final state of its log, if that is known. The next edit records it
   */
  public void switchMemtable(Memtable fresh, @Nullable LogEntry sealed) {
    synchronized (this) {
      current = new ReadState(fresh, current.active(), current.version());
      frozenLog = sealed != null ? sealed : activeLog;
      activeLog = null;
    }
    observers.forEach(Runnable::run);
  }

  /** Replaces the frozen memtable and its log by {@code tables} in level 0. */
  public void applyFlush(List<TableFile> flushed) {
    LogEntry flushedLog;
    synchronized (this) {
      flushedLog = frozenLog;
    }
    logAndApply(new Change(List.of(), flushed, 0, true, null));
    if (flushedLog != null) {
      undeletedLogs.add(directory.log(flushedLog.number()));
    }
    undeletedLogs.removeIf(directory::discard);
  }

  /**
   * Replaces {@code inputs} by {@code outputs} in a level. A table that is in both has only moved.
   */
  public void applyCompaction(List<TableFile> inputs, List<TableFile> outputs, int level) {
    logAndApply(new Change(inputs, outputs, level, false, null));
  }

  /**
   * Adds a sorted run to level 0 as the next write. For the holder of the write lock, when the
   * memtables are empty.
   *
   * <p>Later writes go to a fresh memtable. Otherwise a reader that holds the state from before
   * could see one of them, and not the run that came first.
   */
  public void applyRun(List<TableFile> run, Memtable fresh) {
    long sequence = lastSequence + 1;
    long epoch = newFileNumber();
    List<TableFile> listed =
        run.stream()
            .map(
                table ->
                    tables.withEpoch(table, epoch, table.properties().withGlobalSequence(sequence)))
            .toList();
    logAndApply(new Change(List.of(), listed, 0, false, new AsWrite(sequence, fresh)));
  }

  /**
   * Shows readers a state that another process has committed. For a read-only store.
   *
   * @param unused tables of earlier versions, to be closed once those have no reader
   */
  public void catchUp(Memtable memtable, Version next, List<TableFile> unused) {
    ReadState old = current;
    if (!next.equals(old.version())) {
      next.tables().stream()
          .filter(table -> table.firstVersion < 0)
          .forEach(table -> table.firstVersion = next.number);
      obsolete.track(next);
      current = new ReadState(memtable, null, next);
      obsolete.add(unused, List.of(), next.number);
      release(old.version());
      observers.forEach(Runnable::run);
    }
    publish(memtable.lastSequence());
  }

  private void logAndApply(Change change) {
    Version old;
    manifestLock.lock();
    try {
      old = current.version();
      long flushed =
          change.flushesMemtable
              ? requireNonNull(current.frozen()).lastSequence()
              : change.asWrite != null ? change.asWrite.sequence : 0;
      Version next =
          old.with(
              change.removed, change.added, change.level, Math.max(old.flushedSequence(), flushed));
      log(change, next);
      install(change, next);
      inDoubt.removeIf(tables::delete);
      listedInDoubt.clear();
    } catch (RuntimeException | Error e) {
      // The edit is in doubt, so no file is deleted, and any later commit writes a whole new
      // manifest.
      status.fail(e);
      manifest.close();
      change.added.stream().filter(table -> table.firstVersion < 0).forEach(inDoubt::add);
      throw e;
    } finally {
      manifestLock.unlock();
    }
    try {
      obsolete.add(change.removed, change.added, old.number + 1);
    } finally {
      release(old);
      observers.forEach(Runnable::run);
    }
  }

  private void log(Change change, Version next) {
    List<LogEntry> logs = logs(change.flushesMemtable);
    List<Long> removed = change.removed.stream().map(TableFile::number).toList();
    List<VersionEdit.TableEntry> added =
        change.added.stream().map(table -> table.entry(change.level)).toList();
    long nextBytes =
        manifestBytes + manifestBytesOf(change.added) - manifestBytesOf(change.removed);
    manifest.commit(
        new VersionEdit(next.flushedSequence(), nextFileNumber.get(), logs, removed, added),
        () ->
            new VersionEdit(
                next.flushedSequence(),
                nextFileNumber.get(),
                logs,
                List.of(),
                next.entries(),
                identity,
                settings),
        nextBytes);
    manifestBytes = nextBytes;
  }

  private synchronized List<LogEntry> logs(boolean withoutFrozen) {
    return Stream.of(withoutFrozen ? null : frozenLog, activeLog).filter(Objects::nonNull).toList();
  }

  private synchronized void install(Change change, Version next) {
    boolean flushed = change.flushesMemtable;
    change.added.stream()
        .filter(table -> table.firstVersion < 0)
        .forEach(table -> table.firstVersion = next.number);
    Memtable active = change.asWrite != null ? change.asWrite.nextMemtable : current.active();
    ReadState state = new ReadState(active, flushed ? null : current.frozen(), next);
    obsolete.track(next);
    current = state;
    frozenLog = flushed ? null : frozenLog;
    handOutIfFlushed();
    if (change.asWrite != null) {
      publish(change.asWrite.sequence);
    }
  }

  private static long manifestBytesOf(List<TableFile> listed) {
    return listed.stream().mapToLong(table -> table.entry(0).encodedBytes()).sum();
  }

  /** Gets back the space of the tables of failed commits, if the manifest has never listed them. */
  public void deleteUncommitted() {
    withManifestLocked(
        () -> {
          if (!inDoubt.isEmpty()) {
            listedInDoubt.addAll(Manifest.everListed(directory));
            inDoubt.removeIf(
                table ->
                    !listedInDoubt.contains(StoreDirectory.tableName(table.number()))
                        && tables.delete(table));
          }
        });
  }

  public synchronized long frozenLogBytes() {
    return frozenLog == null ? 0 : frozenLog.sealedBytes();
  }

  /** Runs the action while the manifest, and the logs that it lists, stay as they are. */
  public void withManifestLocked(Runnable action) {
    manifestLock.runLocked(action);
  }

  /** Refuses new readers and lets go of the memtables. No edit may be running, or follow. */
  @Override
  public void close() {
    if (!closedToReaders) {
      ReadState last = current;
      ReadState none = ReadState.ofTables(last.version());
      closedToReaders = true;
      current = none;
      release(last.version());
    }
    manifest.close();
    observers.forEach(Runnable::run);
  }
}
