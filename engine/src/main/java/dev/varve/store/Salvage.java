package dev.varve.store;

import dev.varve.api.SalvageReport;
import dev.varve.base.Cursor;
import dev.varve.compaction.Destination;
import dev.varve.compaction.RunWriter;
import dev.varve.compaction.Shape;
import dev.varve.disk.Disk;
import dev.varve.error.VarveException;
import dev.varve.sstable.PartCache;
import dev.varve.sstable.TableProperties;
import dev.varve.tree.Levels;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Copies what can still be read of a store into a new one, as one merge of all its tables and logs.
 * The new manifest is written last, so a half-made copy never opens as a store.
 */
public final class Salvage {
  private Salvage() {}

  public static SalvageReport run(Path damaged, Path copy, Settings settings, Disk disk) {
    StoreDirectory source = new StoreDirectory(disk, damaged);
    StoreDirectory target = new StoreDirectory(disk, copy);
    if (copy.toAbsolutePath().normalize().startsWith(damaged.toAbsolutePath().normalize())) {
      throw new VarveException("cannot salvage into " + copy + ": it lies inside " + damaged);
    }
    Disk.Lock sourceLock = lockWithoutChange(source);
    try (sourceLock;
        Wreck wreck = new Wreck(source)) {
      Premises.createEmpty(target);
      long entries = write(wreck.entries(settings.memtableBytes()), target, settings);
      return new SalvageReport(entries, wreck.losses());
    }
  }

  /** If there is no lock file nobody has the store open, and creating one would be a change. */
  private static Disk.Lock lockWithoutChange(StoreDirectory source) {
    Path lock = source.file(StoreDirectory.LOCK);
    return source.disk().exists(lock) && source.disk().canWrite(source.path())
        ? source.disk().lock(lock)
        : () -> {};
  }

  private static long write(Cursor entries, StoreDirectory target, Settings settings) {
    AtomicLong numbers = new AtomicLong(1);
    try (OpenTables tables = new OpenTables(target, new PartCache(0), -1)) {
      // With no snapshots and nothing below, every entry is stored at sequence number 0.
      RunWriter writer = new RunWriter(target, tables, numbers::getAndIncrement, new Timeline(0));
      List<TableFile> run =
          writer.write(
              entries,
              Destination.alone(settings.filter()),
              new Shape(settings.memtableBytes())::isFull);
      Levels levels = Levels.EMPTY.with(List.of(), run, 0);
      ManifestFile.write(target, Manifest.of(0, numbers.get(), List.of(), levels));
      return levels.sum(TableProperties::keys);
    }
  }
}
