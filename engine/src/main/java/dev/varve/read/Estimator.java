package dev.varve.read;

import dev.varve.api.Estimate;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.sstable.TableProperties;
import dev.varve.util.Bytes;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Sizes a range of one keyspace. Memtables are counted. A table knows how many keys and bytes it
 * has of each keyspace, and its index says what share of the bytes lies in the range.
 *
 * <p>Its count of keys is right only if the range takes all of them and nothing newer lies above.
 * Otherwise a sample of its blocks is read, and each entry counts if a lookup finds that very
 * version. So a key counts once however many runs have it.
 */
final class Estimator {
  private static final int SAMPLE_BLOCKS = 512;
  private static final long SAMPLE_BYTES = 64 << 20;

  /** If range tombstones cut a table into more parts than this, it is sampled as a whole. */
  private static final int MAX_PARTS = 16;

  /** A part of a table whose keys have to be sampled. */
  private record Part(TableFile table, KeySpan span, double keysAtMost) {}

  private final ReadView view;
  private final int keyspace;
  private final KeySpan span;
  private final LongSupplier clock;
  private final Lookup lookup = new Lookup();
  private final List<Part> toSample = new ArrayList<>();
  private double keys;
  private double bytes;

  private Estimator(ReadView view, int keyspace, KeySpan span, LongSupplier clock) {
    this.view = view;
    this.keyspace = keyspace;
    this.span = span;
    this.clock = clock;
  }

  static Estimate estimate(ReadView view, int keyspace, KeySpan span, LongSupplier clock) {
    Estimator estimator = new Estimator(view, keyspace, span, clock);
    boolean inMemory = estimator.addMemtables();
    for (int run = 0; run < view.version().runCount(); run++) {
      RangeTombstones newer = view.rangeTombstones(run);
      for (TableFile table : view.version().run(run).overlapping(span)) {
        boolean underNewer =
            inMemory
                || view.version().runs().subList(0, run).stream()
                    .anyMatch(above -> !above.overlapping(table.span()).isEmpty());
        estimator.addTable(table, newer, underNewer);
      }
    }
    estimator.sample();
    return new Estimate(Math.round(estimator.keys), Math.round(estimator.bytes));
  }

  /** Returns whether they have anything that could hide a key of the range. */
  private boolean addMemtables() {
    InternalCursor entry =
        MergingCursor.of(
            view.memtables().stream()
                .map(memtable -> view.cursorOf(memtable, Direction.FORWARD))
                .toList(),
            Direction.FORWARD);
    RangeTombstones inMemory = view.rangeTombstones(0);
    KeyCopy lastKey = new KeyCopy();
    boolean any = inMemory != RangeTombstones.NONE;
    for (boolean more = entry.seek(span.start());
        more && entry.compareKey(span.end(), span.end().length) < 0;
        more = entry.next()) {
      if (!lastKey.matches(entry)) {
        lastKey.set(entry);
        any = true;
        long rangeTombstone = inMemory.covering(entry, view.sequence()).sequence();
        if (Visibility.resolve(entry.trailer(), Deadlines.of(entry), rangeTombstone, clock)
                == Visibility.LIVE
            && (!Trailer.type(entry.trailer()).isOperand() || isLive(entry))) {
          keys++;
          bytes += entry.keyLength() + (long) entry.valueLength();
        }
      }
    }
    return any;
  }

  private void addTable(TableFile table, RangeTombstones newer, boolean underNewer) {
    TableProperties properties = table.properties();
    if (properties.keys() == 0) {
      return;
    }
    KeySpan whole = KeySpan.of(keyspace, Bytes.empty(), null).intersection(table.span());
    KeySpan wanted = whole.intersection(span);
    TableProperties.KeyspaceStats stats = statsOf(table, keyspace, whole);
    List<KeySpan> parts = new ArrayList<>();
    bytes +=
        liveShare(table, whole, newer, parts) * (tableBytesOf(stats, table) + stats.blobBytes());
    if (!underNewer
        && isSame(wanted, whole)
        && !properties.keyspaces().isEmpty()
        && !properties.hasOperands()
        && properties.reclaimAt() == Deadlines.NEVER) {
      keys += stats.liveKeys();
    } else if (stats.liveKeys() > 0) {
      List<KeySpan> sampled = parts.size() > MAX_PARTS ? List.of(wanted) : parts;
      sampled.forEach(
          part -> toSample.add(new Part(table, part, (double) stats.liveKeys() / sampled.size())));
    }
  }

  /** A keyspace's share of the data blocks is taken for its share of the whole file. */
  static double tableBytesOf(TableProperties.KeyspaceStats stats, TableFile table) {
    return (double) stats.bytes() * table.bytes() / table.properties().dataBytes();
  }

  /** A table of format 1 has no counts for each keyspace, so any of its keys may be of this one. */
  static TableProperties.KeyspaceStats statsOf(TableFile table, int keyspace, KeySpan whole) {
    TableProperties properties = table.properties();
    return properties.keyspaces().isEmpty()
        ? new TableProperties.KeyspaceStats(
            keyspace, properties.keys(), 0, table.reader().bytesIn(whole), 0)
        : properties.keyspaces().stream()
            .filter(stats -> stats.keyspace() == keyspace)
            .findAny()
            .orElse(new TableProperties.KeyspaceStats(keyspace, 0, 0, 0, 0));
  }

  /**
   * How much of {@code whole} lies in the span and under no newer range tombstone, from 0 to 1. The
   * first of those parts are added to the list.
   */
  private double liveShare(
      TableFile table, KeySpan whole, RangeTombstones newer, List<KeySpan> parts) {
    KeySpan wanted = whole.intersection(span);
    long liveBytes = 0;
    for (byte[] key = wanted.start(); Keys.compare(key, wanted.end()) < 0; ) {
      RangeTombstone found = newer.covering(key, key.length, view.sequence());
      KeySpan part = new KeySpan(key, Keys.min(found.end(), wanted.end()));
      // A tombstone from a manifest of format 1 lies above all tables, also those written after it.
      if (!Visibility.isCovered(table.properties().maxSequence(), found.sequence())) {
        if (parts.size() <= MAX_PARTS) {
          parts.add(part);
        }
        if (isSame(part, whole)) {
          return 1;
        }
        liveBytes += table.reader().bytesIn(part);
      }
      key = part.end();
    }
    long wholeBytes = parts.isEmpty() ? 1 : table.reader().bytesIn(whole);
    // The index cannot see within one block.
    return wholeBytes == 0 ? 0.5 : (double) liveBytes / wholeBytes;
  }

  private static boolean isSame(KeySpan one, KeySpan other) {
    return Arrays.equals(one.start(), other.start()) && Arrays.equals(one.end(), other.end());
  }

  /**
   * Half of the blocks are shared out evenly and half by the number of keys. Of the parts that are
   * due less than a block, only some are read, and stand for the others.
   */
  private void sample() {
    double allKeys = toSample.stream().mapToDouble(Part::keysAtMost).sum();
    double owed = 0.5;
    for (Part part : toSample) {
      double meanEntryBytes = (double) part.table.bytes() / part.table.properties().entries();
      double budget = Math.max(8, Math.min(SAMPLE_BLOCKS, SAMPLE_BYTES / meanEntryBytes));
      double blocks = budget * (part.keysAtMost / allKeys + 1.0 / toSample.size()) / 2;
      owed += Math.min(1, blocks);
      if (owed >= 1) {
        owed--;
        keys +=
            part.table.reader().sampler().count(part.span, (int) Math.ceil(blocks), this::isLive)
                / Math.min(1, blocks);
      }
    }
  }

  private boolean isLive(InternalCursor entry) {
    return lookup.contains(view, entry.copyKey(), clock)
        && lookup.newestTrailer() == entry.trailer();
  }
}
