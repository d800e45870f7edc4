package dev.varve.ingest;

import dev.varve.compaction.CompactionScheduler;
import dev.varve.memtable.Memtable;
import dev.varve.space.DiskFullHandler;
import dev.varve.txn.Reservations;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.List;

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
    Reservations reservations) {

  /** {@code lastCheck} runs under the write lock, and may throw to stop the commit. */
  void commit(List<TableFile> tables, Runnable lastCheck) {
    disk.checkWritable();
    disk.awaitRoomAfterIngestion();
    // Flush before taking the write lock, so that little is left to flush while writers wait.
    commits.flush();
    reservations.awaitPermissionForAnyKey();
    commits.runExclusively(
        switcher -> {
          switcher.flushAll();
          Memtable fresh = switcher.newMemtable();
          lastCheck.run();
          versions.applyRun(tables, fresh);
        });
    compactions.maybeSchedule();
  }
}
