package dev.varve.write;

import dev.varve.api.Durability;
import dev.varve.base.FormatStamp;
import dev.varve.compaction.LoggedBlobs;
import dev.varve.compaction.TableSettings;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.LogWriter;
import java.nio.file.Path;
import java.time.Duration;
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

  /** Started by the first write, so that a flushed store has no log at all. */
  private @Nullable LogWriter log;

  private @Nullable BlobBatchEncoder blobs;
  private boolean sealedUnsynced;

  // Statistics, which any thread reads. A log's bytes count as live until it is sealed.
  private final AtomicLong liveBytes = new AtomicLong();
  private final AtomicLong closedBytes = new AtomicLong();
  private final AtomicLong syncs = new AtomicLong();
  private final AtomicLong syncNanos = new AtomicLong();

  public WalManager(
      StoreDirectory directory,
      VersionSet versions,
      Durability durability,
      TableSettings settings) {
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
      // createLog may write through a memory mapping. A log that is synced at every write is a
      // plain file, since after each sync the next mapped write would take a page fault.
      try {
        log =
            LogWriter.create(
                syncsEveryWrite()
                    ? directory.disk().create(path)
                    : directory.disk().createLog(path),
                number);
      } catch (VarveException e) {
        directory.discard(path);
        throw e;
      }
      versions.addLog(number);
    }
    if (BlobBatchEncoder.isFor(batch, settings)) {
      blobs = blobs != null ? blobs : new BlobBatchEncoder(log, settings);
      blobs.append(batch.bytes(), sequence);
    } else {
      log.append(batch.bytes());
    }
  }

  /** Makes the appended batches as durable as the mode promises. */
  void commit() {
    if (syncsEveryWrite()) {
      sync();
    } else if (log != null) {
      log.flush();
    }
    if (log != null) {
      liveBytes.setOpaque(log.length());
    }
  }

  void sync() {
    if (log != null && log.syncedBytes() < log.length()) {
      long start = System.nanoTime();
      log.sync();
      syncNanos.addAndGet(System.nanoTime() - start);
      syncs.incrementAndGet();
    }
  }

  /**
   * Ends the log, and returns its final state if there was one. A log whose records have never been
   * synced is not synced now either: the flush of its memtable will usually delete it before the
   * operating system has written it to the disk.
   *
   * @param flush is given the log, still open, if that can be the memtable's blob file
   */
  VersionEdit.@Nullable LogEntry seal(Consumer<LoggedBlobs> flush) {
    if (log != null && log.syncedBytes() > FormatStamp.BYTES) {
      sync();
    }
    VersionEdit.LogEntry sealed = liveLog();
    sealedUnsynced = sealed != null && sealed.syncedBytes() < sealed.sealedBytes();
    LoggedBlobs blobFile = blobs == null ? null : blobs.asBlobFile(versions.current().active());
    if (blobFile != null) {
      flush.accept(blobFile);
      log = null;
    }
    close();
    return sealed;
  }

  /** Whether the log before this one becomes durable only through its flush. */
  boolean sealedUnsynced() {
    return sealedUnsynced;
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

  public long syncs() {
    return syncs.get();
  }

  public Duration syncTime() {
    return Duration.ofNanos(syncNanos.get());
  }

  @Override
  public void close() {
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
