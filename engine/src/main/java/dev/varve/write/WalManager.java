package dev.varve.write;

import dev.varve.api.Durability;
import dev.varve.compaction.LoggedBlobs;
import dev.varve.compaction.TableSettings;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.LogWriter;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns the write-ahead log of the active memtable. For the holder of the write lock.
 *
 * <p>A new log is synced and listed in the manifest before it gets a record, so recovery notices if
 * it is missing. Its final length is recorded before the next log gets a record, so recovery never
 * replays later writes after a lost tail.
 */
public final class WalManager implements AutoCloseable {
  private final StoreDirectory directory;
  private final VersionSet versions;
  private final Durability durability;
  private final TableSettings settings;
  private final LogSyncer syncer;

  /** Started by the first write, so that a flushed store has no log at all. */
  private @Nullable LogWriter log;

  private @Nullable BlobBatchEncoder blobs;

  // Statistics, which any thread reads. A log's bytes count as live until it is sealed.
  private final AtomicLong liveBytes = new AtomicLong();
  private final AtomicLong closedBytes = new AtomicLong();

  public WalManager(
      StoreDirectory directory,
      VersionSet versions,
      Durability durability,
      TableSettings settings,
      LogSyncer syncer) {
    this.syncer = syncer;
    this.settings = settings;
    this.directory = directory;
    this.versions = versions;
    this.durability = durability;
  }

  boolean syncsEveryWrite() {
    return durability == Durability.SYNCED;
  }

  /**
   * Adds a batch as one record, and starts a log if there is none. The batch's first write has the
   * number {@code sequence + 1}. Unlike in LevelDB, the record does not store that number: recovery
   * counts the writes again.
   */
  void append(Batch batch, long sequence) {
    if (durability == Durability.UNLOGGED) {
      return;
    }
    if (log == null) {
      long number = versions.newFileNumber();
      Path path = directory.log(number);
      try {
        log = LogWriter.create(directory.disk().createLog(path, syncsEveryWrite()), number);
      } catch (VarveException e) {
        directory.discard(path);
        throw e;
      }
      versions.addLog(number);
      syncer.start(log);
    }
    if (BlobBatchEncoder.isFor(batch, settings)) {
      blobs = blobs != null ? blobs : new BlobBatchEncoder(log, settings);
      blobs.append(batch.bytes(), sequence);
    } else {
      log.append(batch.bytes());
    }
  }

  /** Makes the appended writes, which go up to this number, as durable as the mode promises. */
  void commit(long sequence) {
    if (log != null) {
      log.flush();
      if (syncsEveryWrite()) {
        syncer.sync(sequence);
      }
      liveBytes.setOpaque(log.length());
    }
  }

  /**
   * Ends the log, and returns its final state if there was one.
   *
   * @param flush is given the log, still open, if that can be the memtable's blob file
   */
  VersionEdit.@Nullable LogEntry seal(Consumer<LoggedBlobs> flush) {
    if (log != null) {
      syncer.seal();
    }
    VersionEdit.LogEntry sealed = liveLog();

    LoggedBlobs blobFile = blobs == null ? null : blobs.asBlobFile(versions.current().active());
    if (blobFile != null) {
      flush.accept(blobFile);
      log = null;
    }
    close();
    return sealed;
  }

  /** The log with the length that it has reached, if there is one. */
  VersionEdit.@Nullable LogEntry liveLog() {
    return log == null
        ? null
        : new VersionEdit.LogEntry(log.number(), log.length(), log.syncedBytes());
  }

  public long liveBytes() {
    return liveBytes.get();
  }

  public synchronized long bytesLogged() {
    return closedBytes.get() + liveBytes.get();
  }

  @Override
  public void close() {
    syncer.abandon();
    synchronized (this) {
      closedBytes.addAndGet(liveBytes.getAndSet(0));
    }
    LogWriter last = log;
    blobs = null;
    log = null;
    if (last != null) {
      last.close();
    }
  }
}
