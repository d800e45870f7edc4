package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.ScanExplanation;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.StoredKey;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A user's position in a range, and the hold that keeps its tables open until it is closed.
 *
 * <p>A {@link DbIterator} walks one way only. So there is one for each direction, made when it is
 * first needed, and turning round is a seek of the other one.
 */
final class DbCursor implements Cursor {
  private final OpenReads reads;
  private final KeyspaceData keyspace;
  private final KeySpan span;
  private final boolean isScan;
  private final boolean useFilters;
  private boolean traced;
  private final long nowMillis;
  private final ReadViewSource.@Nullable Observer observer;
  private final OpenReads.Hold hold;

  // All null once released, so that a finished cursor keeps no memtable alive.
  private @Nullable ReadView view;
  private @Nullable DbIterator forward;
  private @Nullable DbIterator backward;

  /** The one of the two that is on the current entry, if there is such an entry. */
  private @Nullable DbIterator current;

  DbCursor(KeyspaceReader reader, KeySpan span, boolean isScan) {
    this.isScan = isScan;
    this.useFilters = reader.useFilters;
    this.reads = reader.reads;
    this.keyspace = reader.keyspace;
    this.span = span;
    this.observer = reader.observer;
    VersionSet.Pin pin = reads.versions.pin();
    try {
      this.view = reader.views.viewOf(pin.state(), keyspace);
      this.nowMillis = reader.clock.getAsLong();
      this.hold = reads.hold(OpenReads.Kind.SCAN, this, pin.filesOnly());
    } catch (RuntimeException | Error e) {
      pin.close();
      throw e;
    }
  }

  @Override
  public boolean seek(byte[] key) {
    return seek(Direction.FORWARD, Keys.max(span.start(), stored(key)));
  }

  @Override
  public boolean seekFloor(byte[] key) {
    return seek(Direction.BACKWARD, Keys.min(span.end(), Keys.successor(stored(key))));
  }

  @Override
  public boolean seekFirst() {
    return seek(Direction.FORWARD, span.start());
  }

  @Override
  public boolean seekLast() {
    return seek(Direction.BACKWARD, span.end());
  }

  private byte[] stored(byte[] key) {
    return StoredKey.of(keyspace.id, requireNonNull(key, "key"));
  }

  private boolean seek(Direction direction, byte[] bound) {
    return step(() -> moveTo(direction, bound));
  }

  @Override
  public boolean next() {
    return moveOn(Direction.FORWARD);
  }

  @Override
  public boolean previous() {
    return moveOn(Direction.BACKWARD);
  }

  private boolean moveOn(Direction direction) {
    DbIterator from = onEntry();
    return step(
        () ->
            from.direction == direction
                ? stepOn(from)
                : moveTo(direction, boundPast(from, direction)));
  }

  /** The bound of a seek that lands on the entry next to the current one. */
  private static byte[] boundPast(DbIterator entry, Direction direction) {
    return direction == Direction.FORWARD ? Keys.successor(entry.storedKey()) : entry.storedKey();
  }

  private boolean moveTo(Direction direction, byte[] bound) {
    DbIterator iterator = iterator(direction);
    current = iterator.seek(bound) ? iterator : null;
    noteRead(direction, bound);
    return current != null;
  }

  private boolean stepOn(DbIterator iterator) {
    byte[] bound = observer == null ? null : boundPast(iterator, iterator.direction);
    boolean found = iterator.next();
    if (!found) {
      current = null;
    }
    if (bound != null) {
      noteRead(iterator.direction, bound);
    }
    return found;
  }

  /** The reader relies on the entry that a move found, and on there being none before it. */
  private void noteRead(Direction direction, byte[] bound) {
    if (observer != null) {
      byte[] key = current == null ? null : current.storedKey();
      observer.noteSpan(
          direction == Direction.FORWARD
              ? new KeySpan(bound, key == null ? span.end() : Keys.successor(key))
              : new KeySpan(key == null ? span.start() : key, bound));
      if (current != null && !current.isUncommitted()) {
        observer.noteDeadline(requireNonNull(key), current.deadline());
      }
    }
  }

  private DbIterator iterator(Direction direction) {
    DbIterator iterator = direction == Direction.FORWARD ? forward : backward;
    if (iterator == null) {
      iterator =
          new DbIterator(
              requireNonNull(view),
              span,
              direction,
              new ScanSources(
                  view,
                  span,
                  direction,
                  useFilters,
                  traced,
                  reads.deadStretches != null,
                  reads.deadStretches == null),
              isScan,
              nowMillis,
              reads.deadStretches);
      forward = direction == Direction.FORWARD ? iterator : forward;
      backward = direction == Direction.BACKWARD ? iterator : backward;
    }
    return iterator;
  }

  @Override
  public boolean isValid() {
    hold.checkOpen();
    return current != null;
  }

  @Override
  public byte[] key() {
    return onEntry().copyKey();
  }

  @Override
  public byte[] value() {
    return step(onEntry()::copyValue);
  }

  @Override
  public Optional<Instant> expiresAt() {
    return Deadlines.toInstant(onEntry().deadline());
  }

  private DbIterator onEntry() {
    DbIterator iterator = current;
    hold.checkOpen();
    if (iterator == null) {
      throw new IllegalStateException("the cursor is on no entry; seek first, and check isValid()");
    }
    return iterator;
  }

  /**
   * Whatever reads a table runs as a step of the hold, so that the table stays mapped meanwhile.
   */
  private <T> T step(Supplier<T> work) {
    hold.beginStep();
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    } finally {
      endStep(false);
    }
  }

  /** A move and a copy in one step. At the end it returns null, and lets go of everything. */
  @Nullable Entry nextOfScan(Direction direction) {
    hold.beginStep();
    Entry entry = null;
    try {
      if (current != null
          ? stepOn(current)
          : moveTo(direction, direction == Direction.FORWARD ? span.start() : span.end())) {
        DbIterator found = requireNonNull(current);
        entry =
            new Entry(found.copyKey(), found.copyValue(), Deadlines.toInstant(found.deadline()));
      }
      return entry;
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    } finally {
      endStep(entry == null);
    }
  }

  /** Walks the whole range without reading its values. It must be the first move. */
  ScanExplanation explain(KeyRange range) {
    traced = true;
    long entries = 0;
    for (boolean more = seekFirst(); more; more = next()) {
      entries++;
      iterator(Direction.FORWARD).sources.noteReturned(() -> nowMillis);
    }
    return new ScanExplanation(
        range, entries, step(() -> iterator(Direction.FORWARD).sources.steps()));
  }

  private void fail(Throwable cause) {
    hold.close("the scan has failed"); // Without allocating, in case the heap is full.
    hold.close("the scan has failed: " + cause.getMessage());
  }

  private void endStep(boolean last) {
    if (hold.endStep(last)) {
      finish();
    }
  }

  void checkOpen() {
    hold.checkOpen();
  }

  @Override
  public void close() {
    close("the cursor is closed");
  }

  void close(String reason) {
    if (hold.close(reason)) {
      finish();
    }
  }

  private void finish() {
    count(forward);
    count(backward);
    view = null;
    forward = null;
    backward = null;
    current = null;
  }

  private void count(@Nullable DbIterator finished) {
    if (finished != null) {
      reads.scanBlocksRead.add(finished.blocksRead());
      reads.deadEntriesSkipped.add(finished.deadEntries());
      finished.sources.chargeTables();
      reads.prefixSkips.add(finished.sources.prefixSkips());
      reads.rangeFilterSkips.add(finished.sources.rangeFilterSkips());
    }
  }
}
