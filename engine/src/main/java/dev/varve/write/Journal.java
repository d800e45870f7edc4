package dev.varve.write;

import dev.varve.api.Durability;
import dev.varve.base.FormatStamp;
import dev.varve.tree.Catalog;
import dev.varve.tree.Manifest;
import dev.varve.tree.StoreDirectory;
import dev.varve.wal.LogWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Owns the log of the active memtable, under the write lock.
 *
 * <p>A log is durable and in the manifest before its first record, so a missing one is noticed. Its
 * length is recorded before the next one has a record, so recovery never goes on after a lost tail.
 */
public final class Journal implements AutoCloseable {
  private final StoreDirectory directory;
  private final Catalog catalog;
  private final Durability durability;

  /** Started by the first write, so that a flushed store has no log at all. */
  private @Nullable LogWriter log;

  private boolean sealedUnsynced;

  public Journal(StoreDirectory directory, Catalog catalog, Durability durability) {
    this.directory = directory;
    this.catalog = catalog;
    this.durability = durability;
  }

  boolean syncsEveryWrite() {
    return durability == Durability.SYNCED;
  }

  void append(byte[] batch) {
    if (durability == Durability.UNLOGGED) {
      return;
    }
    if (log == null) {
      long number = catalog.newFileNumber();
      log = LogWriter.create(directory.disk(), directory.log(number), number);
      catalog.addLog(number);
    }
    log.append(batch);
  }

  /** Makes the appended batches as durable as the mode promises. */
  void commit() {
    if (syncsEveryWrite()) {
      sync();
    } else if (log != null) {
      log.flush();
    }
  }

  void sync() {
    if (log != null) {
      log.sync();
    }
  }

  /**
   * Ends the log. One that nobody has ever synced is left so: its flush will usually delete it
   * before it reaches the disk at all.
   */
  void seal() {
    if (log != null) {
      if (log.syncedBytes() > FormatStamp.BYTES) {
        log.sync();
      }
      sealedUnsynced = log.syncedBytes() < log.length();
      catalog.sealLog(new Manifest.LogEntry(log.number(), log.length(), log.syncedBytes()));
      close();
    }
  }

  /** Whether the log before this one becomes durable only through its flush. */
  boolean sealedUnsynced() {
    return sealedUnsynced;
  }

  @Override
  public void close() {
    LogWriter last = log;
    log = null;
    if (last != null) {
      last.close();
    }
  }

  /** The live log with the length that it has reached, if there is one. */
  Optional<Manifest.LogEntry> extent() {
    return Optional.ofNullable(log)
        .map(live -> new Manifest.LogEntry(live.number(), live.length(), live.syncedBytes()));
  }
}
