package dev.varve.sstable;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.PrefixExtractor;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.util.List;

final class Tables {
  static final Path FILE = Path.of("/1.sst");

  private Tables() {}

  static SimulatedDisk write(List<KeyVersion> versions) {
    return write(versions, CompressionType.LZ4);
  }

  static SimulatedDisk write(List<KeyVersion> versions, CompressionType compression) {
    SimulatedDisk disk = new SimulatedDisk();
    try (WritableFile file = disk.create(FILE)) {
      TableWriter writer =
          new TableWriter(
              file,
              new TableOptions(
                  FilterKind.BLOOM, 10, PrefixExtractor.Rules.NONE, 10, compression, 64 << 10));
      InternalCursor entries = new ListCursor(versions, Direction.FORWARD);
      for (boolean more = entries.seek(new byte[0]); more; more = entries.next()) {
        writer.add(entries);
      }
      writer.finish(number -> null);
    }
    return disk;
  }

  static Table open(SimulatedDisk disk, PartitionCache cache) {
    ReadableFile file = disk.open(FILE, false);
    return new Table(file, TableProperties.read(file), cache);
  }

  static Table of(List<KeyVersion> versions) {
    return open(write(versions), new PartitionCache(1 << 20));
  }
}
