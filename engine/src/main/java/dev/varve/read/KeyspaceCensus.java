package dev.varve.read;

import dev.varve.api.Codecs;
import dev.varve.api.KeyspaceSize;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.sstable.TableProperties.KeyspaceStats;
import dev.varve.util.Bytes;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds a view's keyspaces and their sizes. Its reads are in no statistic and start no compaction,
 * so that watching a store does not change it.
 */
public final class KeyspaceCensus {
  private static final Comparator<KeyspaceSize> LARGEST_FIRST =
      Comparator.comparingLong(KeyspaceSize::bytes).reversed().thenComparing(KeyspaceSize::name);

  private KeyspaceCensus() {}

  /** Each keyspace's name by its id. The store's own has the empty name. */
  public static Map<Integer, String> names(ReadView view) {
    KeySpan span = KeySpan.NAMES;
    DbIterator entry = iterate(view, span, 0);
    Map<Integer, String> names = new HashMap<>(Map.of(StoredKey.DEFAULT_KEYSPACE, ""));
    for (boolean more = entry.seek(span.start()); more; more = entry.next()) {
      names.put(Codecs.INTEGER.decode(entry.copyValue()), Codecs.STRING.decode(entry.copyKey()));
    }
    return names;
  }

  /** Whether any keyspace has a key at this time. */
  public static boolean hasKeys(ReadView view, long nowMillis) {
    KeySpan span =
        new KeySpan(
            StoredKey.of(StoredKey.DEFAULT_KEYSPACE, Bytes.empty()),
            StoredKey.of(StoredKey.NAMES_KEYSPACE, Bytes.empty()));
    return iterate(view, span, nowMillis).seek(span.start());
  }

  private static DbIterator iterate(ReadView view, KeySpan span, long nowMillis) {
    ScanSources sources =
        new ScanSources(view, span, Direction.FORWARD, false, false, false, false);
    return new DbIterator(view, span, Direction.FORWARD, sources, true, nowMillis, null);
  }

  /** The largest keyspaces. What is left of a dropped one has no name, and is in none of them. */
  public static List<KeyspaceSize> largest(ReadView view, int limit) {
    Map<Integer, KeyspaceSize> sizes = new HashMap<>();
    names(view).forEach((id, name) -> sizes.put(id, new KeyspaceSize(name, 0, 0)));
    for (TableFile table : view.version().tables()) {
      for (KeyspaceStats share : sharesOf(table, sizes.keySet())) {
        sizes.computeIfPresent(
            share.keyspace(),
            (id, sum) ->
                new KeyspaceSize(
                    sum.name(),
                    sum.tableBytes() + Math.round(Estimator.tableBytesOf(share, table)),
                    sum.blobBytes() + share.blobBytes()));
      }
    }
    return sizes.values().stream().sorted(LARGEST_FIRST).limit(limit).toList();
  }

  /** A table of format 1 does not list its keyspaces, so each one in its span is looked up. */
  private static List<KeyspaceStats> sharesOf(TableFile table, Set<Integer> ids) {
    if (table.properties().keys() == 0 || !table.properties().keyspaces().isEmpty()) {
      return table.properties().keyspaces();
    }
    List<KeyspaceStats> shares = new ArrayList<>();
    for (int id : ids) {
      KeySpan whole = KeySpan.of(id, Bytes.empty(), null);
      if (whole.overlaps(table.span())) {
        shares.add(Estimator.statsOf(table, id, whole.intersection(table.span())));
      }
    }
    return shares;
  }
}
