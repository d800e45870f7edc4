package dev.varve.kafka;

import dev.varve.api.KeyRange;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Walks the same range of changelog keys in each of a row of segments, with one cursor that jumps
 * from segment to segment. The keys that it gives are stored ones.
 */
final class SegmentScan implements StoreIterator.Source<byte[]> {
  private final SegmentLayout layout;
  private final OverlayCursor cursor;
  private final byte[] lowest;
  private final byte[] highest;
  private final long lastSegment;
  private final boolean forward;
  private final Predicate<byte[]> wanted;
  private long segment;
  private boolean started;

  /**
   * Both ends of both ranges are included. {@code wanted} is given the stored keys that lie within
   * them.
   */
  SegmentScan(
      SegmentLayout layout,
      Function<KeyRange, OverlayCursor> cursors,
      long fromSegment,
      long toSegment,
      byte[] lowest,
      byte[] highest,
      boolean forward,
      Predicate<byte[]> wanted) {
    this.layout = layout;
    this.lowest = lowest;
    this.highest = highest;
    this.forward = forward;
    this.wanted = wanted;
    this.segment = forward ? fromSegment : toSegment;
    this.lastSegment = forward ? toSegment : fromSegment;
    this.cursor =
        cursors.apply(
            KeyRange.between(
                    layout.entryKey(fromSegment, lowest), layout.entryKey(toSegment, highest))
                .includingEnd());
  }

  @Override
  public @Nullable KeyValue<byte[], byte[]> next() {
    boolean found = started ? cursor.next() : cursor.seek(null);
    started = true;
    while (found) {
      byte[] key = cursor.key();
      segment = SegmentLayout.segmentOf(key);
      boolean below = compare(key, lowest) < 0;
      if (!below && compare(key, highest) <= 0) {
        if (wanted.test(key)) {
          return KeyValue.pair(key, cursor.value());
        }
        found = cursor.next();
      } else if (below == forward) {
        found = seekInSegment();
      } else if (segment == lastSegment) {
        break;
      } else {
        segment += forward ? 1 : -1;
        found = seekInSegment();
      }
    }
    return null;
  }

  private boolean seekInSegment() {
    return cursor.seek(layout.entryKey(segment, forward ? lowest : highest));
  }

  private static int compare(byte[] storedKey, byte[] bound) {
    return Arrays.compareUnsigned(
        storedKey, SegmentLayout.HEAD_BYTES, storedKey.length, bound, 0, bound.length);
  }

  @Override
  public void close() {
    cursor.close();
  }
}
