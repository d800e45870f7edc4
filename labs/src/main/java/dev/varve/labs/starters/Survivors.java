package dev.varve.labs.starters;

import dev.varve.labs.api.VersionsLab;
import java.util.List;
import java.util.function.Predicate;

/** Chooses the versions that survive a compaction. README.md has the steps. */
public class Survivors implements VersionsLab {
  /**
   * The versions that some reader still needs. They come sorted by key, and for one key newest
   * first.
   */
  @Override
  public List<Version> keep(
      List<Version> versions, List<Long> snapshots, Predicate<String> mayBeBelow) {
    throw new UnsupportedOperationException("keep");
  }
}
