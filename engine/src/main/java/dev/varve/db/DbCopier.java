package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.disk.Disk;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.MemoryDisk;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.tools.Backup;
import dev.varve.tools.BackupRepository;
import dev.varve.tools.StoreCopy;
import dev.varve.version.ReadState;
import dev.varve.version.TableCache;
import java.nio.file.Path;
import java.util.function.Function;

/** Makes checkpoints and backups of an open store, while its writes and compactions go on. */
public final class DbCopier {
  private final Db db;
  private final TableCache tables;
  private final CommitQueue commits;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean readOnly;

  DbCopier(
      Db db,
      TableCache tables,
      CommitQueue commits,
      Scheduler scheduler,
      StoreStatus status,
      boolean readOnly) {
    this.db = db;
    this.tables = tables;
    this.commits = commits;
    this.scheduler = scheduler;
    this.status = status;
    this.readOnly = readOnly;
  }

  public void checkpoint(Path path) {
    StoreDirectory target = outside(requireNonNull(path, "directory"));
    target.checkEmpty();
    if (!readOnly) {
      db.flush();
    }
    withFiles(
        state -> {
          StoreCopy.checkpoint(
              db.directory(),
              state.version(),
              readOnly ? state.active() : null,
              target,
              db.tableSettings());
          return target;
        });
  }

  public BackupInfo backup(Path path) {
    try (BackupRepository repository =
        BackupRepository.openToAdd(
            outside(requireNonNull(path, "repository")), scheduler, status::checkOpen)) {
      Backup backup =
          new Backup(
              repository, db.versions().storeId(), tables, db.tableSettings(), status::checkOpen);
      boolean flushed = !readOnly && tryFlush();
      // Without a flush, the memtables go straight into the repository.
      return withFiles(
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
      db.flush();
      return true;
    } catch (VarveException e) {
      return false;
    }
  }

  /** Another directory. For a store in memory it is on the real disk. */
  private StoreDirectory outside(Path path) {
    status.checkOpen();
    Disk disk = db.directory().disk();
    return new StoreDirectory(disk instanceof MemoryDisk ? new LocalDisk() : disk, path);
  }

  /** The state's files stay, and closing waits, until the work has ended. */
  private <T> T withFiles(Function<ReadState, T> work) {
    db.beginFileWork();
    try {
      ReadState state = db.versions().acquire();
      try {
        return work.apply(state);
      } finally {
        db.versions().release(state.version());
      }
    } finally {
      db.endFileWork();
    }
  }
}
