package dev.varve.compaction;

import dev.varve.base.Direction;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstones;
import dev.varve.policy.Plan;
import dev.varve.policy.TableStats;
import dev.varve.sstable.ReadPattern;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.RunCursor;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Carries out one {@link Compaction}. Its span is split into subcompactions, which any threads may
 * run side by side, and their outputs are committed as one edit.
 */
final class CompactionJob {
  final Compaction compaction;
  private final Plan plan;
  private final Version version;
  private final long[] snapshots;
  private final long nowMillis;
  private final OutputWriter writer;
  private final StoreStatus status;
  private final Queue<TableFile> outputs = new ConcurrentLinkedQueue<>();

  /** {@code version} is the one that the plan was made for. The caller keeps it pinned. */
  CompactionJob(
      Compaction compaction,
      Version version,
      long[] snapshots,
      long nowMillis,
      OutputWriter writer,
      StoreStatus status) {
    this.compaction = compaction;
    this.plan = compaction.plan();
    this.version = version;
    this.snapshots = snapshots;
    this.nowMillis = nowMillis;
    this.writer = writer;
    this.status = status;
  }

  /** Merges the part of the inputs that lies in the span. */
  void runSubcompaction(KeySpan span) {
    if (compaction.isMove()) {
      return;
    }
    TargetSizes sizes = writer.sizes();
    List<SortedRun> inputs = compaction.inputs().stream().map(SortedRun::new).toList();
    int newerRuns = version.runCount() - version.below(plan.from() - 1).size();
    // What a range tombstone further up hides is not worth writing again.
    RangeTombstones hiding =
        rangeTombstonesOf(
            Stream.concat(version.runs().subList(0, newerRuns).stream(), inputs.stream()).toList());
    long oldestReader = CompactionIterator.stripeUpperBound(0, snapshots);
    ReadPattern pattern = ReadPattern.once(inputs.size(), sizes.memtableBytes() / 8);
    InternalCursor entries =
        MergingCursor.of(
            inputs.stream()
                .map(
                    run ->
                        new RunCursor(
                            run.overlapping(span),
                            table -> ShadowCheck.isDeleted(table, hiding, oldestReader),
                            Direction.FORWARD,
                            pattern))
                .toList(),
            Direction.FORWARD);
    if (plan.kind() == Plan.Kind.MERGE_WITH_LOOKUPS) {
      entries = withoutShadowed(entries, newerRuns, span);
    }
    OlderRuns older = new OlderRuns(version.below(plan.to()), span);
    Merge merge =
        new Merge(
            span,
            snapshots,
            nowMillis,
            hiding,
            rangeTombstonesOf(version.runs()),
            older,
            version,
            writer);
    outputs.addAll(
        writer.write(
            merge.survivors(entries, plan.tables().stream().anyMatch(TableStats::hasOperands)),
            span.start(),
            merge.survivors(rangeTombstonesOf(inputs))::next,
            FilterBudget.forCompaction(writer.filters(), compaction, version),
            new TableSplitter(sizes, compaction.tableBytes(), status::checkAcceptsWork),
            blobFile ->
                compaction.blobFiles().contains(blobFile)
                    || sizes.isSmall(writer.tables().blobs().info(blobFile)),
            plan.to() < 0 ? -plan.to() : OutputWriter.OWN_EPOCH));
  }

  /**
   * Leaves out the entries that the newer runs hide from every reader. A merge sees that by having
   * those runs among its inputs. This looks each key up in them, which is slower but does not
   * rewrite them.
   */
  private InternalCursor withoutShadowed(InternalCursor entries, int newerRuns, KeySpan span) {
    ReadView tablesOnly = ReadView.latest(ReadState.ofTables(version), 0);
    ShadowCheck check = new ShadowCheck();
    return new ForwardingCursor(entries) {
      @Override
      protected boolean accept() {
        status.checkAcceptsWork();
        // The first entry past the span ends the merge, so it must get through.
        return compareKey(span.end(), span.end().length) >= 0
            || !check.isShadowed(tablesOnly.ofFirstReader(trailer, snapshots), source, newerRuns);
      }
    };
  }

  private static RangeTombstones rangeTombstonesOf(List<SortedRun> runs) {
    return RangeTombstones.merge(runs.stream().map(SortedRun::rangeTombstones).toList());
  }

  /** Commits the outputs once every subcompaction has ended, and returns the new tables. */
  List<TableFile> commit(VersionSet versions) {
    // From here on the manifest may list them even if the commit fails, so they are not discarded.
    List<TableFile> written = List.copyOf(outputs);
    outputs.clear();
    List<TableFile> inputs = compaction.tables();
    versions.applyCompaction(
        inputs, compaction.isMove() ? inputs : written, compaction.outputLevel());
    return written;
  }

  /** Deletes what has been written and not committed. No subcompaction may be running. */
  void discardOutputs() {
    writer.discard(List.copyOf(outputs));
    outputs.clear();
  }
}
