package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.disk.WritableFile;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableWriter;
import dev.varve.tree.Levels;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes the entries that are still needed as a run of synced tables, for flush and compaction. */
public final class RunWriter {
  private static final long NONE = -1;

  private final StoreDirectory directory;
  private final OpenTables openTables;
  private final LongSupplier fileNumbers;
  private final Timeline timeline;
  private final LongSupplier clock;

  public RunWriter(
      StoreDirectory directory,
      OpenTables openTables,
      LongSupplier fileNumbers,
      Timeline timeline,
      LongSupplier clock) {
    this.clock = clock;
    this.directory = directory;
    this.openTables = openTables;
    this.fileNumbers = fileNumbers;
    this.timeline = timeline;
  }

  /** Writes a memtable as one table on top of the levels, or as none if nothing in it is needed. */
  public List<TableFile> flush(Memtable memtable, Levels levels, FilterPolicy filter) {
    return write(
        memtable.allVersions(), Destination.ofFlush(memtable, levels, filter), table -> false);
  }

  /** Writes all of the source. */
  public List<TableFile> write(
      Cursor source, Destination destination, Predicate<TableWriter> isFull) {
    return write(source, Bytes.empty(), null, destination, isFull);
  }

  /**
   * Writes the keys from {@code start} up to {@code end}, and returns the open tables, which no
   * manifest lists yet. If it throws, it leaves none behind.
   *
   * @param isFull says when to start another table; it may throw to abandon the work
   */
  List<TableFile> write(
      Cursor source,
      byte[] start,
      byte @Nullable [] end,
      Destination destination,
      Predicate<TableWriter> isFull) {
    Horizon horizon = new Horizon(timeline.snapshots(), destination.durable(), clock.getAsLong());
    Cursor entries = new Survivors(source, end, horizon, new Underlay(destination.olderRuns()));
    List<TableFile> tables = new ArrayList<>();
    long unfinished = NONE;
    try {
      for (boolean more = entries.seek(start); more; unfinished = NONE) {
        unfinished = fileNumbers.getAsLong();
        more = writeTable(unfinished, entries, destination, horizon, isFull);
        tables.add(openTables.openNew(unfinished));
      }
      return tables;
    } catch (RuntimeException | Error e) {
      discard(tables);
      if (unfinished != NONE) {
        directory.discard(directory.table(unfinished));
      }
      throw e;
    }
  }

  /** Deletes tables that will never be listed. */
  void discard(List<TableFile> tables) {
    for (TableFile table : tables) {
      openTables.close(table);
      directory.discard(directory.table(table.number()));
    }
  }

  /**
   * Returns whether entries are left. A key's versions stay together, as a lookup asks one table.
   */
  private boolean writeTable(
      long number,
      Cursor entries,
      Destination destination,
      Horizon horizon,
      Predicate<TableWriter> isFull) {
    try (WritableFile file = directory.disk().create(directory.table(number))) {
      TableWriter table =
          new TableWriter(file, destination.filterKind(), destination.filterBitsPerKey());
      boolean more;
      do {
        table.add(entries);
        more = entries.next();
      } while (more && (!isFull.test(table) || table.continuesKey(entries)));
      table.finish(horizon.erasedThrough());
      file.sync();
      return more;
    }
  }
}
