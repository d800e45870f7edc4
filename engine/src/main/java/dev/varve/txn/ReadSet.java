package dev.varve.txn;

import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.Table;
import dev.varve.sstable.block.BlockReader;
import dev.varve.util.Bytes;
import dev.varve.version.TableFile;
import dev.varve.wal.BatchReader;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has read: spans of stored keys, joined where they touch, and the first of its
 * keys to expire. A scan takes one span however long it is, and that span covers the gaps between
 * its keys too, which is what catches a phantom.
 */
final class ReadSet {
  /** A node of the map, and two arrays. */
  private static final int BYTES_PER_SPAN = 88;

  /** The end of each span by its start. No two overlap. */
  private final NavigableMap<byte[], byte[]> spans = new TreeMap<>(Keys::compare);

  private final LongConsumer beforeGrowing;
  private long bytes;

  /** Whether any span is more than one key. */
  private boolean hasRanges;

  private long firstDeadline = Deadlines.NEVER;
  private byte[] firstToExpire = Bytes.empty();

  /** {@code beforeGrowing} is told how much more heap is wanted, and may throw to refuse it. */
  ReadSet(LongConsumer beforeGrowing) {
    this.beforeGrowing = beforeGrowing;
  }

  void addKey(byte[] key) {
    add(new KeySpan(key, Keys.successor(key)));
  }

  void addDeadline(byte[] key, long deadline) {
    if (deadline < firstDeadline) {
      firstDeadline = deadline;
      firstToExpire = key;
    }
  }

  void add(KeySpan span) {
    beforeGrowing.accept(sizeOf(span.start(), span.end()));
    if (span.isEmpty()) {
      return;
    }
    byte[] start = span.start();
    byte[] end = span.end();
    for (Map.Entry<byte[], byte[]> other = spans.floorEntry(end);
        other != null && Keys.compare(other.getValue(), start) >= 0;
        other = spans.floorEntry(end)) {
      start = Keys.min(start, other.getKey());
      end = Keys.max(end, other.getValue());
      bytes -= sizeOf(other.getKey(), other.getValue());
      spans.remove(other.getKey());
    }
    spans.put(start, end);
    hasRanges |= !Arrays.equals(end, Keys.successor(start));
    bytes += sizeOf(start, end);
  }

  private static long sizeOf(byte[] start, byte[] end) {
    return (long) BYTES_PER_SPAN + start.length + end.length;
  }

  long bytes() {
    return bytes;
  }

  /** A key that was read and has expired since, or null. */
  byte @Nullable [] expiredKey(LongSupplier clock) {
    return Visibility.hasExpired(firstDeadline, clock) ? firstToExpire : null;
  }

  boolean isAffectedBy(byte[] batch) {
    for (BatchReader write = new BatchReader(batch); !spans.isEmpty() && write.next(); ) {
      byte[] key = write.copyKey();
      Map.Entry<byte[], byte[]> before =
          write.type() == ValueType.DELETE_RANGE
              ? spans.lowerEntry(write.copyValue())
              : spans.floorEntry(key);
      if (before != null && Keys.compare(before.getValue(), key) > 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * A key that was read and that the memtable has a later write of than {@code sequence}, or null.
   */
  byte @Nullable [] changedKey(Memtable memtable, long sequence) {
    if (memtable.lastSequence() <= sequence) {
      return null;
    } else if (needsCursorOf(memtable)) {
      return changedKey(
          memtable.cursor(Direction.FORWARD, memtable.lastSequence()),
          memtable.rangeTombstones(),
          sequence);
    }
    // Single keys are looked up, since a cursor would make the memtable keep its keys in order.
    for (byte[] key : spans.keySet()) {
      if (memtable.newestSequence(key) > sequence) {
        return key;
      }
    }
    return changedKey(memtable.rangeTombstones(), sequence);
  }

  /**
   * Whether {@link #changedKey} walks this memtable in order, which may have to be sorted first.
   */
  boolean needsCursorOf(Memtable memtable) {
    return hasRanges
        && memtable.overlaps(new KeySpan(spans.firstKey(), spans.lastEntry().getValue()));
  }

  /** As {@link #changedKey(Memtable, long)}, for a table, which this reads. */
  byte @Nullable [] changedKey(TableFile table, long sequence) {
    KeySpan first = firstFrom(table.span().start());
    if (table.properties().maxSequence() <= sequence
        || first == null
        || !first.overlaps(table.span())) {
      return null;
    }
    Table reader = table.reader();
    return changedKey(
        reader.cursor(Direction.FORWARD, ReadPattern.scan(1), new BlockReader()),
        reader.rangeTombstones(),
        sequence);
  }

  /**
   * The spans and the entries leapfrog each other, and so do the spans and the range tombstones. So
   * the cost follows whichever there are fewer of.
   */
  private byte @Nullable [] changedKey(
      InternalCursor entry, RangeTombstones tombstones, long sequence) {
    for (KeySpan span = firstFrom(Bytes.empty());
        span != null && entry.seek(span.start());
        span = firstFrom(entry.copyKey())) {
      while (entry.compareKey(span.end(), span.end().length) < 0) {
        if (!Visibility.isVisible(entry.trailer(), sequence)) {
          return entry.copyKey();
        } else if (!entry.next()) {
          return changedKey(tombstones, sequence);
        }
      }
    }
    return changedKey(tombstones, sequence);
  }

  private byte @Nullable [] changedKey(RangeTombstones tombstones, long sequence) {
    for (KeySpan span = firstFrom(Bytes.empty()); span != null; ) {
      RangeTombstone found =
          tombstones.covering(span.start(), span.start().length, Trailer.MAX_SEQUENCE);
      if (found.sequence() > sequence) {
        return span.start();
      }
      span = firstFrom(found.end());
    }
    return null;
  }

  /** The first stretch that was read at or after the key, or null. */
  private @Nullable KeySpan firstFrom(byte[] key) {
    Map.Entry<byte[], byte[]> before = spans.floorEntry(key);
    if (before != null && Keys.compare(before.getValue(), key) > 0) {
      return new KeySpan(key, before.getValue());
    }
    Map.Entry<byte[], byte[]> after = spans.higherEntry(key);
    return after == null ? null : new KeySpan(after.getKey(), after.getValue());
  }
}
