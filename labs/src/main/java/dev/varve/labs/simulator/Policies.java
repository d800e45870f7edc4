package dev.varve.labs.simulator;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.policy.CompactionPicker;
import dev.varve.policy.Plan;
import dev.varve.policy.Run;
import dev.varve.policy.Slices;
import dev.varve.policy.TableStats;
import dev.varve.policy.TreeStats;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Varve's policy and the two of the textbooks, for a {@link Simulation}. */
public enum Policies implements Simulation.Policy {
  /** A run is merged into the next older one as soon as it has a tenth of that one's size. */
  LEVELING {
    @Override
    public Optional<Plan> pick(TreeStats tree) {
      List<Run> runs = runsOf(tree);
      return IntStream.range(1, runs.size())
          .filter(i -> RATIO * bytesOf(runs.get(i - 1)) >= 0.99 * bytesOf(runs.get(i)))
          .mapToObj(i -> merging(runs.subList(i - 1, i + 1)))
          .findFirst();
    }
  },

  /** Ten runs of about the same size are merged into one. */
  TIERING {
    @Override
    public Optional<Plan> pick(TreeStats tree) {
      List<Run> runs = runsOf(tree);
      return IntStream.rangeClosed(RATIO, runs.size())
          .filter(i -> 3 * bytesOf(runs.get(i - RATIO)) >= bytesOf(runs.get(i - 1)))
          .mapToObj(i -> merging(runs.subList(i - RATIO, i)))
          .findFirst();
    }
  },

  /** The store's own {@link CompactionPicker}. */
  VARVE {
    @Override
    public Optional<Plan> pick(TreeStats tree) {
      return new CompactionPicker(tree, List.of()).pick();
    }

    @Override
    public List<byte[]> cutsForFlush(TreeStats tree, long bytes) {
      return new Slices(tree).cutsFor(KeySpan.ALL, bytes);
    }
  };

  private static final int RATIO = 10;

  /** The runs that have tables, newest first. */
  public static List<Run> runsOf(TreeStats tree) {
    return tree.runs().stream().filter(run -> !run.tables().isEmpty()).toList();
  }

  public static long bytesOf(Run run) {
    return TableStats.totalBytes(run.tables());
  }

  /** Merges whole runs, which are neighbours, into the place of the oldest. */
  public static Plan merging(List<Run> runs) {
    List<List<TableStats>> inputs = runs.stream().map(Run::tables).toList();
    KeySpan span =
        inputs.stream()
            .flatMap(List::stream)
            .map(TableStats::span)
            .reduce(KeySpan::union)
            .orElseThrow();
    return new Plan(
        CompactionReason.LEVEL_SIZE,
        Plan.Kind.MERGE,
        inputs,
        runs.get(0).position(),
        runs.get(runs.size() - 1).position(),
        span,
        runs.stream().mapToLong(Policies::bytesOf).sum(),
        0,
        List.of());
  }
}
