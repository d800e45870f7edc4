package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Entry;
import dev.varve.api.Scan;
import dev.varve.base.Direction;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A user's scan: one walk of a {@link DbCursor} from end to end, as an iterator. */
final class DbScan implements Scan {
  private final DbCursor cursor;
  private final Direction direction;
  private boolean iterated;

  DbScan(DbCursor cursor, Direction direction) {
    this.cursor = cursor;
    this.direction = direction;
  }

  @Override
  public Iterator<Entry> iterator() {
    cursor.checkOpen();
    if (iterated) {
      throw new IllegalStateException("a scan can be walked only once");
    }
    iterated = true;
    return new Iterator<>() {
      private @Nullable Entry pending;
      private boolean ended;

      @Override
      public boolean hasNext() {
        if (pending == null && !ended) {
          pending = cursor.nextOfScan(direction);
          ended = pending == null;
        }
        return !ended;
      }

      @Override
      public Entry next() {
        if (!hasNext()) {
          throw new NoSuchElementException("the scan is at its end");
        }
        Entry entry = requireNonNull(pending);
        pending = null;
        return entry;
      }
    };
  }

  @Override
  public void close() {
    cursor.close("the scan is closed");
  }
}
