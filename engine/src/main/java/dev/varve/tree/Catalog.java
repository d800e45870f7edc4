package dev.varve.tree;

import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * Owns the set of files that make up the store. Every change is made durable in the manifest, then
 * shown to readers, and only then may the files that it replaced be deleted.
 */
public final class Catalog {
  private final StoreDirectory directory;
  private final Views views;
  private final Sweeper sweeper;
  private final Health health;
  private final AtomicLong nextFileNumber;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Manifest.LogEntry> logs = new ArrayList<>();

  /** Takes over from the manifest that recovery read. */
  public Catalog(
      StoreDirectory directory, Manifest recovered, Views views, Sweeper sweeper, Health health) {
    this.directory = directory;
    this.views = views;
    this.sweeper = sweeper;
    this.health = health;
    this.nextFileNumber = new AtomicLong(recovered.nextFileNumber());
  }

  public long newFileNumber() {
    return nextFileNumber.getAndIncrement();
  }

  /** Records a new log, which must happen before its first record. */
  public void addLog(long number) {
    change(
        () -> {
          logs.add(Manifest.LogEntry.growing(number));
          write(views.current().levels());
        });
  }

  /** Notes that the newest log is complete. It is recorded with the next change. */
  public void sealLog(Manifest.LogEntry sealed) {
    change(() -> logs.set(logs.size() - 1, sealed));
  }

  /** Replaces the frozen memtable and its log, which is the sealed one, by {@code tables}. */
  public void commitFlush(List<TableFile> tables, Memtable memtable) {
    List<Manifest.LogEntry> retired = new ArrayList<>();
    change(
        () -> {
          logs.stream().filter(Manifest.LogEntry::isSealed).forEach(retired::add);
          logs.removeAll(retired);
          Levels levels = views.current().levels().withFlushed(tables, memtable);
          write(levels);
          views.showFlushed(levels);
        });
    retired.forEach(log -> directory.discard(directory.log(log.number())));
  }

  /** Applies {@link Levels#with}. A table that is both removed and added has only moved. */
  public void commitCompaction(List<TableFile> removed, List<TableFile> added, int level) {
    change(
        () -> {
          Levels levels = views.current().levels().with(removed, added, level);
          write(levels);
          views.showCompacted(levels);
        });
    sweeper.retire(removed.stream().filter(Predicate.not(Set.copyOf(added)::contains)).toList());
  }

  /** Runs the action while the manifest, and the logs that it lists, stay where they are. */
  public void whileUnchanged(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /** A failure is recorded under the lock: no later manifest may build on one that is in doubt. */
  private void change(Runnable change) {
    whileUnchanged(
        () -> {
          health.checkNotFailed();
          try {
            change.run();
          } catch (RuntimeException | Error e) {
            health.fail(e);
            throw e;
          }
        });
  }

  private void write(Levels levels) {
    ManifestFile.write(directory, Manifest.of(nextFileNumber.get(), logs, levels));
  }
}
