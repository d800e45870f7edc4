package dev.varve.db;

import dev.varve.api.Estimate;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Visibility;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import dev.varve.version.ReadView;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import java.util.Arrays;

/**
 * Sizes a range of one keyspace without reading data blocks. Each table knows how many keys and
 * bytes it has of the keyspace, and its index says what share of those lies in the range. Memtables
 * are counted.
 */
final class Estimator {
  private final ReadView view;
  private final int keyspace;
  private final KeySpan span;
  private final BlockReader reader = new BlockReader();
  private double keys;
  private double bytes;

  private Estimator(ReadView view, int keyspace, KeySpan span) {
    this.view = view;
    this.keyspace = keyspace;
    this.span = span;
  }

  static Estimate estimate(ReadView view, int keyspace, KeySpan span) {
    Estimator estimator = new Estimator(view, keyspace, span);
    estimator.addMemtables();
    for (int run = 0; run < view.version().runCount(); run++) {
      RangeTombstones newer = view.rangeTombstones(run);
      for (TableFile table : view.version().run(run).overlapping(span)) {
        estimator.addTable(table, newer, run == view.version().runCount() - 1);
      }
    }
    return new Estimate(Math.max(0, Math.round(estimator.keys)), Math.round(estimator.bytes));
  }

  /**
   * The tables' filters tell a new key from an overwritten one, which is counted with its table.
   */
  private void addMemtables() {
    InternalCursor entry =
        MergingCursor.of(
            view.state().memtables().stream()
                .map(memtable -> memtable.cursor(Direction.FORWARD, view.sequence()))
                .toList(),
            Direction.FORWARD);
    RangeTombstones inMemory = view.rangeTombstones(0);
    KeyCopy lastKey = new KeyCopy();
    for (boolean more = entry.seek(span.start());
        more && entry.compareKey(span.end(), span.end().length) < 0;
        more = entry.next()) {
      if (!lastKey.matches(entry)) {
        lastKey.set(entry);
        long rangeTombstone = inMemory.covering(entry, view.sequence()).sequence();
        boolean live =
            Visibility.resolve(entry.trailer(), Deadlines.NEVER, rangeTombstone, () -> 0)
                == Visibility.LIVE;
        keys += (live ? 1 : 0) - (rangeTombstone == 0 && isInTables(entry, !live) ? 1 : 0);
        bytes += live ? entry.keyLength() + (long) entry.valueLength() : 0;
      }
    }
  }

  private boolean isInTables(InternalCursor entry, boolean guessWithoutFilter) {
    long hash = StoredKeyHash.of(entry.key(), 0, entry.keyLength());
    for (int index = 0; index < view.version().runCount(); index++) {
      SortedRun run = view.version().run(index);
      int found = run.search(entry.key(), entry.keyLength());
      if (found >= 0 && run.table(found).properties().keys() > 0) {
        Table table = run.table(found).reader();
        if (table.hasFilter() ? table.mightContain(hash, reader) : guessWithoutFilter) {
          return view.newestRangeTombstone(entry.key(), entry.keyLength(), index) == 0;
        }
      }
    }
    return false;
  }

  private void addTable(TableFile table, RangeTombstones newer, boolean oldest) {
    TableProperties properties = table.properties();
    if (properties.keys() == 0) {
      return;
    }
    KeySpan whole = KeySpan.of(keyspace, Bytes.empty(), null).intersection(table.span());
    TableProperties.KeyspaceStats stats = statsOf(table, whole);
    double share = liveShare(table, whole, newer);
    // A tombstone is no key. Above the oldest run it probably hides one too.
    keys += share * (stats.liveKeys() - (oldest ? 0 : stats.deletedKeys()));
    bytes += share * stats.bytes() * table.bytes() / properties.dataBytes();
  }

  /** A table of format 1 has no counts for each keyspace, so its keys are shared out by size. */
  private TableProperties.KeyspaceStats statsOf(TableFile table, KeySpan whole) {
    TableProperties properties = table.properties();
    if (!properties.keyspaces().isEmpty()) {
      return properties.keyspaces().stream()
          .filter(stats -> stats.keyspace() == keyspace)
          .findAny()
          .orElse(new TableProperties.KeyspaceStats(keyspace, 0, 0, 0));
    }
    double share = (double) table.reader().bytesIn(whole) / properties.dataBytes();
    return new TableProperties.KeyspaceStats(
        keyspace,
        Math.round(share * (properties.keys() - properties.deletions())),
        Math.round(share * properties.deletions()),
        Math.round(share * properties.dataBytes()));
  }

  /** How much of {@code whole} lies in the span and under no newer range tombstone, from 0 to 1. */
  private double liveShare(TableFile table, KeySpan whole, RangeTombstones newer) {
    KeySpan wanted = whole.intersection(span);
    long liveBytes = 0;
    boolean anyLive = false;
    for (byte[] key = wanted.start(); Keys.compare(key, wanted.end()) < 0; ) {
      RangeTombstone found = newer.covering(key, key.length, view.sequence());
      KeySpan part = new KeySpan(key, Keys.min(found.end(), wanted.end()));
      // A tombstone from a manifest of format 1 lies above all tables, also those written after it.
      boolean live = !Visibility.isCovered(table.properties().maxSequence(), found.sequence());
      if (live
          && Arrays.equals(part.start(), whole.start())
          && Arrays.equals(part.end(), whole.end())) {
        return 1;
      } else if (live) {
        liveBytes += table.reader().bytesIn(part);
        anyLive = true;
      }
      key = part.end();
    }
    long wholeBytes = anyLive ? table.reader().bytesIn(whole) : 1;
    // The index cannot see within one block.
    return wholeBytes == 0 ? 0.5 : (double) liveBytes / wholeBytes;
  }
}
