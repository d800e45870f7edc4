package dev.varve.read;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.Kind;
import dev.varve.base.Probe;
import dev.varve.base.Tag;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.FrameReader;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.sstable.Table;
import dev.varve.tree.Levels;
import dev.varve.tree.Run;
import dev.varve.tree.TableFile;
import dev.varve.tree.View;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a point read. It visits the memtables and then one table of each sorted run, from
 * newest to oldest, and stops at the first version that the reader may see.
 *
 * <p>A table is asked in order of cost: key range, filter, index, block. The key is hashed once,
 * for all filters. Each {@link ReaderSlot} has a lookup of its own, so nothing here is shared.
 */
final class Lookup {
  private final Probe probe = new Probe();
  private final FrameReader blocks = new FrameReader();
  private final ReadCounts counts = new ReadCounts();

  /** Returns the value or null, and adds each step to {@code trace} if there is one. */
  byte @Nullable [] get(
      View view,
      long sequence,
      int keyspace,
      byte[] key,
      boolean useFilters,
      @Nullable List<Step> trace) {
    counts.countLookup();
    probe.ask(keyspace, key, StoredKeyHash.of(keyspace, key), sequence);
    Memtable frozen = view.frozen();
    if (!inMemtable(view.active(), false, useFilters, trace)
        && (frozen == null || !inMemtable(frozen, true, useFilters, trace))) {
      Levels levels = view.levels();
      for (int run = 0; run < levels.runCount(); run++) {
        if (inRun(levels, run, useFilters, trace)) {
          break;
        }
      }
      blocks.trim();
    }
    return probe.finish();
  }

  private boolean inMemtable(
      Memtable memtable, boolean frozen, boolean useFilters, @Nullable List<Step> trace) {
    Verdict verdict =
        useFilters && !memtable.mightContain(probe.hash())
            ? Verdict.FILTERED
            : verdictOn(memtable.find(probe), useFilters);
    counts.countMemtable(verdict);
    if (trace != null) {
      trace.add(new Step.InMemtable(frozen, verdict));
    }
    return verdict.endsLookup();
  }

  private boolean inRun(Levels levels, int index, boolean useFilters, @Nullable List<Step> trace) {
    Run run = levels.run(index);
    long blocksBefore = blocks.blocksRead();
    int found = run.search(probe.key(), probe.keyLength());
    Verdict verdict =
        found < 0 ? Verdict.OUT_OF_RANGE : inTable(run.table(found).table(), useFilters);
    counts.countTable(verdict);
    if (trace != null) {
      TableFile table = run.table(found >= 0 ? found : Math.min(~found, run.size() - 1));
      int blocksRead = (int) (blocks.blocksRead() - blocksBefore);
      trace.add(
          new Step.InTable(table.describe(levels.levelOf(index), index), verdict, blocksRead));
    }
    return verdict.endsLookup();
  }

  private Verdict inTable(Table table, boolean useFilters) {
    boolean askFilter = useFilters && table.hasFilter();
    if (askFilter && !table.mightContain(probe.hash())) {
      return Verdict.FILTERED;
    }
    return verdictOn(table.find(probe, blocks), askFilter);
  }

  private static Verdict verdictOn(long answer, boolean filterSaidMaybe) {
    if (answer == Probe.ABSENT) {
      return filterSaidMaybe ? Verdict.FALSE_POSITIVE : Verdict.NOT_FOUND;
    } else if (answer == Probe.TOO_NEW) {
      return Verdict.TOO_NEW;
    }
    return Tag.kind(answer) == Kind.PUT ? Verdict.FOUND : Verdict.DELETED;
  }

  void addCountsTo(ReadCounts total) {
    total.add(counts, blocks.blocksRead());
  }
}
