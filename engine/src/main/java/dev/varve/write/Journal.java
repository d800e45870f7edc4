package dev.varve.write;

import dev.varve.api.Durability;
import dev.varve.tree.Catalog;
import dev.varve.tree.Manifest;
import dev.varve.tree.StoreDirectory;
import dev.varve.wal.LogWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Owns the log of the active memtable, under the write lock.
 *
 * <p>A log is durable and in the manifest before its first record, so a missing one is noticed. It
 * is synced and sealed before the next one exists, so only the newest can have a torn tail.
 */
public final class Journal implements AutoCloseable {
  private final StoreDirectory directory;
  private final Catalog catalog;
  private final Durability durability;

  /** Started by the first write, so that a flushed store has no log at all. */
  private @Nullable LogWriter log;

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

  void seal() {
    if (log != null) {
      log.sync();
      catalog.sealLog(log.number(), log.length());
      close();
    }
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
        .map(live -> new Manifest.LogEntry(live.number(), live.length()));
  }
}
