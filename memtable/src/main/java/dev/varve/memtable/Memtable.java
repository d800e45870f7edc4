package dev.varve.memtable;

import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.GetContext;
import dev.varve.base.RangeDeletions;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.filter.kernel.BloomLines;
import java.util.Arrays;

/**
 * Every version of the keys that were written since the last flush.
 *
 * <p>One thread at a time adds, in order of sequence number. Any number read meanwhile, without
 * locks or retries. A reader is sure to find what was added before it learnt its sequence number.
 */
public final class Memtable {
  /** About 10 bits a key with 100-byte values, and 4 with none. A larger filter slows every put. */
  private static final int BYTES_PER_FILTER_LINE = 8192;

  private static final int FILTER_PROBES = 3;

  private final Arena arena;
  private final KeyTree tree;
  private final long[] filter;
  private final int filterLines;

  private volatile int entries;
  private int deletions;
  private long lastSequence;
  private long expiringBytes;
  private long firstDeadline = Deadlines.NEVER;
  private RangeDeletions unpublished = RangeDeletions.NONE;
  private volatile RangeDeletions rangeDeletions = RangeDeletions.NONE;

  /** {@code capacityBytes} sizes the parts and is not a limit: the caller decides when to stop. */
  public Memtable(long capacityBytes) {
    arena = new Arena(capacityBytes);
    tree = new KeyTree(arena);
    filterLines = (int) Math.max(1, capacityBytes / BYTES_PER_FILTER_LINE);
    filter = new long[filterLines * BloomLines.LINE_WORDS];
  }

  /** Copies in an entry whose stored key and value lie in {@code bytes}. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  public void add(
      long trailer,
      long hash,
      byte[] bytes,
      int keyFrom,
      int keyLength,
      int valueFrom,
      int valueLength) {
    // The leaf, the filter's line and the arena each miss the cache. In this order they overlap.
    long[] leaf = tree.leafFor(bytes, keyFrom, keyLength);
    BloomLines.add(filter, filterLines, FILTER_PROBES, hash);
    long entry = arena.add(trailer, bytes, keyFrom, keyLength, valueFrom, valueLength);
    tree.put(leaf, entry, bytes, keyFrom, keyLength);
    if (Trailer.type(trailer) == ValueType.DELETE) {
      deletions++;
    } else if (Trailer.type(trailer) == ValueType.EXPIRING_PUT) {
      expiringBytes += keyLength + valueLength;
      firstDeadline = Math.min(firstDeadline, Bytes.getLong(bytes, valueFrom));
    }
    lastSequence = Trailer.sequence(trailer);
    entries++;
  }

  /** Notes a range deletion, which readers do not see until {@link #endBatch}. */
  public void deleteRange(RangeDeletions.Range range) {
    unpublished = unpublished.with(range);
    lastSequence = range.sequence();
  }

  /** Shows the range deletions of the batch that has just been added, all at once. */
  @SuppressWarnings("ReferenceEquality") // It asks whether there has been a change.
  public void endBatch() {
    if (unpublished != rangeDeletions) {
      unpublished = unpublished.endingAt(lastSequence);
      rangeDeletions = unpublished;
    }
  }

  public RangeDeletions rangeDeletions() {
    return rangeDeletions;
  }

  /** An upper bound: all that expires here, once any of it has. */
  public long expiredBytes(long nowMillis) {
    return firstDeadline <= nowMillis ? expiringBytes : 0;
  }

  /** False if no version of the key with this hash is here. */
  public boolean mightContain(long hash) {
    return entries > 0 && BloomLines.mightContain(filter, filterLines, FILTER_PROBES, hash);
  }

  /** Answers a get, without asking the filter. */
  public long find(GetContext get) {
    long entry = tree.get(get.key(), get.keyLength());
    if (entry == Arena.NONE) {
      return GetContext.ABSENT;
    }
    for (; entry != Arena.NONE; entry = arena.older(entry)) {
      long trailer = arena.trailer(entry);
      if (get.sees(trailer)) {
        return get.answer(
            trailer, arena.chunk(entry), arena.valueFrom(entry), arena.valueLength(entry));
      }
    }
    return GetContext.TOO_NEW;
  }

  /** Walks the one version of each key that a reader at {@code sequence} sees. */
  public Cursor cursor(Direction direction, long sequence) {
    return new MemtableCursor(arena, new KeyTreeCursor(tree, direction), sequence, false);
  }

  /** Walks every version, forward. */
  public Cursor allVersions() {
    return new MemtableCursor(
        arena, new KeyTreeCursor(tree, Direction.FORWARD), Trailer.MAX_SEQUENCE, true);
  }

  /** The first stored key. There must be one. */
  public byte[] smallestKey() {
    return keyAt(Direction.FORWARD, Bytes.empty());
  }

  /** The last stored key. There must be one. */
  public byte[] largestKey() {
    return keyAt(Direction.BACKWARD, StoredKey.afterAll());
  }

  private byte[] keyAt(Direction direction, byte[] bound) {
    Cursor cursor = cursor(direction, Trailer.MAX_SEQUENCE);
    cursor.seek(bound);
    return Arrays.copyOf(cursor.key(), cursor.keyLength());
  }

  public boolean isEmpty() {
    return entries == 0 && rangeDeletions.isEmpty();
  }

  /** The versions that were added. Reading this first makes the other counts at least as new. */
  public int entries() {
    return entries;
  }

  public int deletions() {
    return deletions;
  }

  public long lastSequence() {
    return lastSequence;
  }

  /** The heap that this takes, index and filter included. */
  public long bytes() {
    return arena.bytes() + unpublished.bytes() + tree.bytes() + (long) filter.length * Long.BYTES;
  }

  /** The size of the entries alone. */
  public long entryBytes() {
    return arena.bytes();
  }
}
