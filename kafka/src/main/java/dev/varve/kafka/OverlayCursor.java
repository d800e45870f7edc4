package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Cursor;
import dev.varve.api.KeyRange;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range of the store in one direction, with the writes of an {@link Overlay} on top if
 * there is one. It shows one moment.
 */
final class OverlayCursor implements AutoCloseable {
  private final Cursor stored;
  private final @Nullable Overlay overlay;
  private final NavigableMap<byte[], Overlay.Write> pending;
  private final long moment;
  private boolean closed;
  private final boolean forward;

  // The next entry of each of the two, or null at its end.
  private byte @Nullable [] storedKey;
  private byte @Nullable [] pendingKey;
  private byte @Nullable [] pendingValue;
  private Iterator<Map.Entry<byte[], Overlay.Write>> pendingRest = Collections.emptyIterator();

  /**
   * Below 0 if the current entry is the store's, above if it is the overlay's, and 0 if both have
   * its key.
   */
  private int order;

  OverlayCursor(Varve db, @Nullable Overlay overlay, KeyRange range, boolean forward) {
    this.stored = db.cursor(range);
    this.forward = forward;
    byte[] end = range.end();
    NavigableMap<byte[], Overlay.Write> inRange =
        overlay == null
            ? Collections.emptyNavigableMap()
            : end == null
                ? overlay.writes.tailMap(range.start(), true)
                : overlay.writes.subMap(range.start(), end);
    this.pending = forward ? inRange : inRange.descendingMap();
    this.overlay = overlay;
    this.moment = overlay == null ? 0 : overlay.openCursor();
  }

  /**
   * Moves to the first entry in its direction, from a key within the range on, or with null from
   * the range's edge.
   */
  boolean seek(byte @Nullable [] from) {
    boolean found =
        from == null
            ? (forward ? stored.seekFirst() : stored.seekLast())
            : (forward ? stored.seek(from) : stored.seekFloor(from));
    storedKey = found ? stored.key() : null;
    pendingRest =
        pending.isEmpty()
            ? Collections.emptyIterator()
            : (from == null ? pending : pending.tailMap(from, true)).entrySet().iterator();
    nextPending();
    return settle();
  }

  boolean next() {
    step();
    return settle();
  }

  private void step() {
    if (order <= 0) {
      storedKey = (forward ? stored.next() : stored.previous()) ? stored.key() : null;
    }
    if (order >= 0) {
      nextPending();
    }
  }

  private void nextPending() {
    pendingKey = null;
    while (pendingKey == null && pendingRest.hasNext()) {
      var entry = pendingRest.next();
      Overlay.Write write = entry.getValue().asOf(moment);
      if (write != null) {
        pendingKey = entry.getKey();
        pendingValue = write.value();
      }
    }
  }

  private boolean settle() {
    for (; pendingKey != null; step()) {
      order =
          storedKey == null
              ? 1
              : Integer.signum(Arrays.compareUnsigned(storedKey, pendingKey)) * (forward ? 1 : -1);
      if (order < 0 || pendingValue != null) {
        return true;
      }
    }
    order = -1;
    return storedKey != null;
  }

  byte[] key() {
    return order <= 0 ? requireNonNull(storedKey) : requireNonNull(pendingKey).clone();
  }

  byte[] value() {
    return order < 0 ? stored.value() : requireNonNull(pendingValue).clone();
  }

  @Override
  public void close() {
    if (overlay != null && !closed) {
      overlay.closeCursor();
    }
    closed = true;
    stored.close();
  }
}
