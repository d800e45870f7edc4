package dev.varve.store;

import dev.varve.api.SalvageReport;
import dev.varve.compaction.Destination;
import dev.varve.compaction.Shape;
import dev.varve.disk.Disk;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.tree.Levels;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.write.Batches;
import java.nio.file.Path;
import java.util.List;

/**
 * Copies what can still be read of a store into a new one, as one merge of all its tables and logs.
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
    // The copy's clock stands still, so expiry is left to whoever opens it.
    try (sourceLock;
        Wreck wreck = new Wreck(source);
        StoreCopy rescued = new StoreCopy(target, 1, () -> 0)) {
      Census census = new Census(wreck.entries(settings.memtableBytes()));
      // With no snapshots and nothing below, every entry is stored at sequence number 0.
      List<TableFile> run =
          rescued.writer.write(
              census,
              Destination.alone(settings.filter()),
              new Shape(settings.memtableBytes())::isFull);
      Memtable names = new Memtable(0);
      Batches.apply(census.repairs().encode(() -> 0), 0, names);
      rescued.finish(Levels.EMPTY.with(List.of(), run, Levels.NEW_LEVEL), names, settings.filter());
      return new SalvageReport(census.entries(), wreck.losses.list(census.names()));
    }
  }
}
