package dev.varve.db;

import dev.varve.api.FileAccess;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.PinnedDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.VarveException;
import dev.varve.manifest.Leftovers;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Gets hold of one moment of a store, which another process may be writing, and later of newer
 * ones. It takes no lock and writes nothing, so the writer never waits for it.
 *
 * <p>It reads the manifest, and then opens every file that is listed there. If one has gone, the
 * writer has moved on, so it starts again with the newer manifest. A log is in the manifest before
 * its first record, so each write that was acknowledged before the call is in these files.
 */
final class PinnedStore {
  /**
   * Files that are open stay so between tries, so even a busy writer soon has nothing left to take
   * away.
   */
  private static final int MAX_TRIES = 1000;

  /** Shows the store's files as they were at the moment that was pinned last. */
  final StoreDirectory pinned;

  private final StoreDirectory live;
  private final PinnedDisk disk;
  private final FileAccess access;

  PinnedStore(StoreDirectory live, FileAccess access) {
    this.live = live;
    this.disk = new PinnedDisk(live.disk(), live.path());
    this.pinned = new StoreDirectory(disk, live.path());
    this.access = access;
  }

  /**
   * Pins the present moment. Of earlier ones it keeps the tables and blob files that are in use.
   */
  Manifest pin(Predicate<Path> inUse) {
    live.checkHoldsStore();
    for (int attempt = 1; ; attempt++) {
      disk.pinContents(live.file(StoreDirectory.MANIFEST));
      try {
        Manifest manifest = Manifest.read(pinned);
        pinListed(manifest.files(), inUse);
        checkNoLaterLog(manifest.files());
        return manifest;
      } catch (VarveException e) {
        if (attempt == MAX_TRIES || !hasMovedOn()) {
          throw e;
        }
      }
    }
  }

  /**
   * If the manifest is still the pinned one, pins its logs at their present size and returns true.
   */
  boolean pinLogs(VersionEdit files) {
    try {
      disk.unpin(file -> file.toString().endsWith(".log"));
      files.logs().forEach(log -> pin(live.log(log.number()), FileAccess.POSITIONAL));
      return !hasMovedOn();
    } catch (VarveException e) {
      return false; // Pinning afresh gets past a log that has gone, or says what is wrong.
    }
  }

  void close() {
    disk.close();
  }

  private void pinListed(VersionEdit files, Predicate<Path> inUse) {
    Set<Path> data = files.dataFileNames().map(live::file).collect(Collectors.toSet());
    // A log that was pinned in an earlier try may have grown since.
    disk.unpin(
        file ->
            !data.contains(file) && !inUse.test(file) && !file.endsWith(StoreDirectory.MANIFEST));
    files.logs().forEach(log -> pin(live.log(log.number()), FileAccess.POSITIONAL));
    boolean fitsMemory =
        files.added().stream().mapToLong(VersionEdit.TableEntry::bytes).sum()
            < LocalDisk.mappableBytes();
    FileAccess ofTables = access == FileAccess.AUTO && !fitsMemory ? FileAccess.POSITIONAL : access;
    // The newest files are the first to be replaced.
    data.stream()
        .sorted(Comparator.reverseOrder())
        .forEach(
            file -> pin(file, file.toString().endsWith(".sst") ? ofTables : FileAccess.POSITIONAL));
  }

  private void pin(Path file, FileAccess how) {
    if (!disk.exists(file)) {
      throw new CorruptionException(file, "the manifest lists it");
    }
    disk.pin(file, how != FileAccess.POSITIONAL, how == FileAccess.AUTO);
  }

  /**
   * Such a log shows that someone has put an old manifest back, unless the writer has just made it.
   */
  private void checkNoLaterLog(VersionEdit files) {
    for (String name : live.disk().list(live.path())) {
      long number = StoreDirectory.numberOf(name).orElse(0);
      try {
        if (number >= files.nextFileNumber()
            && number < files.nextFileNumber() + Leftovers.MAX_UNRECORDED_FILES
            && name.endsWith(".log")
            && live.hasStamp(name)) {
          Leftovers.checkManifestIsCurrent(live, files, name, number);
        }
      } catch (VarveException e) {
        if (!hasMovedOn()) {
          throw e;
        }
      }
    }
  }

  private boolean hasMovedOn() {
    Path manifest = live.file(StoreDirectory.MANIFEST);
    try (ReadableFile now = live.disk().openPinned(manifest, false);
        ReadableFile then = pinned.disk().open(manifest, false)) {
      return now.size() != then.size()
          || !Arrays.equals(now.read(0, (int) now.size()), then.read(0, (int) then.size()));
    }
  }
}
