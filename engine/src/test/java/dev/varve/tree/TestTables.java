package dev.varve.tree;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.disk.WritableFile;
import dev.varve.sstable.FilterKind;
import dev.varve.sstable.PartitionCache;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableWriter;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import dev.varve.testkit.Version;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Small real tables on a simulated disk. */
public final class TestTables {
  private final SimulatedDisk disk = new SimulatedDisk();
  private final PartitionCache cache = new PartitionCache(1 << 20);
  private long number;

  public TableFile of(List<Version> versions) {
    Path path = Path.of("/" + ++number);
    try (WritableFile file = disk.create(path)) {
      TableWriter writer = new TableWriter(file, FilterKind.BLOOM, 10);
      Cursor entries = new ListCursor(versions, Direction.FORWARD);
      for (boolean more = entries.seek(new byte[0]); more; more = entries.next()) {
        writer.add(entries);
      }
      writer.finish(0);
    }
    return new TableFile(number, Table.open(disk.open(path, false), cache));
  }

  /** A table from the first letter of {@code range} to the last, of about that many bytes. */
  public TableFile spanning(String range, int bytes) {
    byte[] value = new byte[bytes];
    new Random(1).nextBytes(value);
    return of(
        List.of(
            Version.put(Samples.utf8(range.substring(0, 1)), 1, value),
            Version.put(Samples.utf8(range.substring(range.length() - 1)), 2, new byte[0])));
  }
}
