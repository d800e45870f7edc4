package dev.varve.compaction;

import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.block.CompressionType;
import dev.varve.version.TableCache;
import dev.varve.wal.LogWriter;
import java.nio.file.Path;
import java.util.Map;

/**
 * A sealed log that is nearly all large values. The log has them as blobs already, so its flush
 * does not write them again: it syncs the log, gives it a second name as a blob file, and writes
 * only references. A large value is then written to the disk once, where the usual way writes it
 * twice.
 */
public final class LoggedBlobs implements AutoCloseable {
  private final LogWriter log;
  private final CompressionType compression;
  private final long contentBytes;
  private final Map<Long, BlobReference> bySequence;

  /**
   * Takes over the log. It stays open, since a failed write-back is reported to the descriptors
   * that were open at the time.
   */
  public LoggedBlobs(
      LogWriter log,
      long contentBytes,
      CompressionType compression,
      Map<Long, BlobReference> bySequence) {
    this.log = log;
    this.contentBytes = contentBytes;
    this.compression = compression;
    this.bySequence = bySequence;
  }

  /**
   * Makes the log a blob file, which the caller must release. False if there can be no second name.
   */
  boolean adopt(TableCache tables) {
    StoreDirectory directory = tables.directory();
    Path blobFile = directory.blob(log.number());
    if (!directory.disk().link(directory.log(log.number()), blobFile)) {
      return false;
    }
    try {
      log.sync();
      log.close();
      try (ReadableFile file = directory.disk().open(blobFile, false)) {
        tables
            .blobs()
            .retain(new BlobFileInfo(log.number(), file.size(), contentBytes, compression));
      }
    } catch (RuntimeException | Error e) {
      directory.discard(blobFile);
      throw e;
    }
    return true;
  }

  long number() {
    return log.number();
  }

  /**
   * The memtable's entries, with a reference in the place of each value that the log has as a blob.
   */
  InternalCursor withReferences(InternalCursor entries) {
    return new ForwardingCursor(entries) {
      @Override
      protected boolean accept() {
        BlobReference blob = bySequence.get(Trailer.sequence(trailer));
        return blob == null
            || setValue(ValueType.BLOB_REFERENCE, blob.encode(Deadlines.of(source)));
      }
    };
  }

  @Override
  public void close() {
    log.close();
  }
}
