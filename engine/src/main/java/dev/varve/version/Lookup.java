package dev.varve.version;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.BlobReference;
import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.MergeContext;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.RowCache;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.sstable.Table;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a point read. It visits the memtables and then one table of each sorted run, from
 * newest to oldest, and stops at the first version that the reader may see. If that is a merge
 * operand, it goes on to the value that the operand applies to.
 *
 * <p>A table is asked in order of cost: key range, filter, row cache, index, block. The key is
 * hashed once, for all filters. Range tombstones are not in the filters. They are looked at only
 * once a version has been found, so they cost an absent key nothing.
 *
 * <p>A lookup is reused, by one thread at a time. What it found can be read until {@link #finish}.
 */
@SuppressWarnings("EnumOrdinal") // An array is the cheapest map, and no ordinal is stored.
public final class Lookup {

  /** Beside the answers that {@link GetContext} has: the filter said no. */
  private static final long FILTERED = Long.MIN_VALUE;

  private static final int MAX_CACHE_HIT_SCORE = 16;

  private final GetContext context = new GetContext();
  private final BlockReader blocks = new BlockReader();
  private final long[] tableVerdicts = new long[Verdict.values().length];
  private long lookups;
  private long memtableHits;
  private final RowCache.Prefetch prefetch = new RowCache.Prefetch();

  /**
   * A hit in the oldest run's cached rows adds 1 and a miss takes 2, so it is positive while over
   * two thirds of recent visits hit.
   */
  private int cacheHitScore;

  /** The trailer of the version that ended the search. */
  private long finalTrailer;

  public Lookup() {}

  /** Whether the key has a value. Each stop is added to {@code steps}, unless that is null. */
  public boolean find(
      ReadView view,
      int keyspace,
      byte[] key,
      boolean useFilters,
      LongSupplier clock,
      @Nullable List<Step> steps) {
    lookups++;
    context.start(keyspace, key, StoredKeyHash.of(keyspace, key), view.sequence());
    return search(view, useFilters, clock, steps);
  }

  /** As {@link #find}, but of what was found only the deadline may be read. */
  public boolean findDeadline(
      ReadView view, int keyspace, byte[] key, boolean useFilters, LongSupplier clock) {
    lookups++;
    startInternal(view, StoredKey.of(keyspace, key));
    return search(view, useFilters, clock, null);
  }

  private boolean search(
      ReadView view, boolean useFilters, LongSupplier clock, @Nullable List<Step> steps) {
    Verdict verdict = searchMemtables(view, useFilters, clock, steps);
    int run = 0;
    while (run < view.version().runCount() && !verdict.endsLookup()) {
      verdict = searchRun(view, run++, useFilters, clock, steps);
    }
    boolean hasOperands = context.operands().count() > 0;
    // A value that has expired by now may have been alive when the operands were written.
    boolean hasBaseValue = verdict == Verdict.FOUND || (hasOperands && verdict == Verdict.EXPIRED);
    BlobReference blob = context.blob();
    if (blob != null && hasBaseValue && !context.isInternal()) {
      context.setBlobValue(view.version().readBlob(blob));
    }
    if (!hasOperands) {
      return hasBaseValue;
    }
    return context.merge(
            hasBaseValue, view.newestRangeTombstone(context.key(), context.keyLength(), run))
        && !Visibility.hasExpired(context.deadline(), clock);
  }

  private Verdict searchMemtables(
      ReadView view, boolean useFilters, LongSupplier clock, @Nullable List<Step> steps) {
    ReadView.Uncommitted own = view.uncommitted();
    if (own != null) {
      context.setSequence(own.sequence());
      Verdict verdict = searchMemtable(view, own.memtable(), useFilters, clock, steps);
      context.setSequence(view.sequence());
      if (verdict.endsLookup()) {
        return verdict;
      }
    }
    Verdict verdict = searchMemtable(view, view.state().active(), useFilters, clock, steps);
    Memtable frozen = view.state().frozen();
    return frozen == null || verdict.endsLookup()
        ? verdict
        : searchMemtable(view, frozen, useFilters, clock, steps);
  }

  private Verdict searchMemtable(
      ReadView view,
      Memtable memtable,
      boolean useFilters,
      LongSupplier clock,
      @Nullable List<Step> steps) {
    Verdict verdict = Verdict.FILTERED;
    if (!useFilters || memtable.mightContain(context.hash())) {
      int operandsBefore = context.operands().count();
      verdict = toVerdict(memtable.find(context), operandsBefore, useFilters, view, 0, clock);
    }
    memtableHits += verdict.endsLookup() ? 1 : 0;
    if (steps != null) {
      steps.add(new Step.InMemtable(memtable.equals(view.state().frozen()), verdict));
    }
    return verdict;
  }

  private Verdict searchRun(
      ReadView view,
      int index,
      boolean useFilters,
      LongSupplier clock,
      @Nullable List<Step> steps) {
    SortedRun run = view.version().run(index);
    long blocksBefore = blocks.blocksRead();
    long hitsBefore = blocks.rowCacheHits();
    int tableIndex = run.search(context.key(), context.keyLength());
    Verdict verdict = Verdict.OUT_OF_RANGE;
    // A table of nothing but range tombstones has no key in its range.
    if (tableIndex >= 0 && run.table(tableIndex).properties().keys() > 0) {
      Table table = run.table(tableIndex).reader();
      boolean askFilter = useFilters && table.hasFilter();
      int operandsBefore = context.operands().count();
      long answer =
          searchTable(table, askFilter, index == view.version().runCount() - 1 && steps == null);
      verdict =
          answer == FILTERED
              ? Verdict.FILTERED
              : toVerdict(answer, operandsBefore, askFilter, view, index + 1, clock);
    }
    tableVerdicts[verdict.ordinal()]++;
    if (steps != null) {
      BlobReference blob = context.blob();
      TableFile nearest =
          run.table(tableIndex >= 0 ? tableIndex : Math.min(~tableIndex, run.size() - 1));
      steps.add(
          new Step.InTable(
              nearest.describe(view.version().levelOf(index), index),
              verdict,
              (int) (blocks.blocksRead() - blocksBefore),
              blocks.rowCacheHits() > hitsBefore,
              blob != null && verdict == Verdict.FOUND
                  ? StoreDirectory.blobName(blob.file())
                  : null));
    }
    return verdict;
  }

  /**
   * Asks the filter, the row cache and the file. While most lookups end in the oldest run's cached
   * rows, that run's cache comes first. Its filter says "maybe" to every key that the cache has, so
   * the order changes no verdict.
   */
  private long searchTable(Table table, boolean askFilter, boolean mayAskCacheFirst) {
    boolean cacheFirst = mayAskCacheFirst && cacheHitScore > 0;
    long answer = cacheFirst ? table.findCached(context, blocks) : GetContext.ABSENT;
    if (answer == GetContext.ABSENT && askFilter && !table.mightContain(context.hash(), blocks)) {
      answer = FILTERED;
    } else if (!cacheFirst) {
      answer = table.findCached(context, blocks);
    }
    if (mayAskCacheFirst) {
      // A hit is a trailer. ABSENT and FILTERED are negative.
      cacheHitScore =
          Math.max(
              -MAX_CACHE_HIT_SCORE,
              Math.min(MAX_CACHE_HIT_SCORE, cacheHitScore + (answer >= 0 ? 1 : -2)));
    }
    return answer == GetContext.ABSENT ? table.find(context, blocks) : answer;
  }

  /**
   * Starts the cache misses that looking these keys up in the oldest run will take, side by side.
   */
  public void prefetch(ReadView view, int keyspace, List<byte[]> keys) {
    if (cacheHitScore <= 0 || view.version().runCount() == 0) {
      return;
    }
    SortedRun run = view.version().run(view.version().runCount() - 1);
    for (byte[] key : keys) {
      context.start(keyspace, key, StoredKeyHash.of(keyspace, key), view.sequence());
      int tableIndex = run.search(context.key(), context.keyLength());
      if (tableIndex >= 0) {
        run.table(tableIndex).prefetch(context.hash(), prefetch);
      }
    }
    prefetch.run(context);
  }

  /**
   * Turns a memtable's or a table's answer into a verdict. A range tombstone that is newer than the
   * version found must lie in the memtables or the runs visited so far.
   */
  private Verdict toVerdict(
      long answer,
      int operandsBefore,
      boolean filterSaidMaybe,
      ReadView view,
      int runsVisited,
      LongSupplier clock) {
    if (answer == GetContext.ABSENT) {
      return filterSaidMaybe ? Verdict.FALSE_POSITIVE : Verdict.NOT_FOUND;
    } else if (answer == GetContext.KEEP_SEARCHING) {
      return context.operands().count() > operandsBefore ? Verdict.OPERANDS : Verdict.TOO_NEW;
    }
    finalTrailer = answer;
    long rangeTombstone =
        view.newestRangeTombstone(context.key(), context.keyLength(), runsVisited);
    return switch (Visibility.resolve(answer, context.deadline(), rangeTombstone, clock)) {
      case LIVE -> Verdict.FOUND;
      case DELETED -> Verdict.DELETED;
      case RANGE_DELETED -> Verdict.RANGE_DELETED;
      case EXPIRED -> Verdict.EXPIRED;
    };
  }

  /** The value and the deadline that were found. */
  public GetContext found() {
    return context;
  }

  /** Whether a transaction's own write settled the last lookup, so that the store had no part. */
  public boolean endedInUncommittedWrite() {
    return Trailer.sequence(finalTrailer) >= Trailer.FIRST_UNCOMMITTED;
  }

  /** Lets go of what was found. */
  public void finish() {
    finalTrailer = 0;
    context.finish();
    blocks.trim();
  }

  /**
   * What the merge operands of a key amount to.
   *
   * @param createdAt the sequence number of the operand that last created the key; 0 if none did
   * @param shortValue the put that can take the place of the newest operand, unless the value is
   *     long
   */
  public record Summary(long deadline, long createdAt, @Nullable StoredEntry shortValue) {}

  /** Null unless the key's newest version is a merge operand. */
  public @Nullable Summary summarize(ReadView view, byte[] storedKey) {
    startInternal(view, storedKey);
    Summary summary = null;
    // By this clock nothing has expired: the caller gets the deadline, and judges it.
    if (search(view, true, () -> -1, null) && context.operands().count() > 0) {
      MergeContext merged = context.operands();
      boolean isShort = merged.valueLength() <= GetContext.SHORT_VALUE_BYTES;
      summary =
          new Summary(
              merged.deadline(), merged.createdAt(), isShort ? merged.toPut(storedKey) : null);
    }
    finish();
    return summary;
  }

  /** The trailer of the key's newest version if the key has a value, and otherwise negative. */
  public long newestIfLive(ReadView view, byte[] storedKey, LongSupplier clock) {
    startInternal(view, storedKey);
    long trailer = search(view, true, clock, null) ? context.newestTrailer() : GetContext.ABSENT;
    finish();
    return trailer;
  }

  /**
   * Whether an entry of a run has been overwritten or deleted by a newer run or a memtable. A value
   * in a memtable counts only if it has at most half the size: flushing for it would otherwise free
   * nothing.
   */
  public boolean isShadowed(ReadView view, InternalCursor entry, int entryRun, LongSupplier clock) {
    startInternal(view, entry.copyKey());
    Verdict verdict = searchMemtables(view, true, clock, null);
    boolean shadowed =
        verdict.endsLookup()
            && (verdict != Verdict.FOUND || 2L * context.valueLength() <= entry.lengthWithBlob());
    for (int run = 0; run < entryRun && !shadowed; run++) {
      shadowed = searchRun(view, run, true, clock, null).endsLookup();
    }
    finish();
    return shadowed
        || Visibility.isCovered(
            Trailer.sequence(entry.trailer()),
            view.newestRangeTombstone(entry.key(), entry.keyLength(), entryRun));
  }

  private void startInternal(ReadView view, byte[] storedKey) {
    finish(); // In case the last one threw.

    context.startInternal(
        storedKey, StoredKeyHash.of(storedKey, 0, storedKey.length), view.sequence());
  }

  public long lookups() {
    return lookups;
  }

  public long memtableHits() {
    return memtableHits;
  }

  public long blocksRead() {
    return blocks.blocksRead();
  }

  public long rowCacheHits() {
    return blocks.rowCacheHits();
  }

  /** The visits to tables that ended in any of these verdicts. */
  public long tableVisits(Verdict... verdicts) {
    return Arrays.stream(verdicts).mapToLong(verdict -> tableVerdicts[verdict.ordinal()]).sum();
  }
}
