package dev.varve.db;

import dev.varve.disk.Failures;
import dev.varve.error.VarveException;
import dev.varve.feed.ChangeFeeds;
import dev.varve.keyspace.KeyspaceRegistry;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.memtable.RangeTombstoneTree;
import dev.varve.task.StoreStatus;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a read-only store catch up with its writer. It keeps the tables that it has open, and
 * replays only the new records of a log. After a flush it starts a fresh memtable, as the writer
 * has.
 */
final class Refresher {
  /** A table that the writer has replaced, when the store had reached this sequence number. */
  private record Replaced(TableFile table, long sequence) {}

  private final PinnedStore files;
  private final TableCache tables;
  private final VersionSet versions;
  private final LongSupplier memtableBytes;
  private volatile LogReplay logs;

  /** What the current version was made from. Null while another manifest is pinned. */
  private @Nullable Manifest manifest;

  /**
   * A snapshot reads the tree of its own moment, so these wait until the older snapshots are
   * closed.
   */
  private final List<Replaced> keptForSnapshots = new ArrayList<>();

  Refresher(
      PinnedStore files,
      TableCache tables,
      VersionSet versions,
      LogReplay logs,
      LongSupplier memtableBytes) {
    this.files = files;
    this.tables = tables;
    this.versions = versions;
    this.logs = logs;
    this.memtableBytes = memtableBytes;
  }

  /** If it throws, the store shows a moment between the old one and the present. */
  void refresh(
      CommitQueue commits, ChangeFeeds feeds, KeyspaceRegistry keyspaces, StoreStatus status) {
    Memtable before = versions.current().active();
    RangeTombstoneTree deletedBefore = before.rangeTombstones();
    try {
      // The two locks keep a copy of the store and a verification from seeing the files change.
      commits.runExclusively(
          switcher -> {
            status.checkOpen();
            versions.withManifestLocked(this::catchUp);
            Failures.warnOnly(feeds::load);
          });
    } finally {
      // Dropping a keyspace deletes a range, which shows in the memtable until that is replaced.
      if (!versions.current().active().equals(before)
          || !before.rangeTombstones().equals(deletedBefore)) {
        keyspaces.forgetDropped();
      }
    }
  }

  private void catchUp() {
    Version version = versions.current().version();
    if (manifest != null
        && files.pinLogs(manifest.files())
        && keptForSnapshots.stream().noneMatch(this::isUnused)) {
      try {
        logs.replay(files.pinned, manifest.files().logs(), version);
      } finally {
        versions.catchUp(logs.memtable, version, List.of());
      }
    } else {
      manifest = null;
      Set<Path> inUse = tables.files();
      Manifest newest = files.pin(inUse::contains);
      install(newest, version);
      manifest = newest;
    }
  }

  private void install(Manifest newest, Version old) {
    VersionEdit edit = newest.files();
    if (versions.storeId() != null && !versions.storeId().equals(edit.storeId())) {
      throw replaced();
    }
    Map<Long, TableFile> gone = new HashMap<>();
    old.tables().forEach(table -> gone.put(table.number(), table));
    List<TableFile> added = new ArrayList<>();
    Version next;
    LogReplay replay;
    try {
      next =
          old.replacedBy(edit.byLevel(entry -> take(entry, gone, added)), edit.flushedSequence());
      replay = logs.canGoOnWith(edit) ? logs : new LogReplay(newest, memtableBytes.getAsLong());
      replay.replay(files.pinned, edit.logs(), next);
    } catch (RuntimeException | Error e) {
      added.forEach(tables::delete);
      throw e;
    }
    logs = replay;
    // No snapshot can be taken meanwhile. A read through one that is closed has pinned an older
    // version.
    synchronized (versions.snapshots()) {
      gone.values()
          .forEach(table -> keptForSnapshots.add(new Replaced(table, versions.lastSequence())));
      List<TableFile> unused =
          keptForSnapshots.stream().filter(this::isUnused).map(Replaced::table).toList();
      keptForSnapshots.removeIf(this::isUnused);
      versions.catchUp(replay.memtable, next, unused);
    }
  }

  /** The open table for an entry of the new manifest, which it takes out of {@code gone}. */
  private TableFile take(
      VersionEdit.TableEntry entry, Map<Long, TableFile> gone, List<TableFile> added) {
    TableFile table = gone.remove(entry.number());
    if (table == null) {
      table = tables.addListed(entry);
      added.add(table);
    } else if (table.bytes() != entry.bytes()
        || (entry.properties() != null && !table.properties().isSameAs(entry.properties()))) {
      throw replaced();
    }
    return table;
  }

  private boolean isUnused(Replaced replaced) {
    return versions.snapshots().count() == 0 || versions.snapshots().oldest() > replaced.sequence;
  }

  private VarveException replaced() {
    return new VarveException(
        "another store has taken the place of the one in "
            + files.pinned.path()
            + "; open it again");
  }

  long logBytes() {
    return logs.logBytes();
  }
}
