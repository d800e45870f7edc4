package dev.varve.compaction;

import dev.varve.api.FlushReason;
import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.RangeTombstones;
import dev.varve.memtable.Memtable;
import dev.varve.policy.Slices;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Turns the frozen memtable into a run of level 0, with a table for each of the {@link Slices}.
 * There is one at a time, so flushes keep their order.
 */
public final class Flusher {
  private final VersionSet versions;
  private final OutputWriter writer;
  private final CompactionScheduler compactions;

  private final Scheduler scheduler;
  private final StoreStatus status;
  private final BackgroundJob job;
  private final CompactionStats stats = new CompactionStats();
  private final AtomicReference<@Nullable LoggedBlobs> loggedBlobs = new AtomicReference<>();
  private volatile long completedSequence;
  private volatile FlushReason reason = FlushReason.RECOVERY;

  public Flusher(
      VersionSet versions,
      OutputWriter writer,
      CompactionScheduler compactions,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.writer = writer;
    this.compactions = compactions;

    this.scheduler = scheduler;
    this.status = status;
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, () -> run(reason));
  }

  /**
   * Offers the log of the memtable that is about to be frozen as its blob file. Only the first try
   * of the flush uses it, since a sync that has failed once proves nothing the second time.
   */
  public void offerLogAsBlobFile(LoggedBlobs log) {
    loggedBlobs.set(log);
  }

  /** Flushes in the background. */
  public void schedule(FlushReason why) {
    reason = why;
    job.request();
  }

  /** Flushes on the calling thread, if a memtable is frozen. No other flush may be running. */
  public void run(FlushReason why) {
    ReadState state = versions.current();
    Memtable memtable = state.frozen();
    if (memtable == null) {
      return;
    }
    long start = scheduler.nanoTime();
    List<TableFile> tables;
    try (LoggedBlobs log = loggedBlobs.getAndSet(null)) {
      if (log != null && !status.hasFailed() && log.adopt(writer.tables())) {
        try {
          tables =
              buildTables(memtable, log.withReferences(memtable.allVersions()), state.version());
        } finally {
          writer.tables().blobs().release(log.number());
          writer.tables().blobs().deleteObsolete();
        }
      } else {
        tables = buildTables(memtable, memtable.allVersions(), state.version());
      }
    }
    versions.applyFlush(tables);
    if (!memtable.isEmpty()) {
      long bytes = tables.stream().mapToLong(TableFile::bytesWritten).sum();
      stats.add(bytes);
      status.report(
          new Events.Flushed(
              memtable.entries(),
              bytes,
              Duration.ofNanos(scheduler.nanoTime() - start),
              TableFile.namesOf(tables),
              why));
    }
    compactions.maybeSchedule();
    completedSequence = versions.current().version().flushedSequence();
  }

  private List<TableFile> buildTables(Memtable memtable, InternalCursor entries, Version version) {
    long[] snapshots = versions.snapshots().sequences();
    return buildTables(
        writer,
        memtable,
        entries,
        version,
        snapshots,
        PurgeTime.now(scheduler, versions).forFlush(),
        compactions.planner().cutsForFlush(memtable.entryBytes(), compactions.runningChoices()));
  }

  /**
   * Writes a memtable as a table of some other store, such as a copy, and returns the version with
   * that on top. Expiry is left to whoever opens that store.
   */
  public static Version writeOnTop(OutputWriter writer, Memtable memtable, Version version) {
    List<TableFile> written =
        buildTables(writer, memtable, memtable.allVersions(), version, new long[0], 0, List.of());
    return version.with(
        List.of(), written, 0, Math.max(version.flushedSequence(), memtable.lastSequence()));
  }

  /** Writes what is needed of a memtable's entries as a run of level 0, which may have no table. */
  private static List<TableFile> buildTables(
      OutputWriter writer,
      Memtable memtable,
      InternalCursor entries,
      Version version,
      long[] snapshots,
      long nowMillis,
      List<byte[]> cuts) {
    double filterBits = FilterBudget.forFlush(writer.filters(), memtable, version);
    List<TableFile> written = new ArrayList<>();
    try {
      for (KeySpan span : Slices.between(KeySpan.ALL, cuts)) {
        RangeTombstones tombstones = memtable.allRangeTombstones();
        Merge merge =
            new Merge(
                span,
                snapshots,
                nowMillis,
                tombstones,
                tombstones,
                new OlderRuns(version.runs(), span),
                null,
                writer);
        written.addAll(
            writer.write(
                merge.survivors(entries, memtable.oldestOperandMillis() != Deadlines.NEVER),
                span.start(),
                merge.survivors(tombstones)::next,
                filterBits,
                new TableSplitter(writer.sizes(), Long.MAX_VALUE, () -> {}),
                blobFile -> false,
                written.isEmpty() ? OutputWriter.OWN_EPOCH : written.get(0).epoch()));
      }
      return written;
    } catch (RuntimeException | Error e) {
      writer.discard(written);
      throw e;
    }
  }

  /**
   * Every write up to this number is in a table, its log is gone, and the flush has been counted.
   */
  public long completedSequence() {
    return completedSequence;
  }

  public BackgroundJob job() {
    return job;
  }

  public CompactionStats stats() {
    return stats;
  }
}
