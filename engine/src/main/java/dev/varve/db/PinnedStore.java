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
import java.util.stream.Collectors;

/**
 * Gets hold of one moment of a store, which another process may be writing. It takes no lock and
 * writes nothing, so the writer never waits for it.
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

  private PinnedStore() {}

  /** Afterwards {@code disk} shows the store's files as they were at one moment. */
  static void pin(StoreDirectory live, PinnedDisk disk, FileAccess access) {
    if (!live.holdsStore()) {
      throw new VarveException("there is no store in " + live.path());
    }
    StoreDirectory pinned = new StoreDirectory(disk, live.path());
    for (int attempt = 1; ; attempt++) {
      disk.pinContents(live.file(StoreDirectory.MANIFEST));
      try {
        VersionEdit files = Manifest.read(pinned).files();
        pinListed(live, disk, files, access);
        checkNoLaterLog(live, pinned, files);
        return;
      } catch (VarveException e) {
        if (attempt == MAX_TRIES || !hasMovedOn(live, pinned)) {
          throw e;
        }
      }
    }
  }

  private static void pinListed(
      StoreDirectory live, PinnedDisk disk, VersionEdit files, FileAccess access) {
    Set<Path> data = files.dataFileNames().map(live::file).collect(Collectors.toSet());
    // A log that was pinned in an earlier try may have grown since.
    disk.unpin(file -> !data.contains(file) && !file.endsWith(StoreDirectory.MANIFEST));
    files.logs().forEach(log -> pin(disk, live.log(log.number()), FileAccess.POSITIONAL));
    boolean fitsMemory =
        files.added().stream().mapToLong(VersionEdit.TableEntry::bytes).sum()
            < LocalDisk.mappableBytes();
    FileAccess ofTables = access == FileAccess.AUTO && !fitsMemory ? FileAccess.POSITIONAL : access;
    // The newest files are the first to be replaced.
    data.stream()
        .sorted(Comparator.reverseOrder())
        .forEach(
            file ->
                pin(
                    disk,
                    file,
                    file.toString().endsWith(".sst") ? ofTables : FileAccess.POSITIONAL));
  }

  private static void pin(PinnedDisk disk, Path file, FileAccess access) {
    if (!disk.exists(file)) {
      throw new CorruptionException(file, "the manifest lists it");
    }
    disk.pin(file, access != FileAccess.POSITIONAL, access == FileAccess.AUTO);
  }

  /**
   * Such a log shows that someone has put an old manifest back, unless the writer has just made it.
   */
  private static void checkNoLaterLog(
      StoreDirectory live, StoreDirectory pinned, VersionEdit files) {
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
        if (!hasMovedOn(live, pinned)) {
          throw e;
        }
      }
    }
  }

  private static boolean hasMovedOn(StoreDirectory live, StoreDirectory pinned) {
    Path manifest = live.file(StoreDirectory.MANIFEST);
    try (ReadableFile now = live.disk().openPinned(manifest, false);
        ReadableFile then = pinned.disk().open(manifest, false)) {
      return now.size() != then.size()
          || !Arrays.equals(now.read(0, (int) now.size()), then.read(0, (int) then.size()));
    }
  }
}
