package dev.varve.db;

import dev.varve.api.Entry;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.ReadPattern;
import dev.varve.version.ReadView;
import dev.varve.version.RunCursor;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the versions in a {@link ReadView} into what a reader sees of a range. It merges one cursor
 * for each memtable and sorted run, and yields each key whose version is {@link Visibility#LIVE}.
 */
final class DbIterator {
  /** A step that skips this many dead entries is reported, so that compaction can clear them. */
  private static final int LONG_STRETCH = 32;

  /** Stepping over a few entries under a range tombstone is cheaper than seeking past it. */
  private static final int STEPS_BEFORE_SEEK = 8;

  private final long sequence;
  private final byte[] start;
  private final byte[] end;
  private final boolean forward;
  private final LongSupplier clock;
  private final int prefixBytes;
  private final List<RunCursor> runs = new ArrayList<>();
  private final InternalCursor cursor;
  private final RangeTombstones tombstones;
  private final KeyCopy lastKey = new KeyCopy();
  private boolean started;
  private boolean hasEntry;

  /** Set when the current key is under a range tombstone that is now worth a seek. */
  private @Nullable RangeTombstone toSkip;

  private int covered;

  // The dead entries: how many, and where those of the current step lie.
  private final OpenReads.DeadStretchHandler deadStretches;
  private final KeyCopy stretchEnd = new KeyCopy();
  private byte[] stretchStart;
  private long dead;
  private int deadInStep;

  DbIterator(
      ReadView view,
      KeySpan span,
      Direction direction,
      long nowMillis,
      OpenReads.DeadStretchHandler deadStretches) {
    this.sequence = view.sequence();
    this.start = span.start();
    this.end = span.end();
    this.forward = direction == Direction.FORWARD;
    this.clock = () -> nowMillis;
    this.prefixBytes = StoredKey.prefixBytes(start, 0, start.length);
    this.deadStretches = deadStretches;
    this.stretchStart = forward ? start : end;

    List<InternalCursor> sources = new ArrayList<>();
    for (Memtable memtable : view.state().memtables()) {
      if (memtable.entries() > 0) {
        sources.add(memtable.cursor(direction, sequence));
      }
    }
    Version version = view.version();
    ReadPattern pattern = ReadPattern.scan(version.runCount());
    for (int run = 0; run < version.runCount(); run++) {
      List<TableFile> tables = version.run(run).overlapping(span);
      if (!tables.isEmpty()) {
        runs.add(
            new RunCursor(
                tables,
                run == version.runCount() - 1 ? this::showsNothing : table -> false,
                direction,
                pattern));
      }
    }
    sources.addAll(runs);
    this.cursor = MergingCursor.of(sources, direction);
    this.tombstones = view.rangeTombstones(version.runCount());
  }

  /**
   * True of a table in the oldest run whose keys have all been deleted, which is there only because
   * a snapshot sees their values. For a newer reader it has nothing to show and nothing to hide.
   */
  private boolean showsNothing(TableFile table) {
    return table.properties().hasOnlyDeletedKeys() && table.properties().maxSequence() <= sequence;
  }

  /** The next entry, or null at the end of the range. */
  @Nullable Entry next() {
    Entry entry = forward ? nextForward() : nextBackward();
    if (deadInStep >= LONG_STRETCH) {
      deadStretches.skipped(KeySpan.including(stretchStart, stretchEnd.toArray()), deadInStep);
    }
    started = true;
    dead += deadInStep;
    deadInStep = 0;
    return entry;
  }

  /** Forward, the first visible version of a key is its newest. */
  private @Nullable Entry nextForward() {
    hasEntry = started ? cursor.next() : cursor.seek(start);
    while (hasEntry && cursor.compareKey(end, end.length) < 0) {
      if (Visibility.isVisible(cursor.trailer(), sequence)) {
        if (!lastKey.matches(cursor)) {
          lastKey.set(cursor);
          if (isLive()) {
            return copyEntry();
          }
        }
        countDead();
      }
      hasEntry = toSkip != null ? skipCovered(toSkip) : cursor.next();
    }
    return null;
  }

  /**
   * Backward, the versions of a key come in any order, so it takes all of them to know the newest.
   */
  private @Nullable Entry nextBackward() {
    hasEntry = started ? hasEntry : cursor.seek(end);
    while (hasEntry && cursor.compareKey(start, start.length) >= 0) {
      lastKey.set(cursor);
      Entry entry = null;
      long newest = -1;
      for (; hasEntry && lastKey.matches(cursor); hasEntry = cursor.next()) {
        if (Visibility.isVisible(cursor.trailer(), sequence)) {
          boolean firstVersion = newest < 0;
          if (cursor.trailer() > newest) {
            newest = cursor.trailer();
            entry = isLive() ? copyEntry() : null;
          }
          if (!firstVersion || entry == null) {
            countDead();
          }
        }
      }
      if (toSkip != null) {
        hasEntry = hasEntry && skipCovered(toSkip);
      }
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private boolean isLive() {
    RangeTombstone tombstone = tombstones.covering(cursor, sequence);
    Visibility visibility =
        Visibility.resolve(cursor.trailer(), Deadlines.of(cursor), tombstone.sequence(), clock);
    if (visibility == Visibility.RANGE_DELETED && ++covered % STEPS_BEFORE_SEEK == 0) {
      toSkip = tombstone;
    }
    return visibility == Visibility.LIVE;
  }

  private boolean skipCovered(RangeTombstone tombstone) {
    toSkip = null;
    return cursor.skipCovered(tombstone);
  }

  private Entry copyEntry() {
    int from = cursor.valueFrom();
    int skip = Trailer.type(cursor.trailer()) == ValueType.EXPIRING_PUT ? Deadlines.BYTES : 0;
    return new Entry(
        Arrays.copyOfRange(cursor.key(), prefixBytes, cursor.keyLength()),
        Arrays.copyOfRange(cursor.value(), from + skip, from + cursor.valueLength()));
  }

  /**
   * A stretch that the scan meets first reaches back to its bound, over tables that were skipped
   * unread.
   */
  private void countDead() {
    if (++deadInStep >= LONG_STRETCH) {
      stretchEnd.set(cursor);
      stretchStart = started && deadInStep == LONG_STRETCH ? stretchEnd.toArray() : stretchStart;
    }
  }

  long deadEntries() {
    return dead;
  }

  long blocksRead() {
    long blocks = 0;
    for (RunCursor run : runs) {
      blocks += run.blocksRead();
    }
    return blocks;
  }
}
