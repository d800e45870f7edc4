package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.disk.WritableFile;
import dev.varve.sstable.FilterKind;
import dev.varve.sstable.TableWriter;
import dev.varve.tree.OpenTables;
import dev.varve.tree.Run;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Writes the entries that are still needed as a run of synced tables, for flush and compaction. */
public final class RunWriter {
  private final StoreDirectory directory;
  private final OpenTables openTables;
  private final LongSupplier fileNumbers;
  private final Timeline timeline;
  private final FilterPolicy filters;

  public RunWriter(
      StoreDirectory directory,
      OpenTables openTables,
      LongSupplier fileNumbers,
      Timeline timeline,
      FilterPolicy filters) {
    this.directory = directory;
    this.openTables = openTables;
    this.fileNumbers = fileNumbers;
    this.timeline = timeline;
    this.filters = filters;
  }

  /**
   * Returns the open tables, which no manifest lists yet. If it throws, it leaves none behind.
   *
   * @param olderRuns the runs that will lie below the result
   * @param isFull says when to start another table; it may throw to abandon the work
   */
  public List<TableFile> write(Cursor source, List<Run> olderRuns, Predicate<TableWriter> isFull) {
    Cursor entries = new Survivors(source, timeline.snapshots(), new Underlay(olderRuns));
    List<Long> numbers = new ArrayList<>();
    List<TableFile> tables = new ArrayList<>();
    try {
      for (boolean more = entries.seek(Bytes.empty()); more; ) {
        long number = fileNumbers.getAsLong();
        numbers.add(number);
        more = writeTable(number, entries, isFull);
        tables.add(openTables.openNew(number));
      }
      return tables;
    } catch (RuntimeException | Error e) {
      tables.forEach(openTables::close);
      numbers.forEach(number -> directory.discard(directory.table(number)));
      throw e;
    }
  }

  /**
   * Returns whether entries are left. A key's versions stay together, as a lookup asks one table.
   */
  private boolean writeTable(long number, Cursor entries, Predicate<TableWriter> isFull) {
    try (WritableFile file = directory.disk().create(directory.table(number))) {
      TableWriter table =
          new TableWriter(file, FilterKind.valueOf(filters.type().name()), filters.bitsPerKey());
      boolean more;
      do {
        table.add(entries);
        more = entries.next();
      } while (more && (!isFull.test(table) || table.continuesKey(entries)));
      table.finish();
      file.sync();
      return more;
    }
  }
}
