package dev.varve.space;

import dev.varve.api.FlushReason;
import dev.varve.api.StallReason;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.error.DiskFullException;
import dev.varve.feed.ChangeFeeds;
import dev.varve.feed.Outbox;
import dev.varve.manifest.Leftovers;
import dev.varve.memtable.Memtable;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Printable;
import dev.varve.version.ReadState;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.write.CommitQueue;
import dev.varve.write.MemtableInserter;
import dev.varve.write.MemtableSwitcher;
import dev.varve.write.Preconditions;
import dev.varve.write.WriteController;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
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
public final class DiskFullHandler {
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A try that can only work if the data compresses well fills the disk for everyone, so it is made
   * seldom.
   */
  private static final long HOPELESS_RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final int LARGE_BATCH_BYTES = 16 << 10;

  /** A batch of up to this many deletions, one of them a range, may use the disk's reserve. */
  private static final int MAX_FREEING_WRITES = 16;

  /** What makes another search for dead space worthwhile, once any of it has changed. */
  private record Reclaimed(long sequence, long oldestSnapshot, long roughlyFree) {}

  private final CommitQueue commits;
  private final VersionSet versions;

  private final WriteController controller;
  private final CompactionScheduler compactions;
  private final BackgroundWork background;
  private final DiskSpace space;
  private final ChangeFeeds feeds;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final Leftovers leftovers;
  private volatile @Nullable Reclaimed reclaimed;

  /** The size of the large batches that are on their way. The headroom covers the small ones. */
  private final AtomicLong pendingBytes = new AtomicLong();

  // Guarded by the write lock.

  private long freeAtLastTry = -1;
  private long lastTryNanos;

  public DiskFullHandler(
      CommitQueue commits,
      VersionSet versions,
      WriteController controller,
      CompactionScheduler compactions,
      BackgroundWork background,
      DiskSpace space,
      ChangeFeeds feeds,
      Leftovers leftovers,
      Scheduler scheduler,
      StoreStatus status) {
    this.commits = commits;
    this.versions = versions;

    this.controller = controller;
    this.compactions = compactions;
    this.background = background;
    this.space = space;
    this.feeds = feeds;
    this.leftovers = leftovers;
    this.scheduler = scheduler;
    this.status = status;
  }

  /** Throws unless the store takes writes, which after a full disk it first tries to. */
  public void checkWritable() {
    resumeIfPossible();
    status.checkWritable();
  }

  /** A range deletion is tiny and is how space comes back, so it may use the room in reserve. */
  private static boolean freesSpace(Batch batch) {
    return batch.rangeDeletions() > 0
        && batch.onlyDeletes()
        && batch.writes() <= MAX_FREEING_WRITES;
  }

  /**
   * Returns once there is room for the batch, or throws. Until {@link #release}, others leave it.
   */
  public void reserve(Batch batch) {
    long bytes =
        batch.length()
            + (batch.length() < LARGE_BATCH_BYTES
                ? pendingBytes.get()
                : pendingBytes.getAndAdd(batch.length()));
    try {
      if (!freesSpace(batch) && batch.writes() > 0) {
        awaitRoom(bytes, bytes, batch.onlyDeletes());
      }
    } catch (RuntimeException | Error e) {
      release(batch);
      throw e;
    }
  }

  public void release(Batch batch) {
    if (batch.length() >= LARGE_BATCH_BYTES) {
      pendingBytes.addAndGet(-batch.length());
    }
  }

  /**
   * Returns once the write leaves the headroom free, or throws. The caller holds no lock.
   *
   * @param copyBytes what the write takes besides, if the store has a change feed
   */
  private void awaitRoom(long ownBytes, long copyBytes, boolean onlyDeletes) {
    for (boolean tried = false; ; ) {
      long bytes = ownBytes + (feeds.outbox().isRecording() ? copyBytes : 0);
      long totalBytes = commits.bytesWritten() + bytes;
      if (space.hasChecked(totalBytes)) {
        return;
      }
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
      } else if (!tried) {
        reclaim(free);
        tried = true;
      } else if (feeds.breakForRoom(copyBytes, space.slackBytes() / 4)) {
        tried = false; // A feed that holds little back is spared, since breaking it would not help.
      } else {
        throw status.refuse(new DiskFullException(refusal(free, bytes), null));
      }
    }
  }

  /**
   * An ingestion has written its tables without asking, so the last check of the disk says nothing.
   */
  public void awaitRoomAfterIngestion(long copyBytes) {
    space.forgetCheck();
    awaitRoom(0, copyBytes, false);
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
            commits.flush();
            // Deletions by other threads could keep the background busy for ever.
            long sequence = versions.lastSequence();
            background.awaitIdleUnless(() -> versions.lastSequence() != sequence);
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
  public void checkForRoom() {
    if (status.isDiskFull()) {
      commits.tryExclusively(Duration.ZERO, this::resumeIfWorthTrying);
    }
    if (status.isRefusing()
        && !controller.isStuck()
        && space.freeBytes() >= space.headroomBytes(false) + space.slackBytes() / 4) {
      status.endRefusal();
    }
  }

  public void resumeIfPossible() {
    if (status.isDiskFull()) {
      commits.runExclusively(this::resumeIfWorthTrying);
    }
  }

  private void resumeIfWorthTrying(MemtableSwitcher switcher) {
    long free = space.freeBytes();
    long patience = free >= space.unflushedBytes() ? RETRY_NANOS : HOPELESS_RETRY_NANOS;
    if (free > freeAtLastTry + freeAtLastTry / 8
        || scheduler.nanoTime() - lastTryNanos >= patience) {
      resume(switcher);
    }
  }

  private void resume(MemtableSwitcher switcher) {
    if (!status.isDiskFull() || status.isClosing()) {
      return;
    }
    background.awaitRunningWork();
    try {
      compactions.abandonAll();

      versions.obsoleteFiles().deleteUnused();
      versions.deleteUncommitted();
      leftovers.deleteNeverListed();
      switcher.flushOnThisThread(FlushReason.RECOVERY);
      leftovers.deleteAll();
      freeAtLastTry = -1;
      status.resume();
      compactions.maybeSchedule();
    } catch (RuntimeException | Error e) {
      status.fail(e);
      freeAtLastTry = space.freeBytes();
      lastTryNanos = scheduler.nanoTime();
    }
  }

  /** Whether this is a range deletion, and the store has no room even to flush. */
  public boolean isTheWayOut(Batch batch) {
    if (!freesSpace(batch)) {
      return false;
    }
    resumeIfPossible();
    return status.isDiskFull();
  }

  /**
   * The range deletion joins the writes in memory without a log, so that the flush can leave out
   * what it covers, and the flush makes it durable. If that still does not fit, this throws, and
   * the deletion stays in memory to help the next try. Returns whether its preconditions held.
   */
  public boolean deleteWithoutLog(Batch batch, Preconditions preconditions) {
    Boolean applied =
        commits.exclusively(
            switcher -> {
              status.checkOpen();
              if (!status.isDiskFull()) {
                return null;
              }
              Memtable memtable = onlyMemtable();
              boolean holds = preconditions.hold(scheduler::currentTimeMillis);
              if (holds) {
                Outbox outbox = feeds.outbox();
                insert(
                    outbox.isRecording()
                        ? outbox
                            .beginGroup(scheduler.currentTimeMillis())
                            .record(batch, preconditions.keyspaces())
                        : batch,
                    memtable);
              }
              resume(switcher);
              status.checkWritable();
              return holds;
            });
    // If the store has resumed meanwhile, the deletion goes the usual way.
    return applied != null ? applied : commits.write(batch, preconditions);
  }

  /** Two memtables take two flushes, and a crash between them would split the deletion. */
  private Memtable onlyMemtable() {
    background.awaitRunningWork();
    ReadState state = versions.current();
    if (state.frozen() != null && !state.active().isEmpty()) {
      throw new DiskFullException(
          "the store in %s has no room to flush; make room, or open it again and repeat the deletion: %s"
              .formatted(status.directory(), status.failure().orElse("")),
          null);
    }
    return state.frozen() != null ? state.frozen() : state.active();
  }

  private void insert(Batch batch, Memtable memtable) {
    try {
      memtable.publish(
          MemtableInserter.PLAIN.insert(batch.bytes(), versions.lastSequence(), memtable));
    } catch (OutOfMemoryError e) {
      status.fail(e);
      throw e;
    }
    versions.publish(memtable.lastSequence());
  }
}
