package dev.varve.tools;

import dev.varve.api.FileAccess;
import dev.varve.compaction.OutputWriter;
import dev.varve.compaction.TableSettings;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.manifest.ManifestWriter;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoreIdentity;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A new store that is made table by table: a checkpoint, a restored backup, or what salvage
 * rescues. Its manifest comes last, and until then a marker file keeps the directory from passing
 * for an empty one.
 */
public final class StoreCopy implements AutoCloseable {
  static final String UNFINISHED = "UNFINISHED";
  private static final int COPY_BYTES = 256 << 10;

  final OutputWriter writer;

  private final StoreDirectory directory;
  private final Disk.Lock lock;
  private final StoredSettings settings;

  private final TableCache tables;
  private final AtomicLong nextFileNumber;

  StoreCopy(StoreDirectory directory, long firstFileNumber, TableSettings settings) {
    directory.checkEmpty();
    directory.create();
    directory.disk().create(directory.file(UNFINISHED)).close();
    directory.sync();
    this.directory = directory;
    this.settings = settings.stored();
    this.lock = directory.lock(false);
    this.tables = new TableCache(directory, new PartitionCache(0), null, FileAccess.POSITIONAL);
    this.nextFileNumber = new AtomicLong(firstFileNumber);
    this.writer = new OutputWriter(tables, nextFileNumber::getAndIncrement, settings);
  }

  /**
   * Copies the tables and blob files of a version. They never change, so a hard link is as good as
   * a copy.
   *
   * @param whole writes what is not in the tables, as a read-only store has it from its logs, and
   *     returns the version with that on top
   */
  public static void checkpoint(
      StoreDirectory source,
      @Nullable StoreIdentity identity,
      Version version,
      Function<OutputWriter, Version> whole,
      StoreDirectory target,
      TableSettings settings) {
    try (StoreCopy copy = new StoreCopy(target, numberAfter(version), settings)) {
      for (TableFile table : version.tables()) {
        linkOrCopy(source, target, StoreDirectory.tableName(table.number()));
      }
      copyBlobFiles(source, target, version);
      copy.finish(whole.apply(copy.writer), identity);
    }
  }

  /**
   * Copies the tables of a version with other filters and otherwise as they are, so that two
   * policies can be compared on one tree.
   */
  public static void withFilters(
      StoreDirectory source, Version version, StoreDirectory target, TableSettings settings) {
    try (StoreCopy copy = new StoreCopy(target, numberAfter(version), settings)) {
      copyBlobFiles(source, target, version);
      Map<Integer, List<TableFile>> levels = new HashMap<>();
      for (int run = 0; run < version.runCount(); run++) {
        for (TableFile table : version.run(run).tables()) {
          levels
              .computeIfAbsent(version.levelOf(run), level -> new ArrayList<>())
              .add(copy.writer.copy(table));
        }
      }
      copy.finish(Version.of(levels, version.flushedSequence()), null);
    }
  }

  static long numberAfter(Version version) {
    return LongStream.concat(
                version.tables().stream()
                    .mapToLong(table -> Math.max(table.epoch(), table.number())),
                version.blobFiles().stream().mapToLong(usage -> usage.file().number()))
            .max()
            .orElse(0)
        + 1;
  }

  private static void copyBlobFiles(StoreDirectory source, StoreDirectory target, Version version) {
    for (BlobFileUsage usage : version.blobFiles()) {
      linkOrCopy(source, target, StoreDirectory.blobName(usage.file().number()));
    }
  }

  private static void linkOrCopy(StoreDirectory source, StoreDirectory target, String name) {
    Path from = source.file(name);
    Path to = target.file(name);
    if (source.disk().link(from, to)) {
      return;
    }
    try (ReadableFile in = source.disk().open(from, false);
        WritableFile out = target.disk().create(to)) {
      forEachChunk(in, (chunk, length) -> out.append(chunk, 0, length));
      out.sync();
    }
  }

  static void forEachChunk(ReadableFile in, ObjIntConsumer<byte[]> visitor) {
    byte[] chunk = new byte[(int) Math.min(COPY_BYTES, in.size())];
    for (long at = 0; at < in.size(); at += COPY_BYTES) {
      int length = (int) Math.min(COPY_BYTES, in.size() - at);
      in.read(at, chunk, 0, length);
      visitor.accept(chunk, length);
    }
  }

  /** Only now does the copy open as a store. */
  void finish(Version version, @Nullable StoreIdentity source) {
    finish(
        new VersionEdit(
            version.flushedSequence(),
            nextFileNumber.get(),
            List.of(),
            List.of(),
            version.entries(),
            source,
            settings));
  }

  /** The copy goes its own way from here, so it never takes over the identity of its source. */
  void finish(VersionEdit files) {
    StoreIdentity source = files.identity();
    VersionEdit whole =
        files.ofStore(
            source == null ? StoreIdentity.create() : source.ofCopy(files.flushedSequence()),
            files.settings());
    try (ManifestWriter manifest =
        new ManifestWriter(directory, time -> LockSupport.parkNanos(time.toNanos()))) {
      manifest.commit(whole, () -> whole, 0);
    }
    directory.discard(directory.file(UNFINISHED));
  }

  @Override
  public void close() {
    try (lock) {
      tables.close();
    }
  }
}
