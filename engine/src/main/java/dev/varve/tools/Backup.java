package dev.varve.tools;

import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.api.FileAccess;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.OutputWriter;
import dev.varve.compaction.TableSettings;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.PartitionCache;
import dev.varve.tools.BackupDescriptor.Content;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.ReadState;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Copies one version of a store into a {@link BackupRepository}.
 *
 * <p>A table has a random identity and never changes. So if an earlier backup has that table, this
 * one takes over its hash, and those of its blob files, without reading them. Any other file is
 * hashed, and if the repository lacks it, checked as by {@link Verifier} and copied.
 */
public final class Backup {
  private record Identity(long id, long number, long bytes) {
    Identity(VersionEdit.TableEntry table) {
      this(requireNonNull(table.properties()).id(), table.number(), table.bytes());
    }
  }

  private final BackupRepository repository;
  private final TableCache tables;
  private final TableSettings settings;
  private final Runnable checkOpen;
  private final Map<String, Content> files = new HashMap<>();
  private long copiedBytes;

  /** {@code checkOpen} is called now and then, and may throw to stop the work. */
  public Backup(
      BackupRepository repository, TableCache tables, TableSettings settings, Runnable checkOpen) {
    this.repository = repository;
    this.tables = tables;
    this.settings = settings;
    this.checkOpen = checkOpen;
  }

  /**
   * Puts the memtables into the repository as tables, and returns the state's version with those on
   * top.
   */
  public Version withMemtables(ReadState state) {
    repository.clearIncoming();
    repository.incoming.create();
    Version version = state.version();
    try (TableCache made =
        new TableCache(repository.incoming, new PartitionCache(0), null, FileAccess.POSITIONAL)) {
      OutputWriter writer =
          new OutputWriter(
              made,
              new AtomicLong(StoreCopy.numberAfter(version))::getAndIncrement,
              settings.withoutBlobs());
      for (int i = state.memtables().size() - 1; i >= 0; i--) {
        Memtable memtable = state.memtables().get(i);
        List<TableFile> flushed =
            Flusher.buildTable(
                writer,
                memtable,
                memtable.allVersions(),
                version,
                new long[0],
                0,
                settings.sizes());
        flushed.forEach(table -> addTable(made, table));
        version =
            version.with(
                List.of(),
                flushed,
                0,
                Math.max(version.flushedSequence(), memtable.lastSequence()));
      }
    }
    repository.clearIncoming();
    return version;
  }

  /**
   * Makes the backup of {@code whole}, which is {@code stored} or what {@link #withMemtables} made
   * of that.
   */
  public BackupInfo copy(Version stored, Version whole) {
    Set<Identity> wanted =
        stored.entries().stream()
            .map(Identity::new)
            .filter(table -> table.id != 0)
            .collect(Collectors.toCollection(HashSet::new));
    for (BackupDescriptor earlier : repository.readable()) {
      List<VersionEdit.TableEntry> shared =
          earlier.manifest().added().stream()
              .filter(table -> wanted.remove(new Identity(table)))
              .toList();
      new VersionEdit(0, 0, List.of(), List.of(), shared)
          .dataFileNames()
          .forEach(name -> files.put(name, requireNonNull(earlier.files().get(name))));
    }
    files.values().removeIf(content -> !repository.has(content));
    for (BlobFileUsage usage : stored.blobFiles()) {
      add(
          tables,
          StoreDirectory.blobName(usage.file().number()),
          () -> Verifier.verifyBlobFile(tables, usage.file(), checkOpen));
    }
    stored.tables().forEach(table -> addTable(tables, table));
    VersionEdit manifest =
        new VersionEdit(
            whole.flushedSequence(),
            StoreCopy.numberAfter(whole),
            List.of(),
            List.of(),
            whole.entries());
    return repository.commit(tables.directory().path(), copiedBytes, manifest, files);
  }

  private void addTable(TableCache from, TableFile table) {
    add(
        from,
        StoreDirectory.tableName(table.number()),
        () -> Verifier.verifyTable(from, table, checkOpen));
  }

  private void add(TableCache from, String name, Runnable verify) {
    StoreDirectory directory = from.directory();
    if (!files.containsKey(name)) {
      Content content = repository.contentOf(directory.disk(), directory.file(name), null);
      if (!repository.has(content)) {
        verify.run();
        repository.add(directory.disk(), directory.file(name), content);
        copiedBytes += content.bytes();
      }
      files.put(name, content);
    }
  }
}
