package dev.varve.memtable;

import dev.varve.base.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A leaf of the {@link KeyTree}: up to 15 keys, in slots that are filled in order of arrival and
 * never move. It is a bare array, since an object round it would cost each put a cache miss.
 *
 * <pre>order | skip | 15 x word | 15 x entry</pre>
 *
 * <p>The sorted order is one long: the count in the lowest four bits, then four bits for the slot
 * of each rank. The writer fills a free slot and then stores the new order, so a reader that works
 * from one reading of the order sees a consistent leaf. The idea is Masstree's.
 *
 * <p>Every key that belongs here shares its first {@code skip} bytes. The {@linkplain Keys#word
 * word} is what follows, so a search goes to the arena only to break a tie.
 */
final class Leaf {
  private static final int SLOTS = 15;
  private static final int ORDER = 0;
  private static final int SKIP = 1;
  private static final int WORDS = 2;
  private static final int ENTRIES = WORDS + SLOTS;
  private static final long SLOTS_IN_ORDER = 0xEDCBA98765432100L;
  private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);

  private Leaf() {}

  static long[] empty() {
    return new long[ENTRIES + SLOTS];
  }

  static long order(long[] leaf) {
    return (long) ELEMENT.getAcquire(leaf, ORDER);
  }

  static int count(long order) {
    return (int) order & 0xF;
  }

  private static int slot(long order, int rank) {
    return (int) (order >>> (4 * rank + 4)) & 0xF;
  }

  static long entry(long[] leaf, long order, int rank) {
    return (long) ELEMENT.getAcquire(leaf, ENTRIES + slot(order, rank));
  }

  private static long wordOf(long[] leaf, byte[] key, int from, int length) {
    int skip = (int) leaf[SKIP];
    return Keys.word(key, from + skip, length - skip);
  }

  /** The key's rank, or the complement of the rank that it would get. */
  static int search(long[] leaf, long order, Arena arena, byte[] key, int from, int length) {
    long word = wordOf(leaf, key, from, length);
    int rank = 0;
    int ties = 0;
    // Counting needs no order, so the loads run side by side and no branch is mispredicted.
    for (int i = WORDS; i < WORDS + count(order); i++) {
      rank += leaf[i] < word ? 1 : 0;
      ties += leaf[i] == word ? 1 : 0;
    }
    for (int end = rank + ties; rank < end; ) {
      int middle = (rank + end) >>> 1;
      int comparison =
          Keys.isPartial(word)
              ? arena.compareKey(entry(leaf, order, middle), key, from, length)
              : 0;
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
  static boolean put(long[] leaf, long entry, Arena arena, byte[] key, int from, int length) {
    long order = leaf[ORDER];
    int rank = search(leaf, order, arena, key, from, length);
    if (rank >= 0) {
      arena.setOlder(entry, entry(leaf, order, rank));
      ELEMENT.setRelease(leaf, ENTRIES + slot(order, rank), entry);
      return true;
    }
    return insert(leaf, ~rank, entry, key, from, length);
  }

  static boolean isFull(long[] leaf) {
    return count(leaf[ORDER]) == SLOTS;
  }

  /** Prefetches the leaf by loading from each of its cache lines. The result has no meaning. */
  static long touch(long[] leaf) {
    return leaf[6] + leaf[14] + leaf[22] + leaf[ENTRIES + SLOTS - 1];
  }

  /** Adds a key that is greater than all of the leaf's. False if the leaf is full. */
  static boolean append(long[] leaf, long entry, byte[] key, int from, int length) {
    return insert(leaf, count(leaf[ORDER]), entry, key, from, length);
  }

  /** Whether the entry is that of the leaf's greatest key. For the writer. */
  static boolean endsWith(long[] leaf, long entry) {
    return leaf[ENTRIES + slot(leaf[ORDER], count(leaf[ORDER]) - 1)] == entry;
  }

  private static boolean insert(
      long[] leaf, int rank, long entry, byte[] key, int from, int length) {
    long order = leaf[ORDER];
    int slot = count(order);
    if (slot == SLOTS) {
      return false;
    }
    leaf[WORDS + slot] = wordOf(leaf, key, from, length);
    leaf[ENTRIES + slot] = entry;
    int shift = 4 * rank + 4;
    long below = (1L << shift) - 1;
    ELEMENT.setRelease(
        leaf, ORDER, ((order & ~below) << 4 | (long) slot << shift | (order & below)) + 1);
    return true;
  }

  /** Copies a full leaf, whose keys lie between {@code low} and {@code high}, into two. */
  static Branch.Halves split(long[] leaf, Arena arena, long low, long high) {
    // Ascending keys always arrive at the right edge, and would leave half-empty leaves behind.
    boolean ascending = high == Arena.NONE && slot(leaf[ORDER], SLOTS - 1) == SLOTS - 1;
    int middle = ascending ? SLOTS - 1 : SLOTS / 2;
    long boundary = entry(leaf, leaf[ORDER], middle);
    return new Branch.Halves(
        half(leaf, 0, middle, arena, low, boundary),
        boundary,
        half(leaf, middle, SLOTS, arena, boundary, high));
  }

  private static long[] half(
      long[] leaf, int fromRank, int toRank, Arena arena, long low, long high) {
    long[] half = empty();
    int count = toRank - fromRank;
    half[ORDER] = SLOTS_IN_ORDER | count;
    half[SKIP] = leaf[SKIP];
    boolean tied = false;
    for (int i = 0; i < count; i++) {
      int slot = slot(leaf[ORDER], fromRank + i);
      half[WORDS + i] = leaf[WORDS + slot];
      half[ENTRIES + i] = leaf[ENTRIES + slot];
      tied |= i > 0 && half[WORDS + i] == half[WORDS + i - 1];
    }
    // Finding a longer shared prefix means reading the keys, which misses the cache. So it is done
    // only when two keys have the same word.
    if (tied && !Branch.isEdge(low, high)) {
      half[SKIP] = arena.sharedPrefix(low, high);
      for (int i = 0; i < count && half[SKIP] > leaf[SKIP]; i++) {
        half[WORDS + i] = arena.word(half[ENTRIES + i], (int) half[SKIP]);
      }
    }
    return half;
  }
}
