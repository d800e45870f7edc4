package dev.varve.db;

import dev.varve.api.FlushReason;
import dev.varve.base.FormatStamp;
import dev.varve.disk.Disk;
import dev.varve.disk.Failures;
import dev.varve.disk.ReadableFile;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreLockedException;
import dev.varve.manifest.Leftovers;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.read.KeyspaceCensus;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.wal.LogReader;
import dev.varve.write.CommitQueue;
import dev.varve.write.MemtableInserter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a directory holds, rebuilt in memory. Finding it out writes nothing, so a store that is
 * refused stays as it was.
 *
 * <p>None of it is known to be durable, as a killed process leaves its page cache behind. The store
 * must flush the memtable and commit a fresh manifest before it deletes or acknowledges anything.
 * That one commit also upgrades a store of format 1.
 *
 * @param storeId a new one if the manifest has none, but null then for a read-only store
 * @param settings those that the store had, with what the opener has chosen in their place
 * @param replayed the writes in the logs
 * @param nextFileNumber past that of every file of the store, the leftovers included
 * @param droppedLogBytes the torn tail that was left out
 * @param logBytes the size of the logs of a read-only store; a writer flushes them
 * @param leftovers Varve's files that the fresh manifest will not list
 */
record Recovery(
    @Nullable UUID storeId,
    StoredSettings settings,
    Version version,
    Memtable replayed,
    long nextFileNumber,
    long droppedLogBytes,
    long logBytes,
    Leftovers leftovers) {
  private static final Duration LOCK_RETRY = Duration.ofMillis(20);

  /** Creates the directory if need be, and takes its lock. */
  static Disk.Lock lock(StoreDirectory directory, Options options, Scheduler clock) {
    // Before the lock, so that someone else's folder does not gain a lock file.
    if (!directory.holdsStore()) {

      directory.create();
    }
    long start = clock.nanoTime();
    while (true) {
      try {
        return directory.lock(false);
      } catch (StoreLockedException e) {
        if (Duration.ofNanos(clock.nanoTime() - start).compareTo(options.lockTimeout()) >= 0) {
          throw e;
        }
        clock.pause(LOCK_RETRY);
      }
    }
  }

  /** The caller has the lock, or if it only reads, has pinned the files. */
  static Recovery read(TableCache tables, long memtableBytes, Options options) {
    boolean readOnly = options.readOnly();
    StoreDirectory directory = tables.directory();
    Manifest manifest = directory.holdsStore() ? Manifest.read(directory) : Manifest.EMPTY;
    VersionEdit files = manifest.files();
    Map<Integer, List<TableFile>> levels = new HashMap<>();
    files
        .added()
        .forEach(
            entry ->
                levels
                    .computeIfAbsent(entry.level(), level -> new ArrayList<>())
                    .add(tables.addListed(entry)));

    // The range deletions of format 1 go the way of new ones: through the memtable into a table.
    Memtable memtable = new Memtable(memtableBytes);
    manifest.rangeDeletions().forEach(memtable::add);
    memtable.publish(files.flushedSequence());
    Version version = Version.of(levels, files.flushedSequence());
    ReadState state = new ReadState(memtable, null, version);
    long dropped = replayLogs(directory, files.logs(), state);
    StoredSettings settings =
        (files.settings() != null ? files.settings() : settingsShownBy(state))
            .with(options.filter(), options.compression())
            .checkUsable(directory.path());

    // Beside a writer, a torn tail is only the write of this moment.
    if (dropped > 0 && !readOnly) {
      Log.warning(
          "the log in %s ended in %s bytes that are torn and not known to have been synced; they are left out"
              .formatted(directory.path(), dropped),
          null);
    }
    Leftovers leftovers = Leftovers.find(directory, manifest, readOnly);
    long logBytes = 0;
    for (VersionEdit.LogEntry log : readOnly ? files.logs() : List.<VersionEdit.LogEntry>of()) {
      try (ReadableFile file = directory.disk().open(directory.log(log.number()), false)) {
        logBytes += file.size();
      }
    }

    return new Recovery(
        files.storeId() != null || readOnly ? files.storeId() : UUID.randomUUID(),
        settings,
        version,
        memtable,
        leftovers.nextFileNumber(files.nextFileNumber()),
        dropped,
        logBytes,
        leftovers);
  }

  private static StoredSettings settingsShownBy(ReadState state) {
    return StoredSettings.shownBy(
        state.version().tables().stream()
            .sorted(Comparator.comparingLong(TableFile::number).reversed())
            .map(TableFile::properties),
        () -> {
          // A prefix rule changes no answer, so damaged names must not keep the store from opening.
          Map<Integer, String> names = new HashMap<>();
          ReadView view = ReadView.latest(state, state.active().lastSequence());
          Failures.warnOnly(() -> names.putAll(KeyspaceCensus.names(view)));
          return names;
        });
  }

  /**
   * Makes what was found durable, and only then deletes what that has replaced. If there is no room
   * for the flush, the store opens as one whose disk has just filled.
   */
  void commit(CommitQueue commits, StoreDirectory directory, StoreStatus status) {
    try {
      commits.runExclusively(
          switcher -> {
            switcher.flushOnThisThread(FlushReason.RECOVERY);
            leftovers.deleteAll();
          });
    } catch (DiskFullException e) {
      if (!directory.holdsStore()) {
        throw e;
      }
      status.fail(e);
    }
  }

  /** Returns how many bytes were left out. */
  private static long replayLogs(
      StoreDirectory directory, List<VersionEdit.LogEntry> logs, ReadState state) {
    Memtable memtable = state.active();
    MemtableInserter inserter = MemtableInserter.ofRecovery(state);
    long dropped = 0;
    for (VersionEdit.LogEntry log : logs) {
      try (ReadableFile file = directory.openListed(directory.log(log.number()), false)) {
        // After a lost tail the next log would leave a hole in the history, so it is only checked.
        boolean follows = dropped == 0;
        LogReader reader = new LogReader(file, log.number());
        long intact =
            reader.replay(
                log.syncedBytes(),
                batch -> {
                  if (follows) {
                    memtable.publish(inserter.insert(batch, memtable.lastSequence(), memtable));
                  }
                });
        dropped +=
            Math.max(reader.length(), log.sealedBytes()) - (follows ? intact : FormatStamp.BYTES);
      }
    }
    return dropped;
  }
}
