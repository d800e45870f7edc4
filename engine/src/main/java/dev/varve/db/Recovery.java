package dev.varve.db;

import dev.varve.api.FlushReason;
import dev.varve.disk.Disk;
import dev.varve.disk.Failures;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreLockedException;
import dev.varve.manifest.Leftovers;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoreIdentity;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.read.KeyspaceCensus;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.write.CommitQueue;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a directory holds, rebuilt in memory. Finding it out writes nothing, so a store that is
 * refused stays as it was.
 *
 * <p>None of it is known to be durable, as a killed process leaves its page cache behind. The store
 * must flush the memtable and commit a fresh manifest before it deletes or acknowledges anything.
 * That one commit also upgrades a store of format 1.
 *
 * @param identity a new one if the manifest has none, but null then for a read-only store
 * @param settings those that the store had, with what the opener has chosen in their place
 * @param logs their writes
 * @param nextFileNumber past that of every file of the store, the leftovers included
 * @param leftovers Varve's files that the fresh manifest will not list
 */
record Recovery(
    @Nullable StoreIdentity identity,
    StoredSettings settings,
    Version version,
    LogReplay logs,
    long nextFileNumber,
    Leftovers leftovers) {
  private static final Duration LOCK_RETRY = Duration.ofMillis(20);

  /** Creates the directory if need be, and takes its lock. */
  static Disk.Lock lock(StoreDirectory directory, Options options, Scheduler clock) {
    // Before the lock, so that someone else's folder does not gain a lock file.
    if (options.mustExist()) {
      directory.checkHoldsStore();
    } else if (!directory.holdsStore()) {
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
    Version version = Version.of(files.byLevel(tables::addListed), files.flushedSequence());
    LogReplay logs = new LogReplay(manifest, memtableBytes);
    logs.replay(directory, files.logs(), version);
    ReadState state = new ReadState(logs.memtable, null, version);
    StoredSettings settings =
        (files.settings() != null ? files.settings() : settingsShownBy(state))
            .with(options.filter(), options.compression())
            .checkUsable(directory.path());

    // Beside a writer, a torn tail is only the write of this moment.
    if (logs.droppedBytes() > 0 && !readOnly) {
      Log.warning(
          "the log in %s ended in %s bytes that are torn and not known to have been synced; they are left out"
              .formatted(directory.path(), logs.droppedBytes()),
          null);
    }
    Leftovers leftovers = Leftovers.find(directory, manifest, readOnly);
    return new Recovery(
        files.identity() != null || readOnly ? files.identity() : StoreIdentity.create(),
        settings,
        version,
        logs,
        leftovers.nextFileNumber(files.nextFileNumber()),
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
}
