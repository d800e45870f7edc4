package dev.varve.store;

import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import dev.varve.compaction.RunWriter;
import dev.varve.disk.Disk;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.PartitionCache;
import dev.varve.tree.Levels;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.Timeline;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A new store that is made by writing its tables, for a checkpoint or a salvage. Its manifest comes
 * last, and until then a file in it keeps the directory from passing for an empty one.
 */
final class StoreCopy implements AutoCloseable {
  private static final String UNFINISHED = "UNFINISHED";

  /** Writes tables with no regard for snapshots, of which a copy has none. */
  final RunWriter writer;

  private final StoreDirectory directory;
  private final Disk.Lock lock;
  private final OpenTables tables;
  private final AtomicLong nextFileNumber;

  StoreCopy(StoreDirectory directory, long firstFileNumber, LongSupplier clock) {
    Premises.createEmpty(directory);
    directory.disk().create(directory.file(UNFINISHED)).close();
    directory.sync();
    this.directory = directory;
    this.lock = directory.disk().lock(directory.file(StoreDirectory.LOCK), false);
    this.tables = new OpenTables(directory, new PartitionCache(0), FileAccess.POSITIONAL);
    this.nextFileNumber = new AtomicLong(firstFileNumber);
    this.writer =
        new RunWriter(directory, tables, nextFileNumber::getAndIncrement, new Timeline(0), clock);
  }

  /** Puts the memtable on top of the levels. Only now does the copy open as a store. */
  void finish(Levels levels, @Nullable Memtable top, FilterPolicy filter) {
    Levels all = top == null ? levels : levels.withFlushed(writer.flush(top, levels, filter), top);
    ManifestFile.write(directory, Manifest.of(nextFileNumber.get(), List.of(), all));
    directory.discard(directory.file(UNFINISHED));
  }

  @Override
  public void close() {
    try (lock) {
      tables.close();
    }
  }
}
