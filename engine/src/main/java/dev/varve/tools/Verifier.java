package dev.varve.tools;

import dev.varve.base.FormatStamp;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.TableVerifier;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.task.StoreStatus;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import dev.varve.wal.LogReader;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads every byte of an open store's files from the disk again, and checks it. */
public final class Verifier {
  private final VersionSet versions;
  private final TableCache tables;
  private final StoreStatus status;

  public Verifier(VersionSet versions, TableCache tables, StoreStatus status) {
    this.versions = versions;
    this.tables = tables;
    this.status = status;
  }

  /**
   * Throws at the first damage.
   *
   * @param liveLog the log that is being written, with a length that it has reached
   * @param progress told the size of each table and blob file that has passed
   */
  public void verify(VersionEdit.@Nullable LogEntry liveLog, LongConsumer progress) {
    // The pin keeps the tables from being deleted, and the store from finishing its close.
    try (VersionSet.Pin pin = versions.pinTables()) {
      Version version = pin.version();
      versions.withManifestLocked(() -> verifyManifestAndLogs(liveLog));
      for (BlobFileUsage usage : version.blobFiles()) {
        verifyBlobFile(tables, usage.file(), status::checkOpen);
        progress.accept(usage.file().bytes());
      }
      for (TableFile table : version.tables()) {
        verifyTable(tables, table, status::checkOpen);
        progress.accept(table.bytes());
      }
    }
  }

  /** {@code checkOpen} is called now and then, and may throw to stop the work. */
  static void verifyTable(TableCache tables, TableFile table, Runnable checkOpen) {
    try (ReadableFile file = tables.openChecked(table, false)) {
      TableVerifier.run(file, checkOpen, tables.blobs()::checkReference);
    }
  }

  static void verifyBlobFile(TableCache tables, BlobFileInfo info, Runnable checkOpen) {
    try (ReadableFile file = tables.blobs().openChecked(info)) {
      if (LogReader.STAMP.isAt(file, 0)) {
        LogReader log = new LogReader(file, info.number());
        long intact = log.replay(0, batch -> checkOpen.run());
        if (intact < log.length()) {
          throw new CorruptionException(file.path(), intact, "a record is bad");
        }
      } else {

        BlobFormat.walk(file, (offset, length, valueLength) -> checkOpen.run());
      }
    }
  }

  private void verifyManifestAndLogs(VersionEdit.@Nullable LogEntry liveLog) {
    boolean readOnly = status.isReadOnly();
    StoreDirectory directory = tables.directory();
    for (VersionEdit.LogEntry log : Manifest.read(directory).files().logs()) {
      VersionEdit.LogEntry known =
          liveLog != null && liveLog.number() == log.number() && !log.isSealed() ? liveLog : log;
      try (ReadableFile file = directory.openListed(directory.log(log.number()), false)) {
        // All that a writer had written must be there, synced or not, and what it is writing now is
        // left out. A read-only store's logs are from a crash.
        new LogReader(
                file,
                log.number(),
                readOnly || status.hasFailed()
                    ? file.size()
                    : Math.max(FormatStamp.BYTES, known.sealedBytes()))
            .replay(
                readOnly ? known.syncedBytes() : known.sealedBytes(), batch -> status.checkOpen());
      }
    }
  }
}
