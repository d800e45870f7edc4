package dev.varve.labs.solutions;

import dev.varve.labs.api.VersionsLab;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

public class Survivors implements VersionsLab {
  @Override
  public List<Version> keep(
      List<Version> versions, List<Long> snapshots, Predicate<String> mayBeBelow) {
    List<Version> kept = new ArrayList<>();
    boolean valueBeneath = false;
    for (int i = versions.size() - 1; i >= 0; i--) {
      Version version = versions.get(i);
      if (i == versions.size() - 1 || !versions.get(i + 1).key().equals(version.key())) {
        valueBeneath = mayBeBelow.test(version.key());
      }
      Version newer = i == 0 ? null : versions.get(i - 1);
      boolean newest = newer == null || !newer.key().equals(version.key());
      boolean seen = newest || isSeen(version.sequence(), newer.sequence(), snapshots);
      if (seen && (!version.isTombstone() || valueBeneath)) {
        kept.add(version);
        valueBeneath = !version.isTombstone();
      }
    }
    Collections.reverse(kept);
    return kept;
  }

  private static boolean isSeen(long written, long replaced, List<Long> snapshots) {
    return snapshots.stream().anyMatch(s -> written <= s && s < replaced);
  }
}
