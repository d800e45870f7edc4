package dev.varve.labs.solutions;

import dev.varve.labs.api.PolicyLab;
import java.util.List;
import java.util.Optional;

public class CompactionPolicy implements PolicyLab {
  @Override
  public Optional<Merge> pick(Tree tree) {
    List<Long> runs = tree.runs();
    long stored = runs.stream().mapToLong(Long::longValue).sum();
    if (runs.size() > 1 && stored > 1.6 * tree.liveBytes()) {
      return Optional.of(new Merge(0, runs.size() - 1));
    }
    // A run is rewritten once the newer ones amount to this many times its size.
    double patience = tree.getsPerPut() < 0.5 ? 19 : tree.getsPerPut() < 2 ? 1.5 : 0.3;
    long newer = 0;
    int last = 0;
    for (int i = 0; i < runs.size(); i++) {
      if (newer >= 0.99 * patience * runs.get(i)) {
        last = i;
      }
      newer += runs.get(i);
    }
    return last == 0 ? Optional.empty() : Optional.of(new Merge(0, last));
  }
}
