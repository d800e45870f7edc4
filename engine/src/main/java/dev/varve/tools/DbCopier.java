package dev.varve.tools;

import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.api.FlushReason;
import dev.varve.api.PendingCheckpoint;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.TableSettings;
import dev.varve.disk.Disk;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.MemoryDisk;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.read.OpenReads;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.TableCache;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Makes checkpoints and backups of an open store, while its writes and compactions go on. */
public final class DbCopier {
  private final VersionSet versions;
  private final TableCache tables;
  private final TableSettings settings;
  private final CommitQueue commits;
  private final Runnable flush;
  private final Scheduler scheduler;
  private final StoreStatus status;

  public DbCopier(
      VersionSet versions,
      TableCache tables,
      TableSettings settings,
      CommitQueue commits,
      Runnable flush,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.tables = tables;
    this.settings = settings;
    this.commits = commits;
    this.flush = flush;
    this.scheduler = scheduler;
    this.status = status;
  }

  public void checkpoint(Path path) {
    StoreDirectory target = outside(requireNonNull(path, "directory"));
    target.checkEmpty();
    if (!status.isReadOnly()) {
      flush.run();
    }
    withFiles(
        status.isReadOnly(),
        state -> {
          // A refresh adds to the memtable of a read-only store, under the write lock.
          StoreCopy.checkpoint(
              tables.directory(),
              versions.identity(),
              state.version(),
              writer ->
                  status.isReadOnly()
                      ? commits.exclusively(
                          switcher -> Flusher.writeOnTop(writer, state.active(), state.version()))
                      : state.version(),
              target,
              settings);
          return target;
        });
  }

  /**
   * Only one memtable is frozen at a time. So if the writes so far are frozen, the version that
   * their flush installs has all of them and no later one.
   */
  public PendingCheckpoint beginCheckpoint(OpenReads reads) {
    return new Pending(
        reads,
        commits.exclusively(
            switcher -> {
              switcher.freeze(FlushReason.REQUESTED);
              return versions.referenceOnceFlushed();
            }));
  }

  private final class Pending implements PendingCheckpoint {
    private final CompletableFuture<Version> flushed;
    private final OpenReads.Hold hold;

    @SuppressWarnings("FutureReturnValueIgnored") // A release never fails.
    Pending(OpenReads reads, CompletableFuture<Version> flushed) {
      VersionSet owner = versions;
      this.flushed = flushed;
      this.hold = reads.hold(OpenReads.Kind.OTHER, this, () -> flushed.thenAccept(owner::release));
    }

    @Override
    public void writeTo(Path path) {
      StoreDirectory target = outside(requireNonNull(path, "directory"));
      hold.beginStep();
      try {
        status.await(flushed::isDone);
        Version version = flushed.join();
        withFiles(
            false,
            unused -> {
              StoreCopy.checkpoint(
                  tables.directory(),
                  versions.identity(),
                  version,
                  writer -> version,
                  target,
                  settings);
              return target;
            });
      } finally {
        hold.endStep(false);
      }
    }

    @Override
    public void close() {
      hold.close("the checkpoint is closed");
    }
  }

  public BackupInfo backup(Path path) {
    try (BackupRepository repository =
        BackupRepository.openToAdd(
            outside(requireNonNull(path, "repository")), scheduler, status::checkOpen)) {
      Backup backup =
          new Backup(repository, versions.identity(), tables, settings, status::checkOpen);
      boolean flushed = !status.isReadOnly() && tryFlush();
      // Without a flush, the memtables go straight into the repository.
      return withFiles(
          !flushed,
          state ->
              backup.copy(
                  state.version(),
                  flushed
                      ? state.version()
                      : commits.exclusively(switcher -> backup.withMemtables(state))));
    }
  }

  private boolean tryFlush() {
    try {
      flush.run();
      return true;
    } catch (VarveException e) {
      return false;
    }
  }

  /** Another directory. For a store in memory it is on the real disk. */
  private StoreDirectory outside(Path path) {
    status.checkOpen();
    Disk disk = tables.directory().disk();
    return new StoreDirectory(disk instanceof MemoryDisk ? new LocalDisk() : disk, path);
  }

  /** The state's files stay, and closing waits, until the work has ended. */
  private <T> T withFiles(boolean needsMemtables, Function<ReadState, T> work) {
    status.beginFileWork();
    try (VersionSet.Pin pin = needsMemtables ? versions.pin() : versions.pinTables()) {
      return work.apply(pin.state());
    } finally {
      status.endFileWork();
    }
  }
}
