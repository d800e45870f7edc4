package dev.varve.memtable;

import dev.varve.base.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A leaf of the {@link KeyTree}: up to 15 keys, in slots that are filled in order of arrival and
 * never move. It is a bare array, since an object round it would cost each put a cache miss.
 *
 * <pre>order | skip | 15 x word | 15 x number of the key</pre>
 *
 * <p>The sorted order is one long: the count in the lowest four bits, then four bits for the slot
 * of each rank. The writer fills a free slot and then stores the new order, so a reader that works
 * from one reading of the order sees a consistent leaf. The idea is Masstree's.
 *
 * <p>Every key that belongs here shares its first {@code skip} bytes. The {@linkplain Keys#word
 * word} is what follows, so a search goes to the arena only to break a tie.
 */
final class Leaf {
  static final int SLOTS = 15;
  private static final int ORDER = 0;
  private static final int SKIP = 1;
  private static final int WORDS = 2;
  private static final int NUMBERS = WORDS + SLOTS;
  private static final long SLOTS_IN_ORDER = 0xEDCBA98765432100L;
  private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);

  private Leaf() {}

  static long[] empty() {
    return new long[NUMBERS + SLOTS];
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

  /** The number that the {@link HashIndex} gave the key of this rank. */
  static int number(long[] leaf, long order, int rank) {
    return (int) leaf[NUMBERS + slot(order, rank)];
  }

  private static long wordOf(long[] leaf, byte[] key, int from, int length) {
    int skip = (int) leaf[SKIP];
    return Keys.word(key, from + skip, length - skip);
  }

  /** The key's rank, or the complement of the rank that it would get. */
  static int search(long[] leaf, long order, HashIndex index, byte[] key, int from, int length) {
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
              ? index
                  .arena()
                  .compareKey(index.entry(number(leaf, order, middle)), key, from, length)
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

  /** Adds a key, unless it is here. False if it is not, and the leaf is full. */
  static boolean add(long[] leaf, int number, HashIndex index, byte[] key, int from, int length) {
    int rank = search(leaf, leaf[ORDER], index, key, from, length);
    return rank >= 0 || insert(leaf, ~rank, number, key, from, length);
  }

  static boolean isFull(long[] leaf) {
    return count(leaf[ORDER]) == SLOTS;
  }

  /** Prefetches the leaf by loading from each of its cache lines. The result has no meaning. */
  static long touch(long[] leaf) {
    return leaf[6] + leaf[14] + leaf[22] + leaf[NUMBERS + SLOTS - 1];
  }

  /** Adds a key that is greater than all of the leaf's. False if the leaf is full. */
  static boolean append(long[] leaf, int number, byte[] key, int from, int length) {
    return insert(leaf, count(leaf[ORDER]), number, key, from, length);
  }

  /** Whether this is the leaf's greatest key. For the writer. */
  static boolean endsWith(long[] leaf, int number) {
    return number(leaf, leaf[ORDER], count(leaf[ORDER]) - 1) == number;
  }

  private static boolean insert(
      long[] leaf, int rank, int number, byte[] key, int from, int length) {
    long order = leaf[ORDER];
    int slot = count(order);
    if (slot == SLOTS) {
      return false;
    }
    leaf[WORDS + slot] = wordOf(leaf, key, from, length);
    leaf[NUMBERS + slot] = number;
    int shift = 4 * rank + 4;
    long below = (1L << shift) - 1;
    ELEMENT.setRelease(
        leaf, ORDER, ((order & ~below) << 4 | (long) slot << shift | (order & below)) + 1);
    return true;
  }

  /** Copies a full leaf, whose keys lie between {@code low} and {@code high}, into two. */
  static Branch.Halves split(long[] leaf, HashIndex index, long low, long high) {
    // Ascending keys always arrive at the right edge, and would leave half-empty leaves behind.
    boolean ascending = high == Arena.NONE && slot(leaf[ORDER], SLOTS - 1) == SLOTS - 1;
    int middle = ascending ? SLOTS - 1 : SLOTS / 2;
    long boundary = index.entry(number(leaf, leaf[ORDER], middle));
    return new Branch.Halves(
        half(leaf, 0, middle, index, low, boundary),
        boundary,
        half(leaf, middle, SLOTS, index, boundary, high));
  }

  private static long[] half(
      long[] leaf, int fromRank, int toRank, HashIndex index, long low, long high) {
    long[] half = empty();
    int count = toRank - fromRank;
    half[ORDER] = SLOTS_IN_ORDER | count;
    half[SKIP] = leaf[SKIP];
    boolean tied = false;
    for (int i = 0; i < count; i++) {
      int slot = slot(leaf[ORDER], fromRank + i);
      half[WORDS + i] = leaf[WORDS + slot];
      half[NUMBERS + i] = leaf[NUMBERS + slot];
      tied |= i > 0 && half[WORDS + i] == half[WORDS + i - 1];
    }
    // Finding a longer shared prefix means reading the keys, which misses the cache. So it is done
    // only when two keys have the same word.
    if (tied && !Branch.isEdge(low, high)) {
      half[SKIP] = index.arena().sharedPrefix(low, high);
      for (int i = 0; i < count && half[SKIP] > leaf[SKIP]; i++) {
        half[WORDS + i] =
            index.arena().word(index.entry((int) half[NUMBERS + i]), (int) half[SKIP]);
      }
    }
    return half;
  }
}
