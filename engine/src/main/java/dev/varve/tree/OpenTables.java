package dev.varve.tree;

import dev.varve.api.FileAccess;
import dev.varve.base.RangeDeletions;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.VarveException;
import dev.varve.sstable.PartitionCache;
import dev.varve.sstable.Table;
import dev.varve.task.Health;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Opens tables, chooses how each is read, and owns them until they are closed. */
public final class OpenTables implements AutoCloseable {
  private final StoreDirectory directory;
  private final PartitionCache cache;
  private final FileAccess access;
  private final Set<TableFile> open = ConcurrentHashMap.newKeySet();
  private final Set<TableFile> unmapped = ConcurrentHashMap.newKeySet();
  private final AtomicLong unmappedBytes = new AtomicLong();

  public OpenTables(StoreDirectory directory, PartitionCache cache, FileAccess access) {
    this.directory = directory;
    this.cache = cache;
    this.access = access;
  }

  /** Opens the tables that the manifest lists, and checks that they are the right ones. */
  public Levels openAll(Manifest manifest) {
    long storeBytes = manifest.tables().stream().mapToLong(Manifest.TableEntry::bytes).sum();
    boolean map = shouldMap(storeBytes);
    List<Run> runs = new ArrayList<>();
    for (List<Manifest.TableEntry> run : manifest.runs()) {
      runs.add(new Run(run.stream().map(entry -> openListed(entry, map)).toList()));
    }
    return new Levels(
        runs,
        manifest.level0Runs(),
        new Moment(manifest.flushedSequence(), RangeDeletions.of(manifest.deletions())));
  }

  private TableFile openListed(Manifest.TableEntry entry, boolean map) {
    TableFile table = adopt(entry.number(), directory.openListed(entry, map));
    if (!Arrays.equals(table.smallest(), entry.span().smallest())
        || !Arrays.equals(table.largest(), entry.span().largest())) {
      throw new CorruptionException(
          directory.table(entry.number()), 0, "it holds other keys than the manifest says");
    }
    return table;
  }

  /** Opens a table that has just been written. */
  public TableFile openNew(long number) {
    return adopt(
        number, directory.disk().open(directory.table(number), shouldMap(unmappedBytes.get())));
  }

  /** A store is mapped only if the rest of it would fit too. */
  private boolean shouldMap(long bytes) {
    return switch (access) {
      case AUTO -> bytes < LocalDisk.mappableBytes();
      case MAPPED -> true;
      case POSITIONAL -> false;
    };
  }

  private TableFile adopt(long number, ReadableFile file) {
    TableFile table = new TableFile(number, Table.open(file, cache));
    open.add(table);
    if (!file.isMapped()) {
      unmapped.add(table);
      unmappedBytes.addAndGet(table.bytes());
    }
    return table;
  }

  /** Closes a table that has no readers, unless it is closed already. */
  public void close(TableFile table) {
    if (open.remove(table)) {
      if (unmapped.remove(table)) {
        unmappedBytes.addAndGet(-table.bytes());
      }
      try {
        table.table().close();
      } catch (VarveException e) {
        Health.LOG.log(System.Logger.Level.WARNING, e.getMessage()); // Nothing was written to it.
      }
    }
  }

  @Override
  public void close() {
    open.forEach(this::close);
  }
}
