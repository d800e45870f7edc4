package dev.varve.store;

import dev.varve.api.FilterPolicy;
import dev.varve.compaction.Destination;
import dev.varve.compaction.RunWriter;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.PartCache;
import dev.varve.tree.Levels;
import dev.varve.tree.Manifest;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a store of a view's tables in another directory. Tables never change, so a hard link is as
 * good as a copy. The manifest comes last, and without it the directory does not open.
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

    Premises.beginCopy(target);
    Disk.Lock lock = target.disk().lock(target.file(StoreDirectory.LOCK), false);
    try (lock;
        OpenTables written = new OpenTables(target, new PartCache(0), -1)) {
      AtomicLong numbers = new AtomicLong(1);
      for (TableFile table : levels.tables()) {
        linkOrCopy(target.disk(), source.table(table.number()), target.table(table.number()));
        numbers.accumulateAndGet(table.number() + 1, Math::max);
      }
      Levels all = levels;
      if (unflushed != null && !unflushed.isEmpty()) {
        RunWriter writer =
            new RunWriter(target, written, numbers::getAndIncrement, new Timeline(0), clock);
        List<TableFile> top =
            writer.write(
                unflushed.allVersions(),
                Destination.ofFlush(unflushed, levels, filter),
                table -> false);
        all = levels.withFlushed(top, unflushed);
      }
      Premises.finishCopy(target, Manifest.of(numbers.get(), List.of(), all));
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
