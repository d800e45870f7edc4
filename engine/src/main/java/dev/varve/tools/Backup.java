package dev.varve.tools;

import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.api.FileAccess;
import dev.varve.base.BlobReference;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.OutputWriter;
import dev.varve.compaction.TableSettings;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoreIdentity;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.TableVerifier;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.tools.BackupDescriptor.Content;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.ReadState;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Copies one version of a store into a {@link BackupRepository}.
 *
 * <p>Files never change, so a backup takes over the hashes of those that it shares with the backup
 * before it, its parent. Names prove nothing, since a restored store uses the same numbers for
 * other files. A table is known by its random identity, and a blob file by the references that lead
 * into it. Any other file is hashed, and if the repository lacks it, checked as by {@link Verifier}
 * and copied.
 */
public final class Backup {
  /** A blob's checksum and the bytes before it. */
  private static final int BLOB_END_BYTES = 64;

  private record Identity(long id, long number, long bytes) {
    Identity(VersionEdit.TableEntry table) {
      this(requireNonNull(table.properties()).id(), table.number(), table.bytes());
    }
  }

  private final BackupRepository repository;
  private final @Nullable StoreIdentity identity;
  private final TableCache tables;
  private final TableSettings settings;
  private final Runnable checkOpen;
  private final Map<String, Content> files = new HashMap<>();
  private long copiedBytes;

  /** {@code checkOpen} is called now and then, and may throw to stop the work. */
  public Backup(
      BackupRepository repository,
      @Nullable StoreIdentity identity,
      TableCache tables,
      TableSettings settings,
      Runnable checkOpen) {
    this.repository = repository;
    this.identity = identity;
    this.tables = tables;
    this.settings = settings;
    this.checkOpen = checkOpen;
  }

  /**
   * Writes the memtables into the repository as tables. Returns the state's version with those
   * tables added as its newest runs.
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
        version = Flusher.writeOnTop(writer, state.memtables().get(i), version);
      }
      for (int run = 0; run < version.runCount() - state.version().runCount(); run++) {
        version.run(run).tables().forEach(table -> addTable(made, table));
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
    repository
        .parentFor(tables.directory().path(), identity == null ? null : identity.id())
        .ifPresent(parent -> inherit(parent, stored));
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
            whole.entries(),
            identity,
            settings.stored());
    return repository.commit(tables.directory().path(), copiedBytes, manifest, files);
  }

  /** Reuses the hashes of files that the parent backup has too, so that they are not read again. */
  private void inherit(BackupDescriptor parent, Version stored) {
    for (BlobFileUsage usage : stored.blobFiles()) {
      inherit(parent, StoreDirectory.blobName(usage.file().number()), usage.file().bytes());
    }
    Set<Identity> known =
        parent.manifest().added().stream()
            .map(Identity::new)
            .filter(table -> table.id != 0) // A table of format 1 has no identity.
            .collect(Collectors.toSet());
    for (TableFile table : stored.tables()) {
      if (known.contains(new Identity(table.properties().id(), table.number(), table.bytes()))) {
        inherit(parent, StoreDirectory.tableName(table.number()), table.bytes());
      } else if (table.properties().blobs().stream()
          .anyMatch(use -> files.containsKey(StoreDirectory.blobName(use.file().number())))) {
        forgetBlobFilesThatDiffer(table);
      }
    }
  }

  private void inherit(BackupDescriptor parent, String name, long bytes) {
    Content content = parent.files().get(name);
    if (content != null && content.bytes() == bytes && repository.has(content)) {
      files.put(name, content);
    }
  }

  /**
   * The parent backup is known to hold the blobs of its own tables. A new table's blobs are
   * compared with the copy, and a blob file that differs is backed up again.
   */
  private void forgetBlobFilesThatDiffer(TableFile table) {
    Map<Long, List<BlobReference>> byFile = new HashMap<>();
    try (ReadableFile file = tables.openChecked(table, false)) {
      TableVerifier.run(
          file,
          checkOpen,
          blob -> byFile.computeIfAbsent(blob.file(), number -> new ArrayList<>()).add(blob));
    }
    byFile.forEach(
        (number, blobs) -> {
          String name = StoreDirectory.blobName(number);
          Content inherited = files.get(name);
          if (inherited != null && !hasBlobs(inherited, number, blobs)) {
            files.remove(name);
          }
        });
  }

  /**
   * Compares the end of each blob in the store's file and in the copy. The checksum alone would not
   * do: values of one length that end in their own CRC all have the same one.
   */
  private boolean hasBlobs(Content inherited, long number, List<BlobReference> blobs) {
    try (ReadableFile original = tables.blobs().openChecked(tables.blobs().info(number));
        ReadableFile copy = repository.openObject(inherited)) {
      return blobs.stream()
          .allMatch(
              blob -> {
                checkOpen.run();
                int length = Math.min(blob.length(), BLOB_END_BYTES);
                long offset = blob.offset() + blob.length() - length;
                return Arrays.equals(original.read(offset, length), copy.read(offset, length));
              });
    }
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
