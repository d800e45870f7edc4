package dev.varve.version;

import dev.varve.task.BackgroundJob;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Deletes the tables that compaction has replaced, once no reader can reach them. Reading a table
 * that has been unmapped would kill the JVM, so a table is closed only when every {@link Version}
 * that had it has lost its last reference.
 */
public final class ObsoleteFiles {
  /**
   * The versions numbered from its {@code firstVersion} to just before {@code replacedIn} have this
   * table.
   */
  private record Obsolete(TableFile table, long replacedIn) {}

  private final TableCache tables;
  private final Scheduler scheduler;
  private final BackgroundJob job;
  private final Mutex deleting;
  private final Queue<Version> versions = new ConcurrentLinkedQueue<>();
  private final Queue<Obsolete> waiting = new ConcurrentLinkedQueue<>();

  ObsoleteFiles(TableCache tables, Scheduler scheduler, StoreStatus status) {
    this.tables = tables;
    this.scheduler = scheduler;
    this.deleting = scheduler.newMutex(false);
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, this::deleteUnused);
  }

  /** Must be called before readers can get hold of the version. */
  void track(Version version) {
    versions.removeIf(old -> old.references.get() == 0);
    versions.add(version);
  }

  /** Notes the edit that made a version, once that is durable and current. */
  void add(List<TableFile> removed, List<TableFile> added, long version) {
    Set<TableFile> moved = Set.copyOf(added);
    removed.stream()
        .filter(table -> !moved.contains(table))
        .forEach(table -> waiting.add(new Obsolete(table, version)));
  }

  /** Looks again, since a version has lost its last reference. */
  void deleteSoon() {
    if (!waiting.isEmpty()) {
      job.request();
    }
    scheduler.signal();
  }

  /** Deletes on the calling thread. A table that cannot be deleted is tried again the next time. */
  public void deleteUnused() {
    deleting.runLocked(
        () -> waiting.removeIf(obsolete -> !isInUse(obsolete) && tables.delete(obsolete.table)));
  }

  private boolean isInUse(Obsolete obsolete) {
    return versions.stream()
        .anyMatch(
            version ->
                version.references.get() > 0
                    && version.number >= obsolete.table.firstVersion
                    && version.number < obsolete.replacedIn);
  }

  public boolean isAnyVersionInUse() {
    return versions.stream().anyMatch(version -> version.references.get() > 0);
  }

  public BackgroundJob job() {
    return job;
  }
}
