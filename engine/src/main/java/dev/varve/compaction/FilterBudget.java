package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.api.FilterPolicy;
import dev.varve.base.KeySpan;
import dev.varve.filter.kernel.RibbonRows;
import dev.varve.memtable.Memtable;
import dev.varve.policy.Plan;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Shares a store's filter bits between its sorted runs, as Monkey (Dayan et al., 2017) prescribes.
 *
 * <p>An absent key costs the sum of the runs' false-positive rates. A bit for each key buys the
 * same factor in any run and costs least in a small one, so the sum is least when each rate is
 * proportional to its run's size.
 *
 * <p>Filters that are already written stay as they are, so a small new run can only borrow. The
 * store may be a twentieth over its budget for that, counted in the bytes really stored.
 */
final class FilterBudget {
  private static final double OVERDRAFT = 0.05;

  /** One run leaves the rest of the overdraft for the smaller ones that will come. */
  private static final double SHARE_OF_OVERDRAFT = 0.8;

  private FilterBudget() {}

  static double forFlush(FilterPolicy policy, Memtable memtable, Version version) {
    List<List<TableFile>> runs = version.runs().stream().map(SortedRun::tables).toList();
    return memtable.entries() == 0
        ? policy.bitsPerKey()
        : bitsPerKey(
            policy, memtable.entries(), memtable.span(), List.of(), runs, List.of(), false);
  }

  static double forCompaction(FilterPolicy policy, Compaction compaction, Version version) {
    Plan plan = compaction.plan();
    long keys = keysOf(compaction.tables());
    // A manual compaction is on its way to a single run, which gets the budget as it is.
    if (keys == 0 || plan.reason() == CompactionReason.MANUAL) {
      return policy.bitsPerKey();
    }
    Set<TableFile> leaving = Set.copyOf(compaction.tables());
    List<TableFile> level0 = new ArrayList<>();
    List<TableFile> runMates = List.of();
    List<List<TableFile>> otherRuns = new ArrayList<>();
    for (int run = 0; run < version.runCount(); run++) {
      List<TableFile> staying =
          version.run(run).tables().stream().filter(table -> !leaving.contains(table)).toList();
      if (version.positionOf(run) == plan.to()) {
        runMates = staying;
      } else if (version.levelOf(run) == 0 && version.positionOf(run) < plan.to()) {
        level0.addAll(staying);
      } else {
        otherRuns.add(staying);
      }
    }
    return bitsPerKey(policy, keys, plan.span(), runMates, otherRuns, level0, true);
  }

  /**
   * The bits for each key of new tables.
   *
   * @param keys the keys that the new tables will have, at most
   * @param span where they lie
   * @param runMates the tables that stay in the run that they join
   * @param otherRuns the tables that stay in each other run
   * @param passing tables that take bits but will be gone long before the new ones, as those of
   *     level 0 are. Leaving a share for them would leave the store under its budget once it has
   *     settled
   */
  private static double bitsPerKey(
      FilterPolicy policy,
      long keys,
      KeySpan span,
      List<TableFile> runMates,
      List<List<TableFile>> otherRuns,
      List<TableFile> passing,
      boolean isCompaction) {
    double budget = policy.bitsPerKey();
    if (policy.type() == FilterPolicy.Type.NONE || policy.isUniform()) {
      return budget;
    }
    // A run that lies elsewhere is never asked about the same keys. So ascending keys, whose
    // tables move down as they are, do not each get the share of a small run.
    long[] sizes =
        LongStream.concat(
                LongStream.of(keys + keysOf(runMates)),
                otherRuns.stream()
                    .filter(run -> run.stream().anyMatch(table -> table.span().overlaps(span)))
                    .mapToLong(FilterBudget::keysOf)
                    .filter(size -> size > 0))
            .toArray();
    double ideal =
        budget + extraBits(isCompaction ? settled(sizes) : sizes) / logGainPerBit(policy.type());

    double overdraftLeft =
        OVERDRAFT * budget * keys + spareBits(runMates, budget) + spareBits(passing, budget);
    for (List<TableFile> run : otherRuns) {
      overdraftLeft += spareBits(run, budget);
    }
    double affordable = budget + SHARE_OF_OVERDRAFT * Math.max(0, overdraftLeft) / keys;
    return Math.max(Math.max(1, budget / 2), Math.min(ideal, affordable));
  }

  /** Under writes the smaller runs pile up, and reads have them merged down to about this. */
  private static long[] settled(long[] sizes) {
    long largest = Arrays.stream(sizes).max().orElseThrow();
    long most = 1 + largest / 10;
    return Arrays.stream(sizes)
        .map(size -> size == largest ? size : Math.min(size, most))
        .toArray();
  }

  /** How far the logarithm of the first run's rate should lie below the average. */
  private static double extraBits(long[] sizes) {
    double total = Arrays.stream(sizes).sum();
    double entropy =
        Arrays.stream(sizes).mapToDouble(size -> size / total * Math.log(total / size)).sum();
    return Math.log(total / sizes[0]) - entropy;
  }

  /** How much one more bit for each key lowers the logarithm of the rate. */
  private static double logGainPerBit(FilterPolicy.Type type) {
    return type == FilterPolicy.Type.RIBBON
        ? Math.log(2) / RibbonRows.SLOTS_PER_KEY
        : Math.log(2) * Math.log(2);
  }

  private static double spareBits(List<TableFile> tables, double budget) {
    return tables.stream()
        .map(TableFile::properties)
        .mapToDouble(
            table -> (1 + OVERDRAFT) * budget * table.filterKeys() - 8.0 * table.filter().bytes())
        .sum();
  }

  private static long keysOf(List<TableFile> tables) {
    return tables.stream().mapToLong(table -> table.properties().filterKeys()).sum();
  }
}
