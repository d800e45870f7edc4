package dev.varve.read;

import dev.varve.api.Entry;
import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeyCopy;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.ReadPattern;
import dev.varve.tree.Levels;
import dev.varve.tree.Moment;
import dev.varve.tree.Span;
import dev.varve.tree.TableFile;
import dev.varve.tree.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the versions in a view into what a reader sees of a range: for each key the newest version
 * at or below its sequence number, unless that is a tombstone, has expired or lies in a deleted
 * range.
 */
final class LiveEntries {
  /** A step that skips this many dead entries is reported, so that compaction can clear them. */
  private static final int LONG_STRETCH = 32;

  private final long sequence;
  private final long nowMillis;
  private final byte[] start;
  private final byte[] end;
  private final boolean forward;
  private final OpenScans observer;
  private final List<RunCursor> runs = new ArrayList<>();
  private final Cursor cursor;
  private final KeyCopy lastKey = new KeyCopy();
  private final KeyCopy stretchEnd = new KeyCopy();
  private final int prefixBytes;
  private boolean started;
  private boolean hasEntry;
  private long dead;
  private int deadInStep;
  private byte[] stretchStart = Bytes.empty();

  LiveEntries(
      View view,
      Moment moment,
      LongSupplier clock,
      Bounds bounds,
      Direction direction,
      OpenScans observer) {
    this.sequence = moment.sequence();
    this.nowMillis = clock.getAsLong();
    this.start = bounds.start();
    this.end = bounds.end();
    this.forward = direction == Direction.FORWARD;
    this.observer = observer;
    this.prefixBytes = StoredKey.prefixBytes(start, 0, start.length);

    List<Cursor> sources = new ArrayList<>();
    for (Memtable memtable : view.memtables()) {
      sources.add(undeleted(memtable.cursor(direction, sequence), moment, Trailer.MAX_SEQUENCE));
    }
    Levels levels = view.levels();
    ReadPattern pattern = ReadPattern.scan(levels.runCount());
    for (int i = 0; i < levels.runCount(); i++) {
      List<TableFile> tables = levels.run(i).overlapping(bounds.span());
      if (!tables.isEmpty()) {
        runs.add(
            new RunCursor(
                tables,
                direction,
                pattern,
                (table, entries) -> undeleted(entries, moment, table.properties().maxSequence())));
      }
    }
    sources.addAll(runs);
    cursor = MergingCursor.of(sources, direction);
  }

  private Cursor undeleted(Cursor source, Moment moment, long newestSequence) {
    return moment.deletions().isEmpty()
        ? source
        : new Undeleted(
            source,
            moment.deletions(),
            newestSequence,
            forward ? Direction.FORWARD : Direction.BACKWARD,
            forward ? end : start,
            this::countDead);
  }

  /** The next entry, or null at the end of the range. */
  @Nullable Entry next() {
    Entry entry = forward ? nextForward() : nextBackward();
    started = true;
    if (deadInStep >= LONG_STRETCH) {
      observer.skipped(Span.between(stretchStart, stretchEnd.toArray()), deadInStep);
    }
    dead += deadInStep;
    deadInStep = 0;
    return entry;
  }

  /** Forward, the first visible version of a key is its newest. */
  private @Nullable Entry nextForward() {
    hasEntry = started ? cursor.next() : cursor.seek(start);
    for (; hasEntry && cursor.compareKey(end, end.length) < 0; hasEntry = cursor.next()) {
      if (Trailer.sequence(cursor.trailer()) > sequence) {
        continue;
      }
      if (!lastKey.matches(cursor)) {
        lastKey.set(cursor);
        if (isLive()) {
          return copyEntry();
        }
      }
      countDead(cursor);
    }
    return null;
  }

  /** Backward, it takes all the versions of a key to know the newest. */
  private @Nullable Entry nextBackward() {
    hasEntry = started ? hasEntry : cursor.seek(end);
    while (hasEntry && cursor.compareKey(start, start.length) >= 0) {
      lastKey.set(cursor);
      Entry entry = null;
      long newest = -1;
      for (; hasEntry && lastKey.matches(cursor); hasEntry = cursor.next()) {
        if (Trailer.sequence(cursor.trailer()) <= sequence) {
          if (newest >= 0 || !isLive()) {
            countDead(cursor);
          }
          if (cursor.trailer() > newest) {
            newest = cursor.trailer();
            entry = isLive() ? copyEntry() : null;
          }
        }
      }
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private boolean isLive() {
    return Trailer.type(cursor.trailer()) != ValueType.DELETE && Deadlines.of(cursor) > nowMillis;
  }

  private Entry copyEntry() {
    int from = cursor.valueFrom();
    int skip = Trailer.type(cursor.trailer()) == ValueType.EXPIRING_PUT ? Deadlines.BYTES : 0;
    return new Entry(
        Arrays.copyOfRange(cursor.key(), prefixBytes, cursor.keyLength()),
        Arrays.copyOfRange(cursor.value(), from + skip, from + cursor.valueLength()));
  }

  private void countDead(Cursor entry) {
    if (++deadInStep >= LONG_STRETCH) {
      stretchEnd.set(entry);
      stretchStart = deadInStep == LONG_STRETCH ? stretchEnd.toArray() : stretchStart;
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
