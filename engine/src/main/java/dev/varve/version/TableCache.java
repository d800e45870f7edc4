package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.api.FileAccess;
import dev.varve.disk.Failures;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.cache.RowCache;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens a store's tables when they are first read, checks that they are the right ones, and closes
 * them. Nothing is evicted: a table stays open until it is deleted or the store closes.
 */
public final class TableCache implements AutoCloseable {
  private final StoreDirectory directory;
  private final PartitionCache partitions;
  private final FileAccess access;
  private final @Nullable RowCache rows;
  private final BlobFiles blobs;
  private final Set<TableFile> tables = ConcurrentHashMap.newKeySet();
  private final Set<TableFile> mapped = ConcurrentHashMap.newKeySet();
  private final AtomicLong unmappedBytes = new AtomicLong();

  public TableCache(
      StoreDirectory directory,
      PartitionCache partitions,
      @Nullable RowCache rows,
      FileAccess access) {
    this.rows = rows;
    this.blobs = new BlobFiles(directory);
    this.directory = directory;
    this.partitions = partitions;
    this.access = access;
  }

  public StoreDirectory directory() {
    return directory;
  }

  public BlobFiles blobs() {
    return blobs;
  }

  /**
   * Takes on a table that the manifest lists. It checks the sizes of its files, and reads nothing.
   */
  public TableFile addListed(VersionEdit.TableEntry entry) {
    try (ReadableFile file =
        directory.openListed(directory.table(entry.number()), entry.bytes(), false)) {
      TableProperties properties = entry.properties();
      if (properties == null) {
        properties = TableProperties.read(file); // A manifest of format 1 does not repeat them.
        if (!Arrays.equals(properties.span().start(), entry.span().start())
            || !Arrays.equals(properties.span().end(), entry.span().end())) {
          throw new CorruptionException(
              file.path(), 0, "it holds other keys than the manifest says");
        }
      }
      properties.checkReadable(file.path());
      for (TableProperties.BlobUse use : properties.blobs()) {
        if (blobs.retain(use.file())) {
          blobs.open(use.file()).close();
        }
      }
      return track(new TableFile(entry.number(), entry.epoch(), entry.bytes(), properties, this));
    }
  }

  /** Takes on a table that has been written. */
  public TableFile add(long number, long epoch, long bytes, TableProperties properties) {
    properties.blobs().forEach(use -> blobs.retain(use.file()));
    return track(new TableFile(number, epoch, bytes, properties, this));
  }

  private TableFile track(TableFile table) {
    tables.add(table);
    unmappedBytes.addAndGet(table.bytes());
    return table;
  }

  /** Replaces a table that nobody reads by the same with another place in level 0. */
  public TableFile withEpoch(TableFile table, long epoch, TableProperties properties) {
    close(table);
    return track(new TableFile(table.number(), epoch, table.bytes(), properties, this));
  }

  /** The tables and blob files that it has taken on and not deleted. */
  public Set<Path> files() {
    return Stream.concat(
            tables.stream().map(table -> directory.table(table.number())),
            blobs.numbers().stream().map(directory::blob))
        .collect(Collectors.toSet());
  }

  /** Two readers may do this at once, since it takes no lock. The slower one closes its copy. */
  public Table open(TableFile listed) {
    ReadableFile file = openChecked(listed, shouldMap());
    boolean isMapped = file.isMapped();
    Table table = null;
    try {
      table =
          new Table(
              access == FileAccess.AUTO ? file.adaptive() : file,
              listed.properties(),
              partitions,
              rows);
    } finally {
      if (table == null) {
        file.close();
      }
    }
    if (!listed.opened.compareAndSet(null, table)) {
      table.close();
    } else if (isMapped && mapped.add(listed)) {
      unmappedBytes.addAndGet(-listed.bytes());
    }
    return requireNonNull(listed.opened.get());
  }

  /** A store that cannot fit in the page cache is not mapped at all. */
  private boolean shouldMap() {
    return access == FileAccess.MAPPED
        || (access == FileAccess.AUTO && unmappedBytes.get() < LocalDisk.mappableBytes());
  }

  /** Opens the file of a table, and checks that it is the one that the manifest means. */
  public ReadableFile openChecked(TableFile listed, boolean map) {
    ReadableFile file = directory.openListed(directory.table(listed.number()), listed.bytes(), map);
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

  /**
   * Closes and deletes a table that no manifest lists and nobody reads, and the blob files that
   * only it refers to. False if a file is still there.
   */
  public boolean delete(TableFile table) {
    if (close(table)) {
      table.properties().blobs().forEach(use -> blobs.release(use.file().number()));
    }
    boolean deleted = directory.discard(directory.table(table.number()));
    return blobs.deleteObsolete() && deleted;
  }

  /** False if it had been closed before. */
  private boolean close(TableFile table) {
    Table open = table.opened.getAndSet(null);
    boolean known = tables.remove(table);
    if (!mapped.remove(table) && known) {
      unmappedBytes.addAndGet(-table.bytes());
    }
    if (open != null) {
      Failures.warnOnly(open::close); // Nothing was written to it.
    }
    return known;
  }

  @Override
  public void close() {
    tables.forEach(this::close);
    blobs.close();
  }
}
