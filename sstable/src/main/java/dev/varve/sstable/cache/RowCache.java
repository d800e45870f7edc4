package dev.varve.sstable.cache;

import dev.varve.base.GetContext;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries that gets have found in tables, so that the next get of the key reads no index and
 * no block. A row is a key's newest version in one table. Tables never change, so no write has to
 * tell the cache anything. It knows nothing of absent keys, so it never spares a read that a filter
 * would have.
 *
 * <p>It has what the {@link PartitionCache} leaves of their common budget, and never much more than
 * the open tables could fill. If the application needs the heap, the collector may empty it. The
 * monitor guards every change, and finding a row takes no lock. A reader does not add its row while
 * another is adding one.
 *
 * <p>A block cache lost to it: a hit here is two trips to memory, where a cached block would still
 * need the index and a search.
 */
public final class RowCache {
  /** A cache that is out of budget admits one miss in this many. A hot row still gets in soon. */
  private static final int ADMIT_ONE_IN = 8;

  private static final int MIN_BYTES = 4 * RowArena.MIN_SEGMENT_BYTES;

  private final LongSupplier budgetBytes;
  private volatile SoftReference<RowArena> arena = new SoftReference<>(null);

  /** Set while a row is being added. Other threads then leave theirs out. */
  private volatile boolean busy;

  /**
   * Whether the last segment needed more than the budget had left, and the open tables have had
   * enough rows to fill it. After a compaction they have not: the cache is then full of rows that
   * nobody can find. Racy on purpose.
   */
  private boolean full;

  private long tablesSoFar;

  /** What the open tables could fill. */
  private long usefulBytes;

  /** The rows that the open tables have added, evicted or not. */
  private long addedBytes;

  RowCache(LongSupplier budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  /** The heap in use. */
  public long bytes() {
    RowArena rows = arena.get();
    return rows == null ? 0 : rows.bytes();
  }

  /**
   * Touches the rows with these hashes, and sets the hash of each that is not here to 0. The result
   * has no meaning.
   */
  public long prefetch(long[] hashes) {
    RowArena rows = arena.get();
    if (rows == null) {
      Arrays.fill(hashes, 0);
      return 0;
    }
    return rows.prefetch(hashes);
  }

  public synchronized TableRows join(long keys, long plainBytes) {
    // Allow for twice the table's rows, since rows of deleted tables stay until they are evicted.
    TableRows rows =
        new TableRows(++tablesSoFar, 2 * (plainBytes + RowArena.OVERHEAD_BYTES * keys));
    usefulBytes += rows.shareBytes;
    return rows;
  }

  private long limitBytes() {
    return Math.min(budgetBytes.getAsLong(), usefulBytes == 0 ? 0 : usefulBytes + MIN_BYTES);
  }

  /** Evicts until it is within its limit. */
  synchronized void trim() {
    RowArena rows = arena.get();
    if (rows != null && !rows.evictDownTo(limitBytes())) {
      arena.clear();
    }
  }

  /** The arena with room for a row of this size, or null. */
  private @Nullable RowArena withRoomFor(int rowBytes) {
    RowArena rows = arena.get();
    if (rows != null && rows.hasRoomFor(rowBytes)) {
      return rows;
    }
    long limit = limitBytes();
    if (limit < MIN_BYTES) {
      return null;
    } else if (rows == null || !rows.canAddSegment()) {
      rows = new RowArena();
      arena = new SoftReference<>(rows);
    }
    // Segments double, so that a few rows take little memory.
    long wanted = Math.min(Math.min(rows.bytes(), limit / 16), RowArena.MAX_SEGMENT_BYTES);
    int segmentBytes = (int) Math.max(RowArena.MIN_SEGMENT_BYTES, Long.highestOneBit(wanted));
    full = rows.bytes() + segmentBytes > budgetBytes.getAsLong() && addedBytes >= rows.bytes();
    if (!rows.evictDownTo(limit - segmentBytes)) {
      arena.clear();
      return null;
    }
    rows.addSegment(segmentBytes);
    return rows;
  }

  /** One open table's way into the cache. */
  public final class TableRows {
    private final long number;
    private final long shareBytes;
    private long ownAddedBytes;

    private TableRows(long number, long shareBytes) {
      this.number = number;
      this.shareBytes = shareBytes;
    }

    /** Offers the key's row, if the cache has it and the reader may see it. */
    public boolean find(GetContext get) {
      RowArena rows = arena.get();
      return rows != null && rows.find(number, get);
    }

    public RowCache cache() {
      return RowCache.this;
    }

    /** What {@link RowCache#prefetch} knows a key of this table by. */
    public long hashOf(long keyHash) {
      return RowArena.hash(number, keyHash);
    }

    /** May keep the key's newest version in this table, which must not be a merge operand. */
    public void add(GetContext get, long trailer, byte[] value, int from, int length) {
      int rowBytes = RowArena.rowBytes(get.keyLength(), length);
      if (rowBytes > RowArena.MAX_ROW_BYTES
          || busy
          || (full && ThreadLocalRandom.current().nextInt(ADMIT_ONE_IN) > 0)) {
        return;
      }
      synchronized (RowCache.this) {
        busy = true;
        try {
          RowArena rows = withRoomFor(rowBytes);
          ownAddedBytes += rowBytes;
          addedBytes += rowBytes;
          if (rows != null && rows.add(number, get, trailer, value, from, length)) {
            trim();
          }
        } catch (OutOfMemoryError e) {
          arena.clear(); // Failing to cache a row must not fail the get.
        } finally {
          busy = false;
        }
      }
    }

    /** Gives up the table's share of the cache, when the table is closed. */
    public void leave() {
      synchronized (RowCache.this) {
        usefulBytes -= shareBytes;
        addedBytes -= ownAddedBytes;
        full &= addedBytes >= bytes();
        trim();
      }
    }
  }
}
