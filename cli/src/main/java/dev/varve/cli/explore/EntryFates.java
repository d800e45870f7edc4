package dev.varve.cli.explore;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Explanation;
import dev.varve.api.Snapshot;
import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueType;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.error.CorruptionException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Says of a table's entries whether they are still live. It asks the engine's own lookup, so it
 * cannot disagree with a get.
 */
final class EntryFates {
  private final OpenStore store;
  private final String table;
  private final ScratchStore.@Nullable HeldSnapshot snapshot;
  private String fateBelow = "";

  EntryFates(OpenStore store, String table, ScratchStore.@Nullable HeldSnapshot snapshot) {
    this.store = store;
    this.table = table;
    this.snapshot = snapshot;
  }

  /**
   * Empty for a live entry and for a tombstone that still counts. Entries must come in the table's
   * order.
   */
  String of(StoredEntry entry, @Nullable StoredEntry previous) {
    boolean isOlder = previous != null && Arrays.equals(previous.key(), entry.key());
    try {
      // A key's older versions have no effect once a value or a tombstone has come before them.
      if (previous == null || !isOlder) {
        fateBelow = "";
      } else if (!previous.type().isOperand()) {
        fateBelow =
            store.inspector().explain(entry.key()).found() || previous.type() != ValueType.DELETE
                ? "overwritten"
                : "deleted";
      }
      String fate = fateBelow.isEmpty() ? ofNewest(entry) : fateBelow;
      boolean isSnapshotsVersion =
          snapshot != null
              && entry.sequence() <= snapshot.sequence()
              && !(previous != null && isOlder && previous.sequence() <= snapshot.sequence());
      return !fate.isEmpty() && isSnapshotsVersion && snapshotFindsHere(entry.key())
          ? fate + ", but the snapshot sees it"
          : fate;
    } catch (CorruptionException e) {
      return "unknown, since a file is damaged";
    }
  }

  private String ofNewest(StoredEntry entry) {
    Explanation lookup = store.inspector().explain(entry.key());
    if (entry.type().isOperand() && usesOperandsHere(lookup)) {
      return "";
    }
    Step last = lastStep(lookup);
    return switch (last.verdict()) {
      case RANGE_DELETED -> "deleted by a range";
      case EXPIRED -> isHere(last) ? "expired" : "overwritten";
      case DELETED -> isHere(last) ? "" : "deleted";
      default -> isHere(last) ? "" : "overwritten";
    };
  }

  /** A lookup goes on past operands, so its last verdict is that of what lies under them. */
  private boolean usesOperandsHere(Explanation lookup) {
    boolean hasNewer =
        lookup.steps().stream()
            .takeWhile(step -> !isHere(step))
            .anyMatch(step -> step.verdict() == Verdict.OPERANDS);
    return lookup.found()
        && lookup.steps().stream()
            .anyMatch(
                step -> isHere(step) && !(hasNewer && step.verdict() == Verdict.RANGE_DELETED));
  }

  private boolean snapshotFindsHere(byte[] storedKey) {
    Snapshot then = requireNonNull(snapshot).reader();
    int id = StoredKey.keyspace(storedKey);
    String name = store.labels().keyspaces().get(id);
    if (name == null && id != StoredKey.DEFAULT_KEYSPACE) {
      return false;
    }
    Explanation lookup =
        (name == null ? then : then.keyspace(store.db().keyspace(name)))
            .explain(StoredKey.userKey(storedKey));
    return lookup.found() && isHere(lastStep(lookup));
  }

  private static Step lastStep(Explanation lookup) {
    return lookup.steps().get(lookup.steps().size() - 1);
  }

  private boolean isHere(Step step) {
    return step instanceof Step.InTable in && in.table().name().equals(table);
  }
}
