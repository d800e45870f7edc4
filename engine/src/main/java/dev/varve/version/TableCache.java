package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.api.FileAccess;
import dev.varve.base.Log;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.PartitionCache;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Opens a store's tables when they are first read, checks that they are the right ones, and closes
 * them. Nothing is evicted: a table stays open until it is deleted or the store closes.
 */
public final class TableCache implements AutoCloseable {
  private final StoreDirectory directory;
  private final PartitionCache partitions;
  private final FileAccess access;
  private final Set<TableFile> tables = ConcurrentHashMap.newKeySet();
  private final AtomicLong unmappedBytes = new AtomicLong();

  public TableCache(StoreDirectory directory, PartitionCache partitions, FileAccess access) {
    this.directory = directory;
    this.partitions = partitions;
    this.access = access;
  }

  public StoreDirectory directory() {
    return directory;
  }

  /** Takes on a table that the manifest lists. It checks the file's size, and reads nothing. */
  public TableFile addListed(VersionEdit.TableEntry entry) {
    try (ReadableFile file = openFile(entry.number(), entry.bytes(), false)) {
      TableProperties properties = entry.properties();
      if (properties == null) {
        properties = TableProperties.read(file); // A manifest of format 1 does not repeat them.
        if (!Arrays.equals(properties.span().start(), entry.span().start())
            || !Arrays.equals(properties.span().end(), entry.span().end())) {
          throw new CorruptionException(
              file.path(), 0, "it holds other keys than the manifest says");
        }
      }
      return add(entry.number(), entry.epoch(), entry.bytes(), properties);
    }
  }

  /** Takes on a table that has been written. */
  public TableFile add(long number, long epoch, long bytes, TableProperties properties) {
    TableFile table = new TableFile(number, epoch, bytes, properties, this);
    tables.add(table);
    unmappedBytes.addAndGet(bytes);
    return table;
  }

  /** Replaces a table that nobody reads by the same as a part of an ingestion. */
  TableFile asIngested(TableFile table, long epoch, long sequence) {
    close(table);
    return add(
        table.number(), epoch, table.bytes(), table.properties().withGlobalSequence(sequence));
  }

  /**
   * Two readers may do this at once, since no read takes a lock. The slower one closes its copy.
   */
  public Table open(TableFile listed) {
    ReadableFile file = openChecked(listed, shouldMap());
    boolean kept = false;
    try {
      kept = listed.opened.compareAndSet(null, new Table(file, listed.properties(), partitions));
    } finally {
      if (!kept) {
        file.close();
      }
    }
    unmappedBytes.addAndGet(kept && file.isMapped() ? -listed.bytes() : 0);
    return requireNonNull(listed.opened.get());
  }

  /** Mapping pays only while the whole store fits in the page cache. */
  private boolean shouldMap() {
    return access == FileAccess.MAPPED
        || (access == FileAccess.AUTO && unmappedBytes.get() < LocalDisk.mappableBytes());
  }

  /** Opens the file of a table, and checks that it is the one that the manifest means. */
  public ReadableFile openChecked(TableFile listed, boolean map) {
    ReadableFile file = openFile(listed.number(), listed.bytes(), map);
    try {
      if (!TableProperties.read(file).isSameAs(listed.properties())) {
        throw new CorruptionException(
            file.path(),
            0,
            "it is not the table that the manifest lists; is it from another store?");
      }
      return file;
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  private ReadableFile openFile(long number, long bytes, boolean map) {
    ReadableFile file = directory.openListed(directory.table(number), map);
    long size = file.size();
    if (size != bytes) {
      file.close();
      throw new CorruptionException(
          file.path(),
          Math.min(size, bytes),
          "it has " + size + " bytes, and the manifest says " + bytes);
    }
    return file;
  }

  /**
   * Closes and deletes a table that no manifest lists and nobody reads. False if the file is still
   * there.
   */
  public boolean delete(TableFile table) {
    close(table);
    return directory.discard(directory.table(table.number()));
  }

  private void close(TableFile table) {
    Table open = table.opened.getAndSet(null);
    if (tables.remove(table) && (open == null || !open.isMapped())) {
      unmappedBytes.addAndGet(-table.bytes());
    }
    try {
      if (open != null) {
        open.close();
      }
    } catch (VarveException e) {
      Log.warning(String.valueOf(e.getMessage()), null); // Nothing was written to it.
    }
  }

  @Override
  public void close() {
    tables.forEach(this::close);
  }
}
