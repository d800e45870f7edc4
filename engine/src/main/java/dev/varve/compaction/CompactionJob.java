package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.base.Direction;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Visibility;
import dev.varve.compaction.RangeTombstoneIterator.Fragment;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.TableWriter;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.RunCursor;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one {@link Compaction}. Its span is split into subcompactions, which any threads may
 * run side by side, and their outputs are committed as one edit.
 */
final class CompactionJob {
  final Compaction plan;

  /** What it may write. */
  final long bytesNeeded;

  private final Set<Long> relocated;
  private final Version version;
  private final long[] snapshots;
  private final long nowMillis;
  private final TargetSizes sizes;
  private final OutputWriter writer;
  private final StoreStatus status;
  private final Queue<TableFile> outputs = new ConcurrentLinkedQueue<>();

  /** {@code version} is the one that the plan was made for. The caller holds a reference to it. */
  CompactionJob(
      Compaction plan,
      Version version,
      long[] snapshots,
      long nowMillis,
      long roomBytes,
      TargetSizes sizes,
      OutputWriter writer,
      StoreStatus status) {
    this.plan = plan;
    this.version = version;
    this.snapshots = snapshots;
    this.nowMillis = nowMillis;
    this.sizes = sizes;
    this.writer = writer;
    this.status = status;
    Set<Long> wanted = blobFilesWorthEmptying();
    this.relocated = plan.bytesNeeded(wanted) <= roomBytes ? wanted : plan.blobFiles();
    this.bytesNeeded = plan.bytesNeeded(relocated);
  }

  /** Merges the part of the inputs that lies in the span. */
  void runSubcompaction(KeySpan span) {
    if (plan.trivialMove()) {
      return;
    }
    List<SortedRun> inputs = plan.inputs().stream().map(SortedRun::new).toList();
    int firstRun = version.runOf(plan.tables().get(0));
    // What a range tombstone further up hides is not worth writing again.
    RangeTombstones hiding =
        rangeTombstonesOf(
            Stream.concat(version.runs().subList(0, firstRun).stream(), inputs.stream()).toList());
    ReadPattern pattern = ReadPattern.once(inputs.size(), sizes.memtableBytes() / 8);
    InternalCursor merged =
        MergingCursor.of(
            inputs.stream()
                .map(
                    run ->
                        new RunCursor(
                            run.overlapping(span),
                            table -> isDeleted(table, hiding),
                            Direction.FORWARD,
                            pattern))
                .toList(),
            Direction.FORWARD);
    List<SortedRun> below = version.below(plan.outputLevel());
    OlderRuns older =
        new OlderRuns(
            plan.outputLevel() == 0
                ? version.runs().subList(firstRun + 1, version.runCount())
                : below,
            span);
    if (plan.reason() == CompactionReason.DISK_SPACE) {
      merged = withoutShadowed(merged, firstRun);
    }
    OutputSplitter splitter =
        new OutputSplitter(
            sizes, below.isEmpty() ? List.of() : below.get(0).overlapping(span), status);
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
    RangeTombstoneIterator fragments = merge.survivors(rangeTombstonesOf(inputs));
    List<TableFile> written =
        writer.write(
            merge.survivors(
                merged, plan.tables().stream().anyMatch(table -> table.properties().hasOperands())),
            span.start(),
            () -> splitter.nextFragment(fragments),
            FilterBudget.forCompaction(writer.filters(), plan, version),
            splitter,
            relocated::contains);
    // In level 0 the epoch is a table's age, which a rewrite must not change.
    written.forEach(
        table ->
            outputs.add(
                plan.outputLevel() > 0
                    ? table
                    : writer
                        .tables()
                        .withEpoch(table, plan.tables().get(0).epoch(), table.properties())));
  }

  /**
   * Leaves out the entries that the newer runs hide from every reader. A merge sees that by having
   * those runs among its inputs. This looks each key up in them, which is slower but does not
   * rewrite them.
   */
  private InternalCursor withoutShadowed(InternalCursor entries, int run) {
    ReadView tablesOnly = ReadView.latest(ReadState.ofTables(version), 0);
    ShadowCheck check = new ShadowCheck();
    return new ForwardingCursor(entries) {
      @Override
      protected boolean accept() {
        status.checkAcceptsWork();
        return !check.isShadowed(tablesOnly.ofFirstReader(trailer, snapshots), source, run);
      }
    };
  }

  /**
   * Those that the plan is to empty, the small ones, and those from before a change of compression.
   */
  private Set<Long> blobFilesWorthEmptying() {
    Set<Long> numbers = new HashSet<>(plan.blobFiles());
    for (TableFile table :
        plan.reason() == CompactionReason.DISK_SPACE ? List.<TableFile>of() : plan.tables()) {
      table.properties().blobs().stream()
          .filter(
              use ->
                  use.file().bytes() < sizes.smallBlobFileBytes()
                      || use.file().compression() != writer.compression())
          .forEach(use -> numbers.add(use.file().number()));
    }
    return numbers;
  }

  private static RangeTombstones rangeTombstonesOf(List<SortedRun> runs) {
    return RangeTombstones.merge(runs.stream().map(SortedRun::rangeTombstones).toList());
  }

  /**
   * Whether range tombstones that every reader sees cover the whole table, which then need not be
   * read.
   */
  private boolean isDeleted(TableFile table, RangeTombstones tombstones) {
    long oldestReader = CompactionIterator.stripeUpperBound(0, snapshots);
    for (byte[] key = table.span().start(); Keys.compare(key, table.span().end()) < 0; ) {
      RangeTombstone found = tombstones.covering(key, key.length, oldestReader);
      if (!Visibility.isCovered(table.properties().maxSequence(), found.sequence())) {
        return false;
      }
      key = found.end();
    }
    return true;
  }

  /** Commits the outputs once every subcompaction has ended, and returns the new tables. */
  List<TableFile> commit(VersionSet versions) {
    // From here on the manifest may list them, even if the commit fails, so they must not be
    // discarded.
    List<TableFile> written = List.copyOf(outputs);
    outputs.clear();
    versions.applyCompaction(
        plan.tables(), plan.trivialMove() ? plan.tables() : written, plan.outputLevel());
    return written;
  }

  /** Deletes what has been written and not committed. No subcompaction may be running. */
  void discardOutputs() {
    writer.discard(List.copyOf(outputs));
    outputs.clear();
  }

  /**
   * Decides where one output table of a compaction ends and the next begins: when it is full, when
   * it would overlap too much of the level below, or at the end of a keyspace that fills a good
   * part of it. The last lets a dropped keyspace go as whole tables.
   */
  private static final class OutputSplitter implements OutputWriter.Splitter {
    private final TargetSizes sizes;
    private final StoreStatus status;

    /** The tables one level below the output. */
    private final List<TableFile> grandparents;

    private int nextGrandparent;
    private long overlapBytes;
    private int lastKeyspaceByte = Integer.MIN_VALUE;

    /** What is left of a fragment that has been cut. */
    private @Nullable Fragment rest;

    OutputSplitter(TargetSizes sizes, List<TableFile> grandparents, StoreStatus status) {
      this.sizes = sizes;
      this.grandparents = grandparents;
      this.status = status;
    }

    /** It is asked for every key, so it is also where a compaction notices that it must stop. */
    @Override
    public boolean shouldEndBefore(byte[] key, int length, TableWriter table) {
      status.checkAcceptsWork();
      for (;
          nextGrandparent < grandparents.size()
              && isPast(key, length, grandparents.get(nextGrandparent));
          nextGrandparent++) {
        overlapBytes += grandparents.get(nextGrandparent).bytes();
      }
      boolean newKeyspace = key[0] != lastKeyspaceByte;
      lastKeyspaceByte = key[0];
      boolean end =
          sizes.isFull(table)
              || overlapBytes >= sizes.maxOverlapBytes()
              || (newKeyspace && table.bytes() >= sizes.tableBytes() / 2);
      overlapBytes = end ? 0 : overlapBytes;
      return end;
    }

    /**
     * A table can end only at an entry or at the end of a fragment. So a fragment that alone
     * overlaps too much of the level below is handed out in pieces.
     */
    @Nullable Fragment nextFragment(RangeTombstoneIterator fragments) {
      Fragment fragment = rest != null ? rest : fragments.next();
      rest = null;
      long overlap = 0;
      for (int i = nextGrandparent; fragment != null && i < grandparents.size(); i++) {
        KeySpan span = fragment.span();
        byte[] cut = grandparents.get(i).span().end();
        if (Keys.compare(cut, span.end()) >= 0) {
          break;
        }
        overlap += Keys.compare(cut, span.start()) > 0 ? grandparents.get(i).bytes() : 0;
        if (overlap >= sizes.maxOverlapBytes()) {
          rest = fragment.within(cut, span.end());
          return fragment.within(span.start(), cut);
        }
      }
      return fragment;
    }

    private static boolean isPast(byte[] key, int length, TableFile table) {
      byte[] end = table.span().end();
      return Keys.compare(key, 0, length, end, 0, end.length) >= 0;
    }
  }
}
