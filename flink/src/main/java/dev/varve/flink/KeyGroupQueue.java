package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.heap.AbstractHeapPriorityQueueElement;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one key group. A timer is a key with no value, and its bytes sort by its time.
 *
 * <p>All timers before {@link #rest} are in a cache on the heap, and the others are only in the
 * store. So a refill starts at {@code rest}, and never meets a timer that has fired. The store lags
 * behind the cache until a checkpoint comes, in two ways. A timer that is added to the cache is not
 * stored, so one that fires soon never costs a write. And those that have fired are not deleted one
 * by one: they are all at the front, so one range deletion takes many.
 */
final class KeyGroupQueue<T> extends AbstractHeapPriorityQueueElement
    implements InternalPriorityQueue<T> {
  private static final byte[] NO_VALUE = {};

  /** A subtask's groups share this many places, which take about 3 MiB. */
  private static final int CACHED_TIMERS = 32_768;

  private static final int LEAST_CACHE_SIZE = 16;

  /** A range deletion is dearer than this many single ones, since reads must look at it. */
  private static final int FEW_FIRED = 32;

  /** Bounds what stays in the store of a job that takes no checkpoints. */
  private static final int MOST_FIRED = 4096;

  private final Keyspace keyspace;
  private final byte[] prefix;
  private final byte[] end;
  private final TypeSerializer<T> serializer;
  private final int cacheSize;
  private final DataOutputSerializer out = new DataOutputSerializer(32);

  /** Says for each timer whether the store has it too. */
  private final NavigableMap<byte[], Boolean> cache = new TreeMap<>(Arrays::compareUnsigned);

  /** It is {@link #end} if all timers are in the cache. */
  private byte[] rest;

  /** The number of fired timers that are still stored. They all sort before every live timer. */
  private int firedCount;

  /** The latest of those, and all of them while they are few. */
  private final ArrayDeque<byte[]> fired = new ArrayDeque<>();

  /** The first timer, once someone has asked for it. */
  private @Nullable T head;

  /**
   * The last timer that went straight to the store. A window adds each of its timers twice in a
   * row.
   */
  private byte @Nullable [] justStored;

  KeyGroupQueue(Keyspace keyspace, byte[] prefix, TypeSerializer<T> serializer, int cacheSize) {
    this.keyspace = keyspace;
    this.prefix = prefix;
    this.end = requireNonNull(KeyRange.prefix(prefix).end());
    this.serializer = serializer;
    this.cacheSize = cacheSize;
    this.rest = prefix;
  }

  static int cacheSizeFor(int groups) {
    return Math.max(LEAST_CACHE_SIZE, CACHED_TIMERS / Math.max(1, groups));
  }

  @Override
  public @Nullable T peek() {
    if (head == null && !isEmpty()) {
      head = decode(cache.firstKey());
    }
    return head;
  }

  @Override
  public @Nullable T poll() {
    T first = peek();
    if (first != null) {
      Map.Entry<byte[], Boolean> polled = cache.pollFirstEntry();
      head = null;
      if (polled.getValue()) {
        noteFired(polled.getKey());
      }
    }
    return first;
  }

  private void noteFired(byte[] key) {
    if (++firedCount > FEW_FIRED) {
      fired.removeFirst();
    }
    fired.addLast(key);
    if (firedCount == MOST_FIRED) {
      deleteFired();
    }
  }

  private void deleteFired() {
    if (firedCount > FEW_FIRED) {
      keyspace.deleteRange(KeyRange.between(prefix, fired.getLast()).includingEnd());
    } else {
      fired.forEach(keyspace::delete);
    }
    fired.clear();
    firedCount = 0;
  }

  /** Returns whether the head may have changed. */
  @Override
  public boolean add(T timer) {
    refillIfEmpty();
    byte[] key = encode(timer);
    if (Arrays.compareUnsigned(key, rest) >= 0) {
      if (!Arrays.equals(key, justStored)) {
        keyspace.put(key, NO_VALUE);
        justStored = key;
      }
      return false;
    }
    if (firedCount > 0 && Arrays.compareUnsigned(key, fired.getLast()) <= 0) {
      deleteFired(); // A timer in the past would break their order.
    }
    if (cache.putIfAbsent(key, false) != null) {
      return false;
    }
    if (cache.size() > cacheSize) {
      Map.Entry<byte[], Boolean> last = cache.pollLastEntry();
      rest = last.getKey();
      if (!last.getValue()) {
        keyspace.put(rest, NO_VALUE);
      }
    }
    boolean isHead = Arrays.equals(key, cache.firstKey());
    head = isHead ? null : head;
    return isHead;
  }

  /** Returns whether the head may have changed. */
  @Override
  public boolean remove(T timer) {
    refillIfEmpty();
    byte[] key = encode(timer);
    if (Arrays.compareUnsigned(key, rest) >= 0) {
      keyspace.delete(key);
      justStored = null;
      return false;
    }
    boolean isHead = !cache.isEmpty() && Arrays.equals(key, cache.firstKey());
    if (Boolean.TRUE.equals(cache.remove(key))) {
      keyspace.delete(key);
    }
    head = isHead ? null : head;
    return isHead;
  }

  @Override
  public boolean isEmpty() {
    refillIfEmpty();
    return cache.isEmpty();
  }

  private void refillIfEmpty() {
    if (cache.isEmpty() && !Arrays.equals(rest, end)) {
      try (Cursor cursor = keyspace.cursor(KeyRange.between(rest, end))) {
        for (cursor.seekFirst(); cursor.isValid() && cache.size() < cacheSize; cursor.next()) {
          cache.put(cursor.key(), true);
        }
        rest = cursor.isValid() ? cursor.key() : end;
      }
      justStored = null;
    }
  }

  /** Makes the store agree with the cache. */
  void flush() {
    deleteFired();
    cache.replaceAll(
        (key, stored) -> {
          if (!stored) {
            keyspace.put(key, NO_VALUE);
          }
          return true;
        });
  }

  @Override
  public void addAll(@Nullable Collection<? extends T> timers) {
    if (timers != null) {
      timers.forEach(this::add);
    }
  }

  @Override
  public int size() {
    try (Scan uncached = keyspace.scan(KeyRange.between(rest, end))) {
      return cache.size() + Math.toIntExact(uncached.stream().count());
    }
  }

  @Override
  public CloseableIterator<T> iterator() {
    flush();
    Scan all = keyspace.scan(KeyRange.prefix(prefix));
    return CloseableIterator.adapterForIterator(
        all.stream().map(entry -> decode(entry.key())).iterator(), all);
  }

  private byte[] encode(T timer) {
    try {
      out.clear();
      out.write(prefix);
      serializer.serialize(timer, out);
      return out.getCopyOfBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private T decode(byte[] key) {
    try {
      return serializer.deserialize(
          new DataInputDeserializer(key, prefix.length, key.length - prefix.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
