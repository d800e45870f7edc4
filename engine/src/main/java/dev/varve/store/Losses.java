package dev.varve.store;

import dev.varve.api.KeyRange;
import dev.varve.api.SalvageReport;
import dev.varve.base.Bytes;
import dev.varve.base.Keys;
import dev.varve.base.StoredKey;
import dev.varve.batch.KeyspaceId;
import dev.varve.tree.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Collects what a salvage could not read, and puts it in terms of the user's keyspaces and keys.
 */
final class Losses {
  /** Unreadable entries of a table. Which keyspaces they belong to is known only at the end. */
  private record Gap(String file, Span span, boolean mayBeStale) {}

  private final List<SalvageReport.Loss> known = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();

  void add(SalvageReport.Loss loss) {
    known.add(loss);
  }

  void addGap(String table, Span span, boolean mayBeStale) {
    gaps.add(new Gap(table, span, mayBeStale));
  }

  List<SalvageReport.Loss> list(Map<Integer, String> keyspaces) {
    List<SalvageReport.Loss> all = new ArrayList<>(known);
    for (Gap gap : gaps) {
      keyspaces.forEach(
          (id, name) ->
              partIn(gap.span, id)
                  .ifPresent(
                      range ->
                          all.add(
                              new SalvageReport.LostKeys(gap.file, name, range, gap.mayBeStale))));
      if (partIn(gap.span, KeyspaceId.DIRECTORY).isPresent()) {
        all.add(new SalvageReport.LostNames(gap.file));
      }
    }
    return List.copyOf(all);
  }

  private static Optional<KeyRange> partIn(Span span, int keyspace) {
    byte[] first = StoredKey.of(keyspace, Bytes.empty());
    byte[] end = StoredKey.endOf(keyspace);
    if (Keys.compare(span.largest(), first) < 0 || Keys.compare(span.smallest(), end) >= 0) {
      return Optional.empty();
    }
    byte[] from =
        Keys.compare(span.smallest(), first) > 0
            ? StoredKey.userKey(span.smallest())
            : Bytes.empty();
    return Optional.of(
        Keys.compare(span.largest(), end) >= 0
            ? KeyRange.from(from)
            : KeyRange.between(from, Keys.successor(StoredKey.userKey(span.largest()))));
  }
}
