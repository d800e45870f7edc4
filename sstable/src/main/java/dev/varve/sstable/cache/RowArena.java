package dev.varve.sstable.cache;

import dev.varve.base.GetContext;
import dev.varve.base.Keys;
import dev.varve.base.Visibility;
import dev.varve.util.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The memory of the {@link RowCache}. Rows lie end to end in large arrays, the <em>segments</em>,
 * and a hash table of numbers leads to them. So the garbage collector sees a few hundred objects
 * and not millions, and a hit costs two trips to memory.
 *
 * <pre>
 * row  = table number and key length (8) | trailer (8) | value length (2) | key | value
 * slot = 24 bits of the hash | 20 of the segment's number | 20 of the row's offset, in fours
 * </pre>
 *
 * <p>One thread at a time changes it, and any number read without a lock. Eviction drops the oldest
 * segment and leaves its slots behind: a slot whose segment is gone counts as free. A segment is
 * never used again, so a reader that still has one is safe.
 */
final class RowArena {
  static final int MIN_SEGMENT_BYTES = 16 << 10;
  static final int MAX_SEGMENT_BYTES = 4 << 20;
  static final int MAX_ROW_BYTES = 12 << 10;

  /** What a row takes beside its key and value, at most: its header, and its share of the slots. */
  static final int OVERHEAD_BYTES = 50;

  private static final int TRAILER_AT = 8;
  private static final int VALUE_LENGTH_AT = 16;
  private static final int HEADER_BYTES = 18;
  private static final int ALIGNMENT = 4;
  private static final int LINE_BYTES = 64;

  /** Room for an array's header, so that a large one fills the collector's regions exactly. */
  private static final int ARRAY_HEADER_BYTES = 32;

  private static final int TAG_BITS = 24;
  private static final int FIELD_BITS = 20;
  private static final int FIELD_MASK = (1 << FIELD_BITS) - 1;

  /** A row's slot is one of this many from its hash's own. */
  private static final int PROBES = 16;

  /** The hash table is in shards that double one at a time, so that no get waits for all of it. */
  private static final int SHARD_BITS = 4;

  private static final int FIRST_SHARD_SLOTS = 64;
  private static final double MAX_LOAD = 0.62;

  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);

  /** The segments that have not been evicted, numbered from {@code first}. Immutable. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Segments(int first, byte[][] arrays) {
    int lastNumber() {
      return first + arrays.length - 1;
    }

    /** The segment that a slot points into, or null if it is gone. */
    byte @Nullable [] of(long slot) {
      int index = segmentOf(slot) - first;
      return index >= 0 && index < arrays.length ? arrays[index] : null;
    }
  }

  private final AtomicReferenceArray<long[]> shards = new AtomicReferenceArray<>(1 << SHARD_BITS);
  private final AtomicLong bytes = new AtomicLong();

  /** They are numbered from 1, so a slot that has never been used points into none. */
  private volatile Segments segments = new Segments(1, new byte[0][]);

  private byte[] last = Bytes.empty();
  private int used;

  /** The rows in all segments. Each segment has its own count in its first four bytes. */
  private long rows;

  RowArena() {
    for (int i = 0; i < shards.length(); i++) {
      shards.set(i, newShard(FIRST_SHARD_SLOTS));
    }
    bytes.set((long) Long.BYTES * FIRST_SHARD_SLOTS * shards.length());
  }

  private static long[] newShard(int slots) {
    return new long[slots - ARRAY_HEADER_BYTES / Long.BYTES];
  }

  /** The hash of a key in one table. */
  static long hash(long table, long keyHash) {
    return keyHash + table * 0x9E3779B97F4A7C15L;
  }

  static int rowBytes(int keyLength, int valueLength) {
    return (HEADER_BYTES + keyLength + valueLength + ALIGNMENT - 1) & -ALIGNMENT;
  }

  private static int shardOf(long hash) {
    return (int) (hash >>> (Long.SIZE - SHARD_BITS));
  }

  /** The bits of a hash that a slot keeps, in their place there. */
  private static long tagOf(long hash) {
    return (hash << SHARD_BITS) & (-1L << (Long.SIZE - TAG_BITS));
  }

  private static boolean hasTag(long slot, long tag) {
    return ((slot ^ tag) >>> (Long.SIZE - TAG_BITS)) == 0;
  }

  /** The first slot to try for a tag, or for a slot that has it. */
  private static int homeOf(long tag, long[] shard) {
    return (int) (((tag >>> (Long.SIZE - TAG_BITS)) * (shard.length - PROBES)) >>> TAG_BITS);
  }

  private static int segmentOf(long slot) {
    return (int) (slot >>> FIELD_BITS) & FIELD_MASK;
  }

  private static int offsetOf(long slot) {
    return ((int) slot & FIELD_MASK) * ALIGNMENT;
  }

  private static long headOf(long table, GetContext get) {
    return (table << FIELD_BITS) | get.keyLength();
  }

  /** Offers the key's row, if it is here and the reader may see it. */
  boolean find(long table, GetContext get) {
    long hash = hash(table, get.hash());
    long[] shard = shards.getAcquire(shardOf(hash));
    long tag = tagOf(hash);
    int keyLength = get.keyLength();
    for (int i = homeOf(tag, shard), end = i + PROBES; i < end; i++) {
      long slot = (long) SLOT.getAcquire(shard, i);
      if (slot == 0) {
        break;
      }
      byte[] segment = hasTag(slot, tag) ? segments.of(slot) : null;
      int at = offsetOf(slot);
      if (segment != null) {
        get.touched = touch(segment, at);
      }
      if (segment != null
          && Bytes.getLong(segment, at) == headOf(table, get)
          && Keys.sharedPrefix(segment, at + HEADER_BYTES, get.key(), 0, keyLength) == keyLength) {
        long trailer = Bytes.getLong(segment, at + TRAILER_AT);
        if (!Visibility.isVisible(trailer, get.sequence())) {
          break;
        }
        get.offer(
            trailer,
            segment,
            at + HEADER_BYTES + keyLength,
            Bytes.getInt(segment, at + VALUE_LENGTH_AT) & 0xFFFF);
        return true;
      }
    }
    return false;
  }

  /** Reads from a row's first three cache lines. */
  private static int touch(byte[] segment, int at) {
    int last = segment.length - 1;
    return segment[at]
        + segment[Math.min(at + LINE_BYTES, last)]
        + segment[Math.min(at + 2 * LINE_BYTES, last)];
  }

  /** As {@link RowCache#prefetch}. It takes all the keys through each stage in turn. */
  long prefetch(long[] hashes) {
    int count = hashes.length;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      long[] shard = shards.getPlain(shardOf(hashes[i]));
      sum += shard[homeOf(tagOf(hashes[i]), shard)];
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = firstSlotWith(tagOf(hashes[i]), shards.getPlain(shardOf(hashes[i])));
    }
    Segments now = segments;
    for (int i = 0; i < count; i++) {
      byte[] segment = now.of(hashes[i]);
      if (segment == null) {
        hashes[i] = 0;
      } else {
        sum += touch(segment, offsetOf(hashes[i]));
      }
    }
    return sum;
  }

  private static long firstSlotWith(long tag, long[] shard) {
    for (int i = homeOf(tag, shard), end = i + PROBES; i < end && shard[i] != 0; i++) {
      long slot = (long) SLOT.getOpaque(shard, i);
      if (hasTag(slot, tag)) {
        return slot;
      }
    }
    return 0;
  }

  long bytes() {
    return bytes.get();
  }

  boolean hasRoomFor(int rowBytes) {
    return rowBytes <= last.length - used;
  }

  /** False once the segments' numbers have run out, and the arena must be replaced. */
  boolean canAddSegment() {
    return segments.lastNumber() < FIELD_MASK;
  }

  /** The size must be a power of two. */
  void addSegment(int size) {
    byte[][] arrays = Arrays.copyOf(segments.arrays, segments.arrays.length + 1);
    last = new byte[size - ARRAY_HEADER_BYTES];
    used = Integer.BYTES;
    arrays[arrays.length - 1] = last;
    segments = new Segments(segments.first, arrays);
    bytes.addAndGet(last.length);
  }

  /** False if the hash table and the last segment alone are over the limit. */
  boolean evictDownTo(long limit) {
    while (bytes() > limit && segments.arrays.length > 1) {
      byte[] oldest = segments.arrays[0];
      segments =
          new Segments(
              segments.first + 1, Arrays.copyOfRange(segments.arrays, 1, segments.arrays.length));
      rows -= Bytes.getInt(oldest, 0);
      bytes.addAndGet(-oldest.length);
    }
    return bytes() <= limit;
  }

  /** Adds a row that there is room for. Returns whether the hash table grew for it. */
  boolean add(long table, GetContext get, long trailer, byte[] value, int from, int length) {
    int at = used;
    used += rowBytes(get.keyLength(), length);
    Bytes.putLong(last, at, headOf(table, get));
    Bytes.putLong(last, at + TRAILER_AT, trailer);
    Bytes.putInt(last, at + VALUE_LENGTH_AT, length);
    System.arraycopy(get.key(), 0, last, at + HEADER_BYTES, get.keyLength());
    System.arraycopy(value, from, last, at + HEADER_BYTES + get.keyLength(), length);
    Bytes.putInt(last, 0, Bytes.getInt(last, 0) + 1);
    rows++;

    long hash = hash(table, get.hash());
    long[] shard = shards.get(shardOf(hash));
    boolean grows =
        (rows >> SHARD_BITS) > MAX_LOAD * (shard.length - PROBES)
            && shard.length < (1 << (TAG_BITS - 1));
    insert(
        grows ? grow(shardOf(hash), shard) : shard,
        tagOf(hash) | ((long) segments.lastNumber() << FIELD_BITS) | (at / ALIGNMENT));
    return grows;
  }

  private long[] grow(int index, long[] shard) {
    long[] larger = newShard(4 * Integer.highestOneBit(shard.length));
    for (long slot : shard) {
      if (segments.of(slot) != null) {
        insert(larger, slot);
      }
    }
    shards.set(index, larger);
    bytes.addAndGet((long) Long.BYTES * (larger.length - shard.length));
    return larger;
  }

  /** Takes the first slot that is free, or else that of the oldest row. */
  private void insert(long[] shard, long slot) {
    int chosen = homeOf(slot, shard);
    int first = segments.first;
    for (int i = chosen + 1, end = chosen + PROBES;
        i < end && segmentOf(shard[chosen]) >= first;
        i++) {
      chosen = segmentOf(shard[i]) < segmentOf(shard[chosen]) ? i : chosen;
    }
    SLOT.setRelease(shard, chosen, slot);
  }
}
