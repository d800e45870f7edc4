package dev.varve.labs.check;

import dev.varve.labs.api.PolicyLab;
import dev.varve.labs.api.PolicyLab.Merge;
import dev.varve.labs.api.PolicyLab.Tree;
import dev.varve.labs.simulator.Policies;
import dev.varve.labs.simulator.Simulation;
import dev.varve.labs.simulator.Simulation.Result;
import dev.varve.labs.simulator.Simulation.Workload;
import dev.varve.policy.Plan;
import dev.varve.policy.Run;
import dev.varve.policy.TreeStats;
import dev.varve.util.Printable;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Scores a compaction policy in the simulator, beside the textbooks' two and Varve's. */
public final class PolicyChecks {
  public static final List<Check> ALL =
      List.of(
          workload("mostly puts", 0.1, false),
          workload("as many gets as puts", 1, false),
          workload("mostly gets", 5, false),
          workload("overwrites", 0.1, true));

  /**
   * A policy's costs jump at each large merge, so one length would reward a policy that just misses
   * its next. No seed changes these, so that a grade does not depend on luck.
   */
  private static final List<Integer> FLUSHES = List.of(70, 110, 170, 270);

  private static final long MEMTABLE_BYTES = 64 << 20;
  private static final int BYTES_PER_PUT = 100;

  /** What one more copy of the data on disk costs, counted in writes of it. */
  private static final double SPACE_PRICE = 4;

  /** Copies of the two textbook policies cost all that they do, so to pass takes an idea. */
  private static final double BAR = 0.95;

  private PolicyChecks() {}

  private static Check workload(String name, double getsPerPut, boolean overwrites) {
    return new Check(name, trial -> compare(trial, getsPerPut, overwrites));
  }

  private static Result mean(
      double getsPerPut, boolean overwrites, Callable<Simulation.Policy> policies)
      throws Exception {
    double writes = 0;
    double runs = 0;
    double space = 0;
    for (int flushes : FLUSHES) {
      long putBytes = flushes * MEMTABLE_BYTES;
      Workload workload =
          new Workload(
              putBytes,
              MEMTABLE_BYTES,
              overwrites ? putBytes / 8.0 : putBytes * 1e6,
              getsPerPut / BYTES_PER_PUT);
      Result result = new Simulation(workload, policies.call()).run();
      writes += result.writes() / FLUSHES.size();
      runs += result.meanRuns() / FLUSHES.size();
      space += result.peakSpace() / FLUSHES.size();
    }
    return new Result(writes, runs, 0, space);
  }

  private static void compare(Trial trial, double getsPerPut, boolean overwrites) throws Exception {
    trial.given(
        () ->
            Trial.format(
                "%s gets for each put. %s",
                getsPerPut, overwrites ? "Each key is put about eight times." : "No key repeats."));
    Result yours =
        mean(
            getsPerPut,
            overwrites,
            () -> {
              PolicyLab student = trial.fresh(PolicyLab.class);
              return tree -> pick(trial, student, tree, getsPerPut);
            });
    trial.step(() -> "");
    StringBuilder table = new StringBuilder("policy     writes   runs  space    cost\n");
    table.append(row("yours", yours, getsPerPut));
    double textbook = Double.MAX_VALUE;
    for (Policies policy : Policies.values()) {
      Result result = mean(getsPerPut, overwrites, () -> policy);
      table.append(row(policy.name().toLowerCase(Locale.ROOT), result, getsPerPut));
      textbook = policy == Policies.VARVE ? textbook : Math.min(textbook, cost(result, getsPerPut));
    }
    double bar = BAR * textbook;
    double cost = cost(yours, getsPerPut);
    trial.remark(table.toString());
    trial.scoreAtLeast(bar / cost);
    Mistake.unless(
        cost <= bar,
        "Yours costs %.2f: %.2f for writes, %.2f for reads and %.2f for space. To pass, it must cost at most %.2f, so it scores %.2f.",
        cost,
        yours.writes(),
        getsPerPut * yours.meanRuns(),
        SPACE_PRICE * (yours.peakSpace() - 1),
        bar,
        Math.floor(100 * bar / cost) / 100);
  }

  private static double cost(Result result, double getsPerPut) {
    return result.writes()
        + getsPerPut * result.meanRuns()
        + SPACE_PRICE * (result.peakSpace() - 1);
  }

  private static String row(String name, Result result, double getsPerPut) {
    return Trial.format(
        "%-9s %7.2f %6.1f %6.2f %7.2f\n",
        name, result.writes(), result.meanRuns(), result.peakSpace(), cost(result, getsPerPut));
  }

  private static Optional<Plan> pick(
      Trial trial, PolicyLab student, TreeStats tree, double getsPerPut) {
    List<Run> runs = Policies.runsOf(tree);
    List<Long> sizes = runs.stream().map(Policies::bytesOf).toList();
    trial.step(
        () -> "pick, for runs of " + Trial.show(sizes.stream().map(Printable::size).toList()));
    Optional<Merge> picked =
        student.pick(new Tree(sizes, tree.bytes() - tree.deadBytes(), getsPerPut));
    Mistake.unless(
        Objects.nonNull(picked), "It returned null. For no merge, return Optional.empty().");
    return picked.map(
        merge -> {
          Mistake.unless(
              0 <= merge.first() && merge.first() < merge.last() && merge.last() < runs.size(),
              "It chose the runs %d to %d. A merge takes two or more, and the runs are 0 to %d.",
              merge.first(),
              merge.last(),
              runs.size() - 1);
          return Policies.merging(runs.subList(merge.first(), merge.last() + 1));
        });
  }
}
