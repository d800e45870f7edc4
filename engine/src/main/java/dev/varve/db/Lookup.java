package dev.varve.db;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.Deadlines;
import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.sstable.Table;
import dev.varve.version.ReadView;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a point read. It visits the memtables and then one table of each sorted run, from
 * newest to oldest, and stops at the first version that the reader may see.
 *
 * <p>A table is asked in order of cost: key range, filter, index, block. The key is hashed once,
 * for all filters. Range tombstones are not in the filters. They are looked at only once a version
 * has been found, so they cost an absent key nothing.
 *
 * <p>Each reader slot has a lookup of its own, so nothing here is shared.
 */
@SuppressWarnings("EnumOrdinal") // An array is the cheapest map, and no ordinal is stored.
final class Lookup {
  /** What a caller wants to know of a lookup beyond its value. */
  static final class Trace {
    /** Null unless the steps are wanted. */
    final @Nullable List<Step> steps;

    long deadline = Deadlines.NEVER;

    Trace(@Nullable List<Step> steps) {
      this.steps = steps;
    }
  }

  private final GetContext context = new GetContext();
  private final BlockReader blocks = new BlockReader();
  private final LongSupplier clock;

  private final long[] tableVerdicts = new long[Verdict.values().length];
  private long lookups;
  private long memtableHits;

  Lookup(LongSupplier clock) {
    this.clock = clock;
  }

  /** Returns the value or null. */
  byte @Nullable [] get(
      ReadView view, int keyspace, byte[] key, boolean useFilters, @Nullable Trace trace) {
    lookups++;
    context.start(keyspace, key, StoredKeyHash.of(keyspace, key), view.sequence());
    List<Step> steps = trace == null ? null : trace.steps;
    Verdict verdict = searchMemtables(view, useFilters, steps);
    for (int run = 0; run < view.version().runCount() && !verdict.endsLookup(); run++) {
      verdict = searchRun(view, run, useFilters, steps);
    }
    blocks.trim();
    byte[] value = context.finish();
    if (verdict != Verdict.FOUND) {
      return null;
    } else if (trace != null) {
      trace.deadline = context.deadline();
    }
    return value;
  }

  private Verdict searchMemtables(ReadView view, boolean useFilters, @Nullable List<Step> steps) {
    Verdict verdict = searchMemtable(view, view.state().active(), useFilters, steps);
    Memtable frozen = view.state().frozen();
    return frozen == null || verdict.endsLookup()
        ? verdict
        : searchMemtable(view, frozen, useFilters, steps);
  }

  private Verdict searchMemtable(
      ReadView view, Memtable memtable, boolean useFilters, @Nullable List<Step> steps) {
    Verdict verdict = Verdict.FILTERED;
    if (!useFilters || memtable.mightContain(context.hash())) {
      long answer = memtable.find(context);
      verdict = toVerdict(answer, useFilters, view, 0);
    }
    memtableHits += verdict.endsLookup() ? 1 : 0;
    if (steps != null) {
      steps.add(new Step.InMemtable(!memtable.equals(view.state().active()), verdict));
    }
    return verdict;
  }

  private Verdict searchRun(
      ReadView view, int index, boolean useFilters, @Nullable List<Step> steps) {
    SortedRun run = view.version().run(index);
    long blocksBefore = blocks.blocksRead();
    int found = run.search(context.key(), context.keyLength());
    Verdict verdict = Verdict.OUT_OF_RANGE;
    // A table of nothing but range tombstones has no key in its range.
    if (found >= 0 && run.table(found).properties().keys() > 0) {
      Table table = run.table(found).reader();
      boolean askFilter = useFilters && table.hasFilter();
      verdict = Verdict.FILTERED;
      if (!askFilter || table.mightContain(context.hash(), blocks)) {
        long answer = table.find(context, blocks);
        verdict = toVerdict(answer, askFilter, view, index + 1);
      }
    }
    tableVerdicts[verdict.ordinal()]++;
    if (steps != null) {
      TableFile nearest = run.table(found >= 0 ? found : Math.min(~found, run.size() - 1));
      steps.add(
          new Step.InTable(
              nearest.describe(view.version().levelOf(index), index),
              verdict,
              (int) (blocks.blocksRead() - blocksBefore)));
    }
    return verdict;
  }

  /**
   * Turns a memtable's or a table's answer into a verdict. A range tombstone that is newer than the
   * version found must lie in the memtables or the runs visited so far.
   */
  private Verdict toVerdict(long answer, boolean filterSaidMaybe, ReadView view, int runsVisited) {
    if (answer == GetContext.ABSENT) {
      return filterSaidMaybe ? Verdict.FALSE_POSITIVE : Verdict.NOT_FOUND;
    } else if (answer == GetContext.TOO_NEW) {
      return Verdict.TOO_NEW;
    }
    long rangeTombstone =
        view.newestRangeTombstone(context.key(), context.keyLength(), runsVisited);
    return switch (Visibility.resolve(answer, context.deadline(), rangeTombstone, clock)) {
      case LIVE -> Verdict.FOUND;
      case DELETED -> Verdict.DELETED;
      case RANGE_DELETED -> Verdict.RANGE_DELETED;
      case EXPIRED -> Verdict.EXPIRED;
    };
  }

  /**
   * Whether an entry of a run has been overwritten or deleted by a newer run or a memtable. A value
   * in a memtable counts only if it has at most half the size: flushing for it would otherwise free
   * nothing.
   */
  boolean isShadowed(ReadView view, InternalCursor entry, int entryRun) {
    context.startWithoutValue(
        entry, StoredKeyHash.of(entry.key(), 0, entry.keyLength()), view.sequence());
    Verdict verdict = searchMemtables(view, true, null);
    boolean shadowed =
        verdict.endsLookup()
            && (verdict != Verdict.FOUND || 2L * context.valueLength() <= entry.valueLength());
    for (int run = 0; run < entryRun && !shadowed; run++) {
      shadowed = searchRun(view, run, true, null).endsLookup();
    }
    blocks.trim();
    return shadowed
        || Visibility.isCovered(
            Trailer.sequence(entry.trailer()),
            view.newestRangeTombstone(entry.key(), entry.keyLength(), entryRun));
  }

  long lookups() {
    return lookups;
  }

  long memtableHits() {
    return memtableHits;
  }

  long blocksRead() {
    return blocks.blocksRead();
  }

  /** The visits to tables that ended in any of these verdicts. */
  long tableVisits(Verdict... verdicts) {
    return Arrays.stream(verdicts).mapToLong(verdict -> tableVerdicts[verdict.ordinal()]).sum();
  }
}
