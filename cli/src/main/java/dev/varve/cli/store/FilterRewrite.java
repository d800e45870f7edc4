package dev.varve.cli.store;

import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.disk.WritableFile;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.FilterKind;
import dev.varve.sstable.PartitionCache;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableWriter;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.StoreDirectory;
import java.nio.file.Path;
import java.util.List;

/**
 * Copies a closed store with other filters in the same tables, so that two settings can be compared
 * on one tree. The engine itself changes a table's filter only when it compacts the table.
 */
final class FilterRewrite {
  private FilterRewrite() {}

  static void copy(StoreDirectory from, StoreDirectory to, double bitsPerKey) {
    Manifest old = ManifestFile.read(from);
    to.disk().createDirectory(to.path());
    List<List<Manifest.TableEntry>> runs =
        old.runs().stream()
            .map(run -> run.stream().map(table -> copy(table, from, to, bitsPerKey)).toList())
            .toList();
    ManifestFile.write(
        to,
        new Manifest(
            old.flushedSequence(),
            old.nextFileNumber(),
            List.of(),
            old.level0Runs(),
            runs,
            old.deletions()));
  }

  private static Manifest.TableEntry copy(
      Manifest.TableEntry entry, StoreDirectory from, StoreDirectory to, double bitsPerKey) {
    Path copy = to.table(entry.number());
    try (Table table = Table.open(from.openListed(entry, false), new PartitionCache(0));
        WritableFile file = to.disk().create(copy)) {
      TableWriter writer =
          new TableWriter(file, bitsPerKey == 0 ? FilterKind.NONE : FilterKind.BLOOM, bitsPerKey);
      Cursor versions =
          table.cursor(Direction.FORWARD, ReadPattern.once(1, Long.MAX_VALUE), new BlockReader());
      for (boolean more = versions.seek(Bytes.empty()); more; more = versions.next()) {
        writer.add(versions);
      }
      writer.finish(table.properties().erasedThrough());
    }
    return new Manifest.TableEntry(entry.number(), copy.toFile().length(), entry.span());
  }
}
