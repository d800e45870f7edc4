package dev.varve.policy;

import dev.varve.api.CompactionReason;

/**
 * The one rule of compaction: a merge is worth making when it gains at least as much as it writes.
 *
 * <p>Sorting is measured in {@linkplain Candidate#sortedBits bits}, which is what makes the cost
 * bounded. A byte's run can double only log2(store / flush) times, so each byte that is put can
 * earn only so many bits, and each bit pays for a limited amount of writing. While a store is only
 * written, that amount is small, and the result is tiering: about ten runs of one size merge at a
 * time. Reads that pay for extra runs raise it, until the result is leveling.
 *
 * @param gain in bytes of writing
 * @param score the gain for each byte written; from 1 on the merge pays
 */
public record Worth(
    CompactionReason reason, Plan.Kind kind, long writtenBytes, double gain, double score) {
  /** A merge that nobody is waiting for must sort this many bits for each byte: ten equal runs. */
  private static final double LAZY_BITS = 3.3;

  /** No merge is made for less, whatever reads pay: a run with one a twelfth of its size. */
  private static final double EAGER_BITS = 0.4;

  /** Between these numbers of runs over one key, the policy goes from lazy to eager by itself. */
  static final int LAZY_RUNS = 14;

  static final int EAGER_RUNS = 22;

  // How many bytes are worth writing to free one.
  private static final int LOWEST_PRICE = 1;
  private static final int PRICE_UNDER_WRITES = 3;
  private static final int PRICE_WHEN_IDLE = 9;
  static final int HIGHEST_PRICE = 20;

  /**
   * Sets what a merge gains against what it writes. It gains by sorting and by freeing dead bytes.
   * What reads have wasted on its runs counts too, but only up to the highest prices for those two,
   * so that no amount of reading makes a store rewrite itself for nothing.
   *
   * @param depth how many runs lie over its keys
   * @param share about how much of the store its keys are
   */
  static Worth of(Candidate candidate, int depth, double share) {
    Worth plain = of(candidate, depth, share, 0);
    long hidden =
        candidate.allDeadBytes(TableStats.Cause.SHADOWED)
            + candidate.allDeadBytes(TableStats.Cause.RANGE_DELETED);
    int newerRuns = hidden > 0 ? candidate.runsInSpan(0, candidate.first) : 0;
    Worth withLookups = newerRuns > 0 ? of(candidate, depth, share, newerRuns) : plain;
    return withLookups.score > plain.score ? withLookups : plain;
  }

  private static Worth of(Candidate candidate, int depth, double share, int runsToLookIn) {
    TreeStats tree = candidate.tree;
    long freed = 0;
    long freedInBlobs = 0;
    TableStats.Cause mainCause = TableStats.Cause.SHADOWED;
    long mostFreed = 0;
    for (TableStats.Cause cause : TableStats.Cause.values()) {
      long dead = candidate.allDeadBytes(cause);
      if (dead > 0 && frees(candidate, cause, runsToLookIn > 0)) {
        freed += candidate.deadBytes(cause);
        freedInBlobs += candidate.deadBlobBytes(cause);
        mainCause = dead > mostFreed ? cause : mainCause;
        mostFreed = Math.max(mostFreed, dead);
      }
    }
    freed = Math.min(freed, candidate.bytes);
    double allFreed = (double) freed + (double) freedInBlobs;
    double bits = candidate.sortedBits();
    // Range deletions that trim old data will soon take the rest too, so sorting that gains only if
    // runs pile up.
    boolean isTrimmed = mainCause == TableStats.Cause.RANGE_DELETED;
    double crowding =
        Math.min(1, Math.max(0, depth - LAZY_RUNS) / (double) (EAGER_RUNS - LAZY_RUNS));

    double bySorting =
        (isTrimmed ? crowding : 1) * bits / (LAZY_BITS + crowding * (EAGER_BITS - LAZY_BITS));
    double byFreeing = allFreed * priceOfFreeing(tree, isTrimmed);
    double byReads = (double) candidate.wastedReadBytes();
    // A pause is a good moment to get rid of small runs, before any read has had to pay for them.
    double byPause = tree.isIdle() ? (candidate.runs() - 1) * share * tree.memtableBytes() / 4 : 0;
    double gain =
        Math.min(
            bySorting + byFreeing + byReads + byPause,
            bits / EAGER_BITS + allFreed * HIGHEST_PRICE);

    long written = candidate.bytes - freed;
    // Asking each newer run's filter about every key takes about a quarter as long as writing it.
    double effort =
        runsToLookIn > 0 && !tree.isIdle() && !tree.isShortOfRoom() ? 1.5 + runsToLookIn / 4.0 : 1;
    double most = Math.max(Math.max(bySorting, byFreeing), Math.max(byReads, byPause));
    CompactionReason reason =
        most == byFreeing
            ? reasonFor(mainCause)
            : most == byReads
                ? CompactionReason.READ
                : most == byPause
                    ? CompactionReason.IDLE
                    : tree.runs().get(candidate.first).isInLevel0()
                        ? CompactionReason.LEVEL0_RUNS
                        : CompactionReason.LEVEL_SIZE;
    return new Worth(
        reason,
        runsToLookIn > 0 ? Plan.Kind.MERGE_WITH_LOOKUPS : Plan.Kind.MERGE,
        written,
        gain,
        gain / (effort * written + 1));
  }

  /** How many bytes are worth writing to free one. */
  public static int priceOfFreeing(boolean isIdle, boolean isShortOfRoom) {
    return isShortOfRoom ? HIGHEST_PRICE : isIdle ? PRICE_WHEN_IDLE : PRICE_UNDER_WRITES;
  }

  /**
   * The same in this tree. Under writes, a rewrite can wait longer if the rest of what it would
   * copy is likely to die soon too, as it is where range deletions trim old data.
   */
  public static int priceOfFreeing(TreeStats tree, boolean restMayDie) {
    return restMayDie && !tree.isIdle() && !tree.isShortOfRoom()
        ? LOWEST_PRICE
        : priceOfFreeing(tree.isIdle(), tree.isShortOfRoom());
  }

  private static boolean frees(Candidate candidate, TableStats.Cause cause, boolean withLookups) {
    return switch (cause) {
      case EXPIRED -> true;
      case SHADOWED, RANGE_DELETED -> withLookups || candidate.runsInSpan(0, candidate.first) == 0;
      case EXPIRED_UNDER_OPERANDS -> candidate.runsInSpan(0, candidate.first) == 0;
      case TOMBSTONES ->
          candidate.runsInSpan(candidate.last + 1, candidate.tree.runs().size()) == 0;
    };
  }

  private static CompactionReason reasonFor(TableStats.Cause cause) {
    return switch (cause) {
      case EXPIRED, EXPIRED_UNDER_OPERANDS -> CompactionReason.EXPIRED;
      case SHADOWED, RANGE_DELETED -> CompactionReason.DEAD_BYTES;
      case TOMBSTONES -> CompactionReason.BOTTOMMOST;
    };
  }
}
