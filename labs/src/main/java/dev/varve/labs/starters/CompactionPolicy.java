package dev.varve.labs.starters;

import dev.varve.labs.api.PolicyLab;
import java.util.Optional;

/** Chooses which runs to merge, and when. README.md has the steps. */
public class CompactionPolicy implements PolicyLab {
  /**
   * The next merge, as in {@code Optional.of(new Merge(0, 1))}, or {@code Optional.empty()} for
   * none.
   */
  @Override
  public Optional<Merge> pick(Tree tree) {
    throw new UnsupportedOperationException("pick");
  }
}
