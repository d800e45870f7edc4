package dev.varve.manifest;

import dev.varve.base.FormatStamp;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The files that are obsolete once opening the store has written a new manifest: replayed logs, and
 * the work that a crash cut short. For the holder of the write lock.
 */
public final class Leftovers {
  /**
   * A crash leaves files numbered past the manifest's counter, but not this far past. One that is,
   * such as {@code 20261231.log}, is someone else's.
   */
  public static final long MAX_UNRECORDED_FILES = 100_000;

  /**
   * A file without a stamp is known to be the store's only by its number, so that must be this near
   * to the counter. The files that a crash leaves unfinished are among the newest.
   */
  private static final long UNSTAMPED_WINDOW = 100;

  private final StoreDirectory directory;
  private final List<String> names;

  /** What any manifest has listed since the opening. A crash may bring such a manifest back. */
  private final Set<String> listed = new HashSet<>();

  /**
   * Finds none for a read-only store, since an unlisted file may be one that another process is
   * still writing.
   */
  public static Leftovers find(StoreDirectory directory, Manifest manifest, boolean readOnly) {
    return new Leftovers(directory, readOnly ? List.of() : findLeftovers(directory, manifest));
  }

  private Leftovers(StoreDirectory directory, List<String> names) {
    this.directory = directory;
    this.names = new ArrayList<>(names);
    if (!names.isEmpty() && directory.holdsStore()) {
      listed.addAll(Manifest.listedByAnyEdit(directory));
    }
  }

  /** A file number past all of theirs, and no less than the given one. */
  public long nextFileNumber(long least) {
    return names.stream()
        .mapToLong(name -> StoreDirectory.numberOf(name).orElseThrow() + 1)
        .reduce(least, Math::max);
  }

  /**
   * Deletes the files that no manifest has listed, which is safe before the new one is committed.
   */
  public void deleteNeverListed() {
    if (!names.isEmpty()) {
      listed.addAll(Manifest.everListed(directory));
      names.stream()
          .filter(name -> !listed.contains(name))
          .map(directory::file)
          .forEach(directory::discard);
    }
  }

  /** Deletes all leftovers. The new manifest must have been committed. */
  public void deleteAll() {
    names.stream().map(directory::file).forEach(directory::discard);
    names.clear();
  }

  private static List<String> findLeftovers(StoreDirectory directory, Manifest manifest) {
    VersionEdit files = manifest.files();
    Set<String> live = files.dataFileNames().collect(Collectors.toSet());
    List<String> leftovers = new ArrayList<>();
    for (String name : directory.disk().list(directory.path())) {
      long number = StoreDirectory.numberOf(name).orElse(Long.MAX_VALUE);
      if (number < files.nextFileNumber() + MAX_UNRECORDED_FILES
          && !live.contains(name)
          && directory.disk().isFile(directory.file(name))) {
        if (directory.hasStamp(name)) {
          checkManifestIsCurrent(directory, files, name, number);
          leftovers.add(name);
        } else if (Math.abs(number - files.nextFileNumber()) <= UNSTAMPED_WINDOW
            && (isBlank(directory, name) || (manifest.format() == 1 && name.endsWith(".sst")))) {
          leftovers.add(name); // An unfinished table of format 1 has no stamp yet.
        }
      }
    }
    return leftovers;
  }

  /** A loss of power can leave a new file empty, or with zeros where its stamp should be. */
  private static boolean isBlank(StoreDirectory directory, String name) {
    try (ReadableFile file = directory.disk().open(directory.file(name), false)) {
      byte[] start = file.read(0, (int) Math.min(file.size(), FormatStamp.BYTES));
      return Arrays.equals(start, new byte[start.length]);
    }
  }

  /**
   * A log gets records only after the manifest lists it. So a newer log that has records proves
   * that the manifest is out of date, which no crash can cause.
   */
  public static void checkManifestIsCurrent(
      StoreDirectory directory, VersionEdit files, String name, long number) {
    if (number >= files.nextFileNumber() && name.equals(StoreDirectory.logName(number))) {
      try (ReadableFile log = directory.disk().open(directory.file(name), false)) {
        if (log.size() > FormatStamp.BYTES) {
          throw new CorruptionException(
              directory.file(StoreDirectory.MANIFEST), 0, "it is older than the writes in " + name);
        }
      }
    }
  }
}
