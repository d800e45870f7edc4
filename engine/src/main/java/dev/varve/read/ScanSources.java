package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.Direction;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MergingCursor;
import dev.varve.base.PrefixRule;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.block.BlockReader;
import dev.varve.version.ReadView;
import dev.varve.version.RunCursor;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The cursors that one scan merges: one for each memtable and sorted run that may have keys in the
 * range of the scan.
 *
 * <p>A table whose range filter rules the range out is skipped. So is a memtable or table whose
 * filter lacks the one prefix that the range lies within, by the rule that the filter was built
 * with. Range tombstones are read apart from the entries, so those of a skipped table still count.
 */
final class ScanSources {
  private final ReadView view;
  private final KeySpan span;
  private final int keyspace;
  private final boolean useFilters;
  private final List<Source> sources = new ArrayList<>();
  private final InternalCursor merged;
  private long prefixSkips;
  private long rangeFilterSkips;
  private int runsRead;

  /** Whether compaction is told of the blocks that it reads. With one run, none is read in vain. */
  private final boolean chargesTables;

  // The most recent prefix rule, and the span of the prefix that holds the whole range under that
  // rule, if there is such a prefix. Most sources have the same rule.
  private @Nullable PrefixRule lastRule;
  private @Nullable KeySpan prefix;
  private long prefixHash;

  /** With {@code traced}, it records what each source did, which {@link #steps} needs. */
  ScanSources(
      ReadView view,
      KeySpan span,
      Direction direction,
      boolean useFilters,
      boolean traced,
      boolean mayCharge,
      boolean quiet) {
    this.view = view;
    this.span = span;
    this.keyspace = StoredKey.keyspace(span.start());
    this.useFilters = useFilters;
    for (Memtable memtable : view.memtables()) {
      sources.add(new MemtableSource(memtable, direction, quiet));
    }
    for (int run = 0; run < view.version().runCount(); run++) {
      sources.add(new RunSource(run, direction));
    }
    List<InternalCursor> cursors = new ArrayList<>(sources.size());
    for (Source source : sources) {
      if (source.cursor != null) {
        cursors.add(traced ? source.traced(source.cursor) : source.cursor);
      }
    }
    this.merged = MergingCursor.of(cursors, direction);
    this.chargesTables = mayCharge && runsRead > 1;
  }

  InternalCursor merged() {
    return merged;
  }

  /** Whether a filter with prefixes by this rule can answer for the range. */
  private boolean canAsk(@Nullable PrefixRule rule) {
    if (rule == null || !useFilters) {
      return false;
    } else if (!rule.equals(lastRule)) {
      lastRule = rule;
      prefix = rule.prefixAround(span);
      prefixHash = prefix == null ? 0 : KeyHash.ofPrefix(prefix.start(), 0, prefix.start().length);
    }
    return prefix != null;
  }

  boolean usesFilters() {
    return useFilters;
  }

  /** Tells compaction of the blocks that it has not yet been told of. */
  void chargeTables() {
    for (Source source : sources) {
      if (source instanceof RunSource run) {
        run.charge();
      }
    }
  }

  long prefixSkips() {
    return prefixSkips;
  }

  long rangeFilterSkips() {
    return rangeFilterSkips;
  }

  long blocksRead() {
    long blocks = 0;
    for (Source source : sources) {
      blocks += source.cursor instanceof RunCursor run ? run.blocksRead() : 0;
    }
    return blocks;
  }

  /** Credits the sources of the entry that a traced forward walk has just returned. */
  void noteReturned(LongSupplier clock) {
    if (!Trailer.type(merged.trailer()).isOperand()) {
      for (Source source : sources) {
        InternalCursor own = source.cursor;
        if (own != null
            && own.compareKey(merged.key(), merged.keyLength()) == 0
            && own.trailer() == merged.trailer()) {
          source.verdict = Verdict.FOUND;
        }
      }
      return;
    }
    // Operands may lie in several sources. A lookup visits the same ones, in the same order.
    List<Step> steps = new ArrayList<>();
    byte[] key = StoredKey.userKey(Arrays.copyOf(merged.key(), merged.keyLength()));
    new Lookup().find(view, keyspace, key, Lookup.Wanted.VALUE, clock, false, steps);
    for (int i = 0; i < steps.size(); i++) {
      if (steps.get(i).verdict() == Verdict.OPERANDS || steps.get(i).verdict() == Verdict.FOUND) {
        sources.get(i).verdict = Verdict.FOUND;
      }
    }
  }

  /** What came of each source, after a forward walk of the whole range. */
  List<Step> steps() {
    return sources.stream().map(Source::step).toList();
  }

  private abstract class Source {
    /** Null if there is nothing to read. */
    @Nullable InternalCursor cursor;

    Verdict verdict = Verdict.NOT_FOUND;

    abstract Step step();

    /** Takes a filter's answer for the prefix, and returns whether to skip. */
    final boolean lacksPrefix(boolean mightContain) {
      // Finding nothing is a false positive only if the scan covers the whole prefix.
      if (!mightContain) {
        prefixSkips++;
        verdict = Verdict.FILTERED;
      } else if (span.contains(requireNonNull(prefix))) {
        verdict = Verdict.FALSE_POSITIVE;
      }
      return !mightContain;
    }

    /** The same entries, noting whether any lies in the range. */
    final InternalCursor traced(InternalCursor entries) {
      return new ForwardingCursor(entries) {
        @Override
        protected boolean accept() {
          if (verdict != Verdict.FOUND && compareKey(span.end(), span.end().length) < 0) {
            verdict = Verdict.NONE_LIVE;
          }
          return true;
        }

        @Override
        public boolean skipCovered(RangeTombstone tombstone) {
          return findAccepted(source.skipCovered(tombstone));
        }
      };
    }
  }

  private final class MemtableSource extends Source {
    private final Memtable memtable;

    MemtableSource(Memtable memtable, Direction direction, boolean quiet) {
      this.memtable = memtable;
      if (memtable.overlaps(span)
          && !(canAsk(memtable.prefixRule(keyspace))
              && lacksPrefix(memtable.mightContain(prefixHash)))) {
        cursor =
            quiet
                ? memtable.quietCursor(direction, view.sequenceIn(memtable))
                : view.cursorOf(memtable, direction);
      }
    }

    @Override
    Step step() {
      return new Step.InMemtable(
          memtable.equals(view.state().frozen()),
          verdict,
          view.rangeTombstonesOf(memtable).reachInto(span, view.sequenceIn(memtable)));
    }
  }

  private final class RunSource extends Source {
    private final int index;
    private @Nullable TableFile entered;
    private long blocksCharged;

    private boolean askedRangeFilter;

    RunSource(int index, Direction direction) {
      this.index = index;
      List<TableFile> tables = view.version().run(index).overlapping(span);
      if (tables.isEmpty()) {
        verdict = Verdict.OUT_OF_RANGE;
      } else if (tables.size() > 1 || !isRuledOut(tables.get(0))) {
        // A range that reaches from one table into the next nearly always has keys, so no filter is
        // asked.
        runsRead++;
        cursor =
            new RunCursor(
                tables,
                this::skipsOrEnters,
                direction,
                ReadPattern.scan(view.version().runCount()));
      }
    }

    /**
     * True of a table in the oldest run whose keys have all been deleted, which is there only
     * because a snapshot sees their values. For a newer reader it has nothing to show and nothing
     * to hide.
     */
    private boolean showsNothing(TableFile table) {
      return index == view.version().runCount() - 1
          && table.properties().hasOnlyDeletedKeys()
          && table.properties().maxSequence() <= view.sequence();
    }

    private boolean skipsOrEnters(TableFile table) {
      charge();
      entered = table;
      boolean skips = showsNothing(table);
      if (skips && verdict != Verdict.FOUND) {
        verdict = Verdict.NONE_LIVE;
      }
      return skips;
    }

    void charge() {
      if (chargesTables && entered != null && cursor instanceof RunCursor run) {
        entered.chargeRead((run.blocksRead() - blocksCharged) * TableFile.BYTES_PER_BLOCK);
        blocksCharged = run.blocksRead();
      }
    }

    private boolean isRuledOut(TableFile table) {
      TableProperties properties = table.properties();
      if (canAsk(properties.prefixes().rules().get(keyspace))
          && lacksPrefix(table.reader().mightContain(prefixHash, new BlockReader()))) {
        return true;
      }
      // A range that reaches an end of the table has the key there, unless a range tombstone made
      // that end.
      askedRangeFilter =
          useFilters
              && properties.rangeFilter().isPresent()
              && Keys.compare(span.end(), table.span().end()) < 0
              && Keys.compare(span.start(), table.span().start()) > 0;
      if (askedRangeFilter) {
        boolean mightContain = table.reader().mightContain(span);
        rangeFilterSkips += mightContain ? 0 : 1;
        verdict = mightContain ? Verdict.FALSE_POSITIVE : Verdict.FILTERED;
      }
      return verdict == Verdict.FILTERED;
    }

    @Override
    Step step() {
      SortedRun run = view.version().run(index);
      TableFile first = run.nearestTable(span.start(), span.start().length);
      long blocks = cursor instanceof RunCursor read ? read.blocksRead() : 0;
      return new Step.InTable(
          first.describe(view.version().levelOf(index), index),
          verdict,
          (int) Math.min(blocks, Integer.MAX_VALUE),
          false,
          null,
          askedRangeFilter,
          run.rangeTombstones().reachInto(span, view.sequence()));
    }
  }
}
