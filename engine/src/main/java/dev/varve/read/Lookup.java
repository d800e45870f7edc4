package dev.varve.read;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.Deadlines;
import dev.varve.base.GetContext;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.sstable.Table;
import dev.varve.tree.Levels;
import dev.varve.tree.Run;
import dev.varve.tree.TableFile;
import dev.varve.tree.View;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a point read. It visits the memtables and then one table of each sorted run, from
 * newest to oldest, and stops at the first version that the reader may see.
 *
 * <p>A table is asked in order of cost: key range, filter, index, block. The key is hashed once,
 * for all filters. Range deletions belong to no table, so no filter can hide one; they are asked
 * only about a value that was found. Each {@link ReaderSlot} has a lookup of its own, so nothing
 * here is shared.
 */
final class Lookup {
  private final GetContext probe = new GetContext();
  private final BlockReader blocks = new BlockReader();
  private final ReadCounts counts = new ReadCounts();

  /** Null if there are none, which spares most lookups the store of a reference. */
  private @Nullable RangeDeletions deletions;

  void prepare(int keyspace, byte[] key, long sequence, RangeDeletions rangeDeletions) {
    probe.ask(keyspace, key, StoredKeyHash.of(keyspace, key), sequence);
    deletions = rangeDeletions.isEmpty() ? null : rangeDeletions;
  }

  /** Returns the value or null. */
  byte @Nullable [] run(View view, boolean useFilters, LongSupplier clock, @Nullable Trace trace) {
    counts.countLookup();
    List<Step> steps = trace == null ? null : trace.steps;
    Memtable frozen = view.frozen();
    Verdict verdict = inMemtable(view.active(), false, useFilters, clock, steps);
    if (frozen != null && !verdict.endsLookup()) {
      verdict = inMemtable(frozen, true, useFilters, clock, steps);
    }
    Levels levels = view.levels();
    for (int run = 0; run < levels.runCount() && !verdict.endsLookup(); run++) {
      verdict = inRun(levels, run, useFilters, clock, steps);
    }
    blocks.trim();
    deletions = null;
    byte[] value = probe.finish();
    if (verdict != Verdict.FOUND) {
      return null;
    } else if (trace != null) {
      trace.deadline = probe.deadline();
    }
    return value;
  }

  private Verdict inMemtable(
      Memtable memtable,
      boolean frozen,
      boolean useFilters,
      LongSupplier clock,
      @Nullable List<Step> steps) {
    Verdict verdict =
        useFilters && !memtable.mightContain(probe.hash())
            ? Verdict.FILTERED
            : verdictOn(memtable.find(probe), useFilters, clock);
    counts.countMemtable(verdict);
    if (steps != null) {
      steps.add(new Step.InMemtable(frozen, verdict));
    }
    return verdict;
  }

  private Verdict inRun(
      Levels levels,
      int index,
      boolean useFilters,
      LongSupplier clock,
      @Nullable List<Step> steps) {
    Run run = levels.run(index);
    long blocksBefore = blocks.blocksRead();
    int found = run.search(probe.key(), probe.keyLength());
    Verdict verdict =
        found < 0 ? Verdict.OUT_OF_RANGE : inTable(run.table(found).table(), useFilters, clock);
    counts.countTable(verdict);
    if (steps != null) {
      TableFile table = run.table(found >= 0 ? found : Math.min(~found, run.size() - 1));
      int blocksRead = (int) (blocks.blocksRead() - blocksBefore);
      steps.add(
          new Step.InTable(table.describe(levels.levelOf(index), index), verdict, blocksRead));
    }
    return verdict;
  }

  private Verdict inTable(Table table, boolean useFilters, LongSupplier clock) {
    boolean askFilter = useFilters && table.hasFilter();
    if (askFilter && !table.mightContain(probe.hash(), blocks)) {
      return Verdict.FILTERED;
    }
    return verdictOn(table.find(probe, blocks), askFilter, clock);
  }

  private Verdict verdictOn(long answer, boolean filterSaidMaybe, LongSupplier clock) {
    if (answer == GetContext.ABSENT) {
      return filterSaidMaybe ? Verdict.FALSE_POSITIVE : Verdict.NOT_FOUND;
    } else if (answer == GetContext.TOO_NEW) {
      return Verdict.TOO_NEW;
    } else if (Trailer.type(answer) == ValueType.DELETE) {
      return Verdict.DELETED;
    } else if (deletions != null
        && deletions.around(probe.key(), probe.keyLength()).sequence() > Trailer.sequence(answer)) {
      return Verdict.RANGE_DELETED;
    }
    return probe.deadline() != Deadlines.NEVER && probe.deadline() <= clock.getAsLong()
        ? Verdict.EXPIRED
        : Verdict.FOUND;
  }

  void addCountsTo(ReadCounts total) {
    total.add(counts, blocks.blocksRead());
  }
}
