package dev.varve.version;

import dev.varve.api.FileAccess;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.PrefixExtractor;
import dev.varve.disk.WritableFile;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.TableOptions;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.TableWriter;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Small real tables on a simulated disk. */
public final class TestTables {
  private final StoreDirectory directory = new StoreDirectory(new SimulatedDisk(), Path.of("/"));
  private final TableCache cache =
      new TableCache(directory, new PartitionCache(1 << 20), null, FileAccess.POSITIONAL);
  private long number;

  public TableFile of(List<KeyVersion> versions) {
    try (WritableFile file = directory.disk().create(directory.table(++number))) {
      TableWriter writer =
          new TableWriter(
              file,
              new TableOptions(
                  FilterKind.BLOOM, 10, PrefixExtractor.Rules.NONE, 0, CompressionType.LZ4, 0));
      InternalCursor entries = new ListCursor(versions, Direction.FORWARD);
      for (boolean more = entries.seek(new byte[0]); more; more = entries.next()) {
        writer.add(entries);
      }
      TableProperties properties = writer.finish(cache.blobs()::info);
      return cache.add(number, number, writer.fileBytes(), properties);
    }
  }

  /** A table from the first letter of {@code range} to the last, of about that many bytes. */
  public TableFile spanning(String range, int bytes) {
    byte[] value = new byte[bytes];
    new Random(1).nextBytes(value);
    return of(
        List.of(
            KeyVersion.put(Samples.utf8(range.substring(0, 1)), 1, value),
            KeyVersion.put(Samples.utf8(range.substring(range.length() - 1)), 2, new byte[0])));
  }
}
