package dev.varve.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Printable;
import dev.varve.disk.Disk;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.VarveException;
import dev.varve.task.Scheduler;
import dev.varve.tree.StoreDirectory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Gets hold of a store's directory: creates it, makes sure that it is ours, and locks it. */
final class Premises {
  private static final Duration LOCK_RETRY = Duration.ofMillis(20);

  private static final String LOST_AND_FOUND = "lost+found";

  /** What an interrupted creation leaves, and what a fresh volume has. */
  private static final Set<String> HARMLESS =
      Set.of(StoreDirectory.LOCK, StoreDirectory.NEW_MANIFEST, LOST_AND_FOUND);

  private Premises() {}

  static Disk.Lock enter(
      StoreDirectory directory, boolean readOnly, Duration lockTimeout, Scheduler clock) {
    // Before the lock, so that someone else's folder does not gain a lock file.
    if (!holdsStore(directory)) {
      if (readOnly) {
        throw new VarveException("there is no store in " + directory.path());
      }
      createDurably(directory.disk(), directory.path().toAbsolutePath());
    }
    long start = clock.nanoTime();
    while (true) {
      try {
        return readOnly
            ? lockToRead(directory)
            : directory.disk().lock(directory.file(StoreDirectory.LOCK), false);
      } catch (StoreLockedException e) {
        if (Duration.ofNanos(clock.nanoTime() - start).compareTo(lockTimeout) >= 0) {
          throw e;
        }
        clock.pause(LOCK_RETRY);
      }
    }
  }

  /** If there is no lock file nobody has the store open, and creating one would be a change. */
  static Disk.Lock lockToRead(StoreDirectory directory) {
    Path lock = directory.file(StoreDirectory.LOCK);
    return directory.disk().exists(lock) ? directory.disk().lock(lock, true) : () -> {};
  }

  static void checkEmpty(StoreDirectory directory) {
    Disk disk = directory.disk();
    if (disk.exists(directory.path())
        && !Set.of(LOST_AND_FOUND).containsAll(disk.list(directory.path()))) {
      throw new VarveException(directory.path() + " is not empty");
    }
  }

  static void createEmpty(StoreDirectory directory) {
    checkEmpty(directory);
    createDurably(directory.disk(), directory.path().toAbsolutePath());
  }

  /** True for a store, and false for an absent or empty directory. Throws for anything else. */
  static boolean holdsStore(StoreDirectory directory) {
    Disk disk = directory.disk();
    if (!disk.exists(directory.path())) {
      return false;
    }
    List<String> names =
        disk.list(directory.path()).stream().filter(name -> !HARMLESS.contains(name)).toList();
    Path manifest = directory.file(StoreDirectory.MANIFEST);
    if (disk.exists(manifest)) {
      return true;
    } else if (names.isEmpty()) {
      return false;
    } else if (names.stream().anyMatch(name -> StoreDirectory.numberOf(name).isPresent())) {
      throw new CorruptionException(
          manifest, "without it the tables and logs there cannot be opened");
    }
    throw new VarveException(
        "%s is neither empty nor a Varve store: it holds %s and has no %s"
            .formatted(
                directory.path(),
                Printable.quoted(names.get(0).getBytes(UTF_8)),
                StoreDirectory.MANIFEST));
  }

  /** A directory that exists may be the unsynced work of a killed process, so it is synced too. */
  private static void createDurably(Disk disk, Path directory) {
    Path parent = directory.getParent();
    if (parent == null) {
      return;
    }
    if (!disk.exists(directory)) {
      createDurably(disk, parent);
      disk.createDirectory(directory);
    }
    if (disk.canWrite(parent)) {
      disk.syncDirectory(parent);
    }
  }
}
