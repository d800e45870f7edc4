package dev.varve.store;

import dev.varve.api.FilterPolicy;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.memtable.Memtable;
import dev.varve.tree.Levels;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a store of a view's tables in another directory. Tables never change, so a hard link is as
 * good as a copy.
 */
final class Checkpoint {
  private static final int COPY_BYTES = 256 << 10;

  private Checkpoint() {}

  /** {@code unflushed} is what a read-only store has from its logs; a writer has flushed. */
  static void write(
      StoreDirectory source,
      StoreDirectory target,
      Levels levels,
      @Nullable Memtable unflushed,
      FilterPolicy filter,
      LongSupplier clock) {
    long lastNumber = levels.tables().stream().mapToLong(TableFile::number).max().orElse(0);
    try (StoreCopy copy = new StoreCopy(target, lastNumber + 1, clock)) {
      for (TableFile table : levels.tables()) {
        linkOrCopy(target.disk(), source.table(table.number()), target.table(table.number()));
      }
      copy.finish(levels, unflushed, filter);
    }
  }

  private static void linkOrCopy(Disk disk, Path from, Path to) {
    if (disk.link(from, to)) {
      return;
    }
    try (ReadableFile in = disk.open(from, false);
        WritableFile out = disk.create(to)) {
      byte[] chunk = new byte[COPY_BYTES];
      for (long at = 0; at < in.size(); at += COPY_BYTES) {
        int length = (int) Math.min(COPY_BYTES, in.size() - at);
        in.read(at, chunk, 0, length);
        out.append(chunk, 0, length);
      }
      out.sync();
    }
  }
}
