package dev.varve.ingest;

import dev.varve.compaction.CompactionScheduler;
import dev.varve.feed.ChangeFeeds;
import dev.varve.memtable.Memtable;
import dev.varve.read.KeyspaceData;
import dev.varve.space.DiskFullHandler;
import dev.varve.txn.Reservations;
import dev.varve.version.BlobFiles;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Adds the tables of an ingestion to the store, as one write that skips the log. Recovery numbers
 * the writes in the log on from the last sequence number in the tables. So every earlier write must
 * be flushed before the ingested tables take their number, and later writes wait until then.
 */
public record IngestionCommitter(
    CommitQueue commits,
    VersionSet versions,
    CompactionScheduler compactions,
    DiskFullHandler disk,
    Reservations reservations,
    ChangeFeeds feeds,
    BlobFiles blobs,
    LongSupplier clock) {
  /**
   * Commits the sorter's tables.
   *
   * @param bytes the size of the puts
   * @param keyspaces those that they go to
   */
  void commit(ExternalSorter sorter, long bytes, Collection<KeyspaceData> keyspaces) {
    disk.checkWritable();
    feeds.enforceCaps(bytes); // Beforehand, so that no copy is made in vain.
    disk.awaitRoomAfterIngestion(bytes);
    // Flush before taking the write lock, so that little is left to flush while writers wait.
    commits.flush();
    reservations.awaitPermissionForAnyKey();
    commits.runExclusively(
        switcher -> {
          switcher.flushAll();
          Memtable fresh = switcher.newMemtable();
          keyspaces.forEach(KeyspaceData::checkNotDropped);
          if (feeds.outbox().isRecording()) {
            sorter.append(
                feeds
                    .outbox()
                    .beginGroup(clock.getAsLong())
                    .record(sorter.finish(), blobs, keyspaces));
          }
          List<TableFile> tables = sorter.finish();
          // From here on the manifest may list the tables, even if the commit fails.
          sorter.forget();
          versions.applyRun(tables, fresh);
        });
    feeds.afterCommit();
    compactions.maybeSchedule();
  }
}
