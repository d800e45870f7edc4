package dev.varve.store;

import dev.varve.api.SalvageReport;
import dev.varve.compaction.Destination;
import dev.varve.compaction.RunWriter;
import dev.varve.compaction.Shape;
import dev.varve.disk.Disk;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.PartCache;
import dev.varve.tree.Levels;
import dev.varve.tree.Manifest;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import dev.varve.write.Batches;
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
    Disk.Lock sourceLock = Premises.lockToRead(source);
    try (sourceLock;
        Wreck wreck = new Wreck(source);
        OpenTables tables = new OpenTables(target, new PartCache(0), -1)) {
      Premises.beginCopy(target);
      AtomicLong numbers = new AtomicLong(1);
      // With no snapshots and nothing below, every entry is stored at sequence number 0. The clock
      // stands still, so expiry is left to whoever opens the copy.
      RunWriter writer =
          new RunWriter(target, tables, numbers::getAndIncrement, new Timeline(0), () -> 0);
      Census census = new Census(wreck.entries(settings.memtableBytes()));
      List<TableFile> run =
          writer.write(
              census,
              Destination.alone(settings.filter()),
              new Shape(settings.memtableBytes())::isFull);
      Levels levels = Levels.EMPTY.with(List.of(), run, 0);

      Memtable names = new Memtable(0);
      Batches.apply(census.repairs().encode(() -> 0), 0, names);
      levels =
          levels.withFlushed(
              writer.write(
                  names.allVersions(),
                  Destination.ofFlush(names, levels, settings.filter()),
                  table -> false),
              names);
      Premises.finishCopy(target, Manifest.of(numbers.get(), List.of(), levels));
      return new SalvageReport(census.entries(), wreck.losses(census.names()));
    }
  }
}
