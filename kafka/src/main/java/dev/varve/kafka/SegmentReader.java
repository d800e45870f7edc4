package dev.varve.kafka;

import dev.varve.api.KeyRange;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Opens a scan of the windows or sessions in a span of time, either by key or by time. The keys
 * that a scan gives are stored ones. The {@link SegmentedStore} decides which times have expired.
 */
final class SegmentReader {
  private final OpenStateStore open;
  private final boolean committedOnly;
  private final SegmentLayout layout;
  private final long first;
  private final long last;

  /** The times {@code first} and {@code last} are both included. */
  SegmentReader(
      OpenStateStore open, boolean committedOnly, SegmentLayout layout, long first, long last) {
    this.open = open;
    this.committedOnly = committedOnly;
    this.layout = layout;
    this.first = Math.max(0, first);
    this.last = last;
  }

  /**
   * The entries segment by segment, and in each by key.
   *
   * @param keyFrom null for no bound, and likewise {@code keyTo}
   * @param wanted a further test of the stored key
   */
  StoreIterator.Source<byte[]> byKey(
      @Nullable Bytes keyFrom,
      @Nullable Bytes keyTo,
      SegmentFilters filters,
      boolean forward,
      Predicate<byte[]> wanted) {
    if (first > last || (keyFrom != null && keyTo != null && keyFrom.compareTo(keyTo) > 0)) {
      return () -> null;
    }
    var segments = new SegmentFilters.Segments(layout.segmentAt(first), layout.segmentAt(last));
    byte[] lowest;
    byte[] highest;
    if (keyFrom != null && keyFrom.equals(keyTo)) {
      segments = filters.narrow(segments, keyFrom.get());
      if (segments.first() > segments.last()) {
        return () -> null;
      }
      lowest = withSuffix(keyFrom.get(), first, 0);
      highest = withSuffix(keyFrom.get(), last, -1);
    } else {
      lowest = keyFrom == null ? new byte[0] : keyFrom.get();
      highest = highestUpTo(keyTo, last);
    }
    return new SegmentScan(
        layout,
        range -> open.cursor(range, forward, committedOnly),
        segments.first(),
        segments.last(),
        lowest,
        highest,
        forward,
        key ->
            layout.timeOf(key) >= first
                && layout.timeOf(key) <= last
                && (keyFrom == null || compareKey(key, keyFrom) >= 0)
                && (keyTo == null || compareKey(key, keyTo) <= 0)
                && wanted.test(key));
  }

  private byte[] withSuffix(byte[] key, long time, int fill) {
    byte[] bound = Arrays.copyOf(key, key.length + layout.suffixBytes());
    Arrays.fill(bound, key.length, bound.length, (byte) fill);
    return ByteBuffer.wrap(bound).putLong(key.length, time).array();
  }

  /**
   * A shorter key can come after a longer one once it has its suffix, so each prefix of the key is
   * tried.
   */
  private byte[] highestUpTo(@Nullable Bytes key, long time) {
    if (key == null) {
      byte[] afterAll = new byte[Overlay.MAX_KEY_BYTES - SegmentLayout.HEAD_BYTES];
      Arrays.fill(afterAll, (byte) -1);
      return afterAll;
    }
    byte[] whole = key.get();
    byte firstOfTime = (byte) (time >>> 56);
    return IntStream.rangeClosed(0, whole.length)
        .filter(
            length ->
                length == whole.length || Byte.compareUnsigned(whole[length], firstOfTime) <= 0)
        .mapToObj(length -> withSuffix(Arrays.copyOf(whole, length), time, -1))
        .max(Arrays::compareUnsigned)
        .orElseThrow();
  }

  private int compareKey(byte[] storedKey, Bytes key) {
    return Arrays.compareUnsigned(
        storedKey,
        SegmentLayout.HEAD_BYTES,
        storedKey.length - layout.suffixBytes(),
        key.get(),
        0,
        key.get().length);
  }

  /**
   * The entries of all keys in order of time. The layout must have the time index.
   *
   * @param cached whether Kafka's cache is to merge them with its own, which needs its order
   */
  StoreIterator.Source<byte[]> byTime(boolean forward, boolean cached) {
    long end = Math.min(last, Long.MAX_VALUE - 1) + 1;
    if (first >= end) {
      return () -> null;
    }
    KeyRange times =
        KeyRange.between(layout.indexKey(first, new byte[0]), layout.indexKey(end, new byte[0]));
    return new IndexScan(open.cursor(times, forward, committedOnly), forward, cached);
  }

  /**
   * Follows the time index to the entries. For the cache it sorts each segment's share of them by
   * key first.
   */
  private final class IndexScan implements StoreIterator.Source<byte[]> {
    private final OverlayCursor entries;
    private final OverlayCursor index;
    private final PriorityQueue<byte[]> entryKeys;
    private final boolean cached;
    private boolean hasMore;

    IndexScan(OverlayCursor index, boolean forward, boolean cached) {
      this.cached = cached;
      this.entries = open.cursor(layout.everything(false), true, committedOnly);
      this.index = index;
      this.entryKeys =
          new PriorityQueue<>(
              forward ? Arrays::compareUnsigned : (a, b) -> Arrays.compareUnsigned(b, a));
      this.hasMore = index.seek(null);
    }

    @Override
    public @Nullable KeyValue<byte[], byte[]> next() {
      while (hasMore || !entryKeys.isEmpty()) {
        for (;
            hasMore
                && (entryKeys.isEmpty()
                    || (cached
                        && layout.segmentAt(layout.timeOf(index.key()))
                            == SegmentLayout.segmentOf(entryKeys.element())));
            hasMore = index.next()) {
          entryKeys.add(layout.entryKey(SegmentLayout.changelogKeyOf(index.key())));
        }
        byte[] key = entryKeys.remove();
        if (entries.seek(key) && Arrays.equals(entries.key(), key)) {
          return KeyValue.pair(key, entries.value());
        }
      }
      return null;
    }

    @Override
    public void close() {
      index.close();
      entries.close();
    }
  }
}
