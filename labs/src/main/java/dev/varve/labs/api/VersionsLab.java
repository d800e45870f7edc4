package dev.varve.labs.api;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The part of a compaction that decides which versions to keep. */
public interface VersionsLab {
  /** One write. A tombstone has no value. */
  record Version(String key, long sequence, @Nullable String value) {
    public boolean isTombstone() {
      return value == null;
    }

    @Override
    public String toString() {
      return key + "@" + sequence + (value == null ? " deleted" : "=" + value);
    }
  }

  /**
   * Returns the versions that some reader still needs, in their order.
   *
   * @param versions sorted by key, and for one key newest first
   * @param snapshots ascending; each sees the sequence numbers up to and including its own
   * @param mayBeBelow whether an older run, which is not being compacted, may hold a key's value
   */
  List<Version> keep(List<Version> versions, List<Long> snapshots, Predicate<String> mayBeBelow);
}
