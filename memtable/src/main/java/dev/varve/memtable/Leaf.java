package dev.varve.memtable;

import dev.varve.base.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Up to 15 keys, in slots that are filled in order of arrival and never move.
 *
 * <p>Their sorted order is one long: the count in the lowest four bits, then four bits for the slot
 * of each rank. The writer fills a free slot and then stores the new order, so a reader that works
 * from one reading of the order sees a consistent leaf. The idea is Masstree's.
 */
final class Leaf extends Node {
  private static final int SLOTS = 15;
  private static final long SLOTS_IN_ORDER = 0xEDCBA98765432100L;
  private static final VarHandle ENTRY = MethodHandles.arrayElementVarHandle(long[].class);

  private volatile long order;

  private Leaf(long low, long high, int skip, long[] words, long[] entries, int count) {
    super(low, high, skip, words, entries);
    order = SLOTS_IN_ORDER | count;
  }

  static Leaf first() {
    return new Leaf(Arena.NONE, Arena.NONE, 0, new long[SLOTS], new long[SLOTS], 0);
  }

  long order() {
    return order;
  }

  static int count(long order) {
    return (int) order & 0xF;
  }

  private static int slot(long order, int rank) {
    return (int) (order >>> (4 * rank + 4)) & 0xF;
  }

  long entry(long order, int rank) {
    return (long) ENTRY.getAcquire(entries, slot(order, rank));
  }

  /** The key's rank, or the complement of the rank that it would get. */
  int search(Arena arena, long order, byte[] key, int from, int length) {
    long word = wordOf(key, from, length);
    int count = count(order);
    int rank = 0;
    int ties = 0;
    // Counting needs no order, so the loads run side by side and no branch is mispredicted.
    for (int slot = 0; slot < count; slot++) {
      rank += words[slot] < word ? 1 : 0;
      ties += words[slot] == word ? 1 : 0;
    }
    for (int end = rank + ties; rank < end; ) {
      int middle = (rank + end) >>> 1;
      int comparison =
          Keys.isPartial(word) ? arena.compareKey(entry(order, middle), key, from, length) : 0;
      if (comparison == 0) {
        return middle;
      } else if (comparison < 0) {
        rank = middle + 1;
      } else {
        end = middle;
      }
    }
    return ~rank;
  }

  /** Makes {@code entry} the newest of its key. False if the key is new and the leaf is full. */
  boolean put(Arena arena, long entry, byte[] key, int from, int length) {
    long before = order;
    int rank = search(arena, before, key, from, length);
    if (rank >= 0) {
      arena.setOlder(entry, entry(before, rank));
      ENTRY.setRelease(entries, slot(before, rank), entry);
      return true;
    }
    int slot = count(before);
    if (slot == SLOTS) {
      return false;
    }
    words[slot] = wordOf(key, from, length);
    entries[slot] = entry;
    int shift = 4 * ~rank + 4;
    long below = (1L << shift) - 1;
    order = ((before & ~below) << 4 | (long) slot << shift | (before & below)) + 1;
    return true;
  }

  @Override
  Halves split(Arena arena) {
    // Ascending keys always arrive at the right edge, and would leave half-empty leaves behind.
    int middle = high == Arena.NONE && slot(order, SLOTS - 1) == SLOTS - 1 ? SLOTS - 1 : SLOTS / 2;
    long boundary = entry(order, middle);
    return new Halves(
        half(arena, low, boundary, 0, middle), half(arena, boundary, high, middle, SLOTS));
  }

  private Leaf half(Arena arena, long halfLow, long halfHigh, int fromRank, int toRank) {
    long[] halfWords = new long[SLOTS];
    long[] halfEntries = new long[SLOTS];
    long sorted = order;
    int count = toRank - fromRank;
    for (int i = 0; i < count; i++) {
      halfWords[i] = words[slot(sorted, fromRank + i)];
      halfEntries[i] = entries[slot(sorted, fromRank + i)];
    }
    int halfSkip = sharpen(arena, halfLow, halfHigh, halfWords, halfEntries, count);
    return new Leaf(halfLow, halfHigh, halfSkip, halfWords, halfEntries, count);
  }
}
