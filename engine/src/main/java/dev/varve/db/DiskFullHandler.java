package dev.varve.db;

import dev.varve.api.StallReason;
import dev.varve.base.Printable;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.DiskSpace;
import dev.varve.error.DiskFullException;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.VersionSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a full disk from being the end. There are two cases.
 *
 * <p>If the store itself is filling the disk, writes are refused while the {@link DiskSpace
 * headroom} is still free. Nothing has failed, so deletions, flush and compaction go on.
 *
 * <p>If someone else has filled it, a write or a sync fails, and nobody knows what reached the
 * disk. The store then resumes as it would recover: it writes the memtables to new tables, and
 * drops its logs. No file that an error has touched is used again.
 */
final class DiskFullHandler {
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A try that can only work if the data compresses well fills the disk for everyone, so it is made
   * seldom.
   */
  private static final long HOPELESS_RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** What makes another search for dead space worthwhile, once any of it has changed. */
  private record Reclaimed(long sequence, long oldestSnapshot, long roughlyFree) {}

  private final Mutex writeLock;
  private final VersionSet versions;
  private final MemtableSwitcher switcher;
  private final WriteController controller;
  private final CompactionScheduler compactions;
  private final Housekeeper housekeeper;
  private final DiskSpace space;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private volatile @Nullable Reclaimed reclaimed;

  // Guarded by the write lock.
  private Consumer<Boolean> deleteLeftovers = all -> {};
  private long freeAtLastTry = -1;
  private long lastTryNanos;

  DiskFullHandler(
      Mutex writeLock,
      VersionSet versions,
      MemtableSwitcher switcher,
      WriteController controller,
      CompactionScheduler compactions,
      Housekeeper housekeeper,
      DiskSpace space,
      Scheduler scheduler,
      StoreStatus status) {
    this.writeLock = writeLock;
    this.versions = versions;
    this.switcher = switcher;
    this.controller = controller;
    this.compactions = compactions;
    this.housekeeper = housekeeper;
    this.space = space;
    this.scheduler = scheduler;
    this.status = status;
  }

  /**
   * Makes what recovery found durable. If there is no room for that, the store opens as one whose
   * disk has just filled.
   */
  void finishRecovery(Recovery recovered, StoreDirectory directory) {
    Set<String> listed =
        recovered.leftovers().isEmpty() || !directory.holdsStore()
            ? new HashSet<>()
            : Manifest.listedByAnyEdit(directory);
    deleteLeftovers = all -> recovered.deleteLeftovers(directory, listed, all);
    try {
      flushAndDeleteLeftovers();
    } catch (DiskFullException e) {
      if (!directory.holdsStore()) {
        throw e;
      }
      status.fail(e);
      resumeIfPossible();
    }
  }

  private void flushAndDeleteLeftovers() {
    switcher.flushForRecovery();
    deleteLeftovers.accept(true);
    deleteLeftovers = all -> {};
  }

  /**
   * Returns once the write leaves the headroom free, or throws. The caller holds no lock.
   *
   * @param totalBytes what the store will have taken with this write
   */
  void awaitRoom(long bytes, boolean onlyDeletes, long totalBytes) {
    for (boolean tried = false; !space.hasChecked(totalBytes); ) {
      long reserved = space.reservedBytes();
      long free = space.freeBytes();
      if ((onlyDeletes || !controller.isStuck())
          && space.admits(free, bytes, onlyDeletes, totalBytes)) {
        if (!onlyDeletes) {
          status.endRefusal();
        }
        return;
      } else if (reserved > 0) {
        controller.stopDuring(
            StallReason.DISK_SPACE, () -> status.await(() -> space.reservedBytes() != reserved));
      } else if (tried) {
        throw status.refuse(new DiskFullException(refusal(free, bytes), null));
      } else {
        reclaim(free);
        tried = true;
      }
    }
  }

  /**
   * An ingestion has written its tables without asking, so the last check of the disk says nothing.
   */
  void awaitRoomAfterIngestion(long totalBytes) {
    space.forgetCheck();
    awaitRoom(0, false, totalBytes);
  }

  private String refusal(long free, long bytes) {
    return "no space left for the store in %s: its disk has %s free, and %s; delete a range of keys, or make room"
        .formatted(
            status.directory(),
            Printable.size(free),
            controller.isStuck()
                ? "compaction needs more"
                : "a write of %s would not leave the %s that the store needs to flush and compact"
                    .formatted(Printable.size(bytes), Printable.size(space.headroomBytes(false))));
  }

  /**
   * Gets back the space of the log, and of what has been deleted. A flush that cannot fit is not
   * tried.
   */
  private void reclaim(long free) {
    long needed =
        space.unflushedBytes() - versions.current().active().deadBytes(scheduler.purgeTimeMillis());
    if (free > needed + space.slackBytes() / 8 && !now().equals(reclaimed)) {
      controller.stopDuring(
          StallReason.DISK_SPACE,
          () -> {
            switcher.flush();
            // Deletions by other threads could keep the background busy for ever.
            long sequence = versions.lastSequence();
            housekeeper.awaitIdleUnless(() -> versions.lastSequence() != sequence);
          });
      reclaimed = now();
    }
  }

  private Reclaimed now() {
    return new Reclaimed(
        versions.lastSequence(),
        versions.snapshots().oldest(),
        space.freeBytes() / space.slackBytes());
  }

  /** Called once a second, so that a store which nobody writes to recovers as well. */
  void checkForRoom() {
    if (status.isDiskFull() && writeLock.tryLock()) {
      try {
        resumeIfWorthTrying();
      } finally {
        writeLock.unlock();
      }
    }
    if (status.isRefusing()
        && !controller.isStuck()
        && space.freeBytes() >= space.headroomBytes(false) + space.slackBytes() / 4) {
      status.endRefusal();
    }
  }

  void resumeIfPossible() {
    if (status.isDiskFull()) {
      writeLock.lock();
      try {
        resumeIfWorthTrying();
      } finally {
        writeLock.unlock();
      }
    }
  }

  private void resumeIfWorthTrying() {
    long free = space.freeBytes();
    long patience = free >= space.unflushedBytes() ? RETRY_NANOS : HOPELESS_RETRY_NANOS;
    if (free > freeAtLastTry + freeAtLastTry / 8
        || scheduler.nanoTime() - lastTryNanos >= patience) {
      resume();
    }
  }

  private void resume() {
    if (!status.isDiskFull() || status.isClosing()) {
      return;
    }
    housekeeper.awaitRunningWork();
    try {
      compactions.abandonAll();
      compactions.abandonRanges();
      versions.obsoleteFiles().deleteUnused();
      versions.deleteUncommitted();
      deleteLeftovers.accept(false);
      flushAndDeleteLeftovers();
      freeAtLastTry = -1;
      status.resume();
      compactions.maybeSchedule();
    } catch (RuntimeException | Error e) {
      status.fail(e);
      freeAtLastTry = space.freeBytes();
      lastTryNanos = scheduler.nanoTime();
    }
  }

  /**
   * The way out for a store that has no room even to flush. The range deletion joins the writes in
   * memory without a log, so that the flush can leave out what it covers, and the flush makes it
   * durable. If that still does not fit, this throws, and the deletion stays in memory to help the
   * next try. The caller has the write lock.
   *
   * @param write applies the deletion to the memtable, and returns whether its conditions held
   */
  boolean deleteWithoutLog(Predicate<Memtable> write) {
    ReadState state = versions.current();
    if (state.frozen() != null && !state.active().isEmpty()) {
      // Two memtables take two flushes, and a crash between them would split the deletion. Recovery
      // makes one of them.
      throw new DiskFullException(
          "the store in %s has no room to flush; make room, or open it again and repeat the deletion: %s"
              .formatted(status.directory(), status.failure().orElse("")),
          null);
    }
    housekeeper.awaitRunningWork();
    state = versions.current();
    boolean applied = write.test(state.frozen() != null ? state.frozen() : state.active());
    resume();
    status.checkWritable();
    return applied;
  }
}
