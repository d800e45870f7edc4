package dev.varve.db;

import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.feed.ChangeFeeds;
import dev.varve.space.DiskFullHandler;
import dev.varve.task.Retry;
import dev.varve.txn.Reservations;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.write.AppendLimit;
import dev.varve.write.CommitQueue;
import dev.varve.write.Committer;
import dev.varve.write.Preconditions;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Stands in front of the {@link CommitQueue}, and refuses or delays a write for all the reasons
 * that are no part of writing: the heap, the length of a value, the disk, and callers whose turn it
 * is. Nearly every write passes with a few comparisons.
 */
final class WriteAdmission implements Committer {
  private final CommitQueue commits;
  private final DiskFullHandler disk;
  private final ChangeFeeds feeds;
  private final Reservations reservations;
  private final VersionSet versions;
  private final LongSupplier clock;

  WriteAdmission(
      CommitQueue commits,
      DiskFullHandler disk,
      ChangeFeeds feeds,
      Reservations reservations,
      VersionSet versions,
      LongSupplier clock) {
    this.commits = commits;
    this.disk = disk;
    this.feeds = feeds;
    this.reservations = reservations;
    this.versions = versions;
    this.clock = clock;
  }

  @Override
  public boolean write(Batch batch, Preconditions preconditions) {
    try {
      return disk.isTheWayOut(batch)
          ? disk.deleteWithoutLog(batch, preconditions)
          : admit(batch, preconditions);
    } finally {
      feeds.afterCommit();
    }
  }

  private boolean admit(Batch batch, Preconditions preconditions) {
    disk.checkWritable();
    // A range deletion takes as much of a memtable as five entries.
    Limits.checkFitsHeap(
        batch.length(),
        feeds.outbox().isRecording(),
        batch.writes() + 4L * batch.rangeDeletions(),
        batch.largestValue());
    if (batch.hasAppends()) {
      AppendLimit.check(batch, versions, clock);
    }

    disk.reserve(batch);
    try {
      reservations.awaitPermission(batch.bytes());
      return commits.write(batch, preconditions);
    } finally {
      disk.release(batch);
    }
  }

  @Override
  public Retry retrying(Supplier<KeySpan> reads) {
    return reservations.retrying(reads);
  }

  @Override
  public void checkWritable() {
    disk.checkWritable();
  }
}
