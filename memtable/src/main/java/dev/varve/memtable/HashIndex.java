package dev.varve.memtable;

import dev.varve.filter.kernel.KeyHash;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds the newest entry of a key in the arena; older versions hang off that entry. It numbers the
 * keys in their order of arrival. A key's number never changes, so whatever sorts the numbers is
 * not disturbed by an overwrite.
 *
 * <p>It is a hash table with linear probing. A slot has the high half of a key's hash, and then its
 * number plus one. There is one writer, and readers never wait: a key joins by one store, and a
 * full table is copied. A reader that is still in the old copy finds all that was there before.
 */
final class HashIndex {
  private static final int FIRST_SLOTS = 8;
  private static final long HASH_MASK = -1L << Integer.SIZE;
  private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);

  private final Arena arena;
  private volatile long[] slots = new long[FIRST_SLOTS];

  /** The newest entry of each key, by number. Its length keeps a quarter of the slots free. */
  private volatile long[] newest = new long[FIRST_SLOTS / 4 * 3];

  private final AtomicInteger count = new AtomicInteger();

  // Entries that have the smallest key and the largest.
  private volatile long smallest = Arena.NONE;
  private volatile long largest = Arena.NONE;

  private volatile boolean ascending = true;

  HashIndex(Arena arena) {
    this.arena = arena;
  }

  /** Not the filters' hash, since anyone can work out keys that collide in that. */
  static long hash(byte[] key, int from, int length) {
    return KeyHash.seeded(key, from, length) & HASH_MASK;
  }

  /** The first slot to try, for a hash or for a slot that has it. */
  private static int home(long hash, long[] table) {
    return (int) (((hash >>> Integer.SIZE) * table.length) >>> Integer.SIZE);
  }

  private static int after(int i, long[] table) {
    return i + 1 < table.length ? i + 1 : 0;
  }

  /** The newest entry of the key, or {@link Arena#NONE}. */
  long get(byte[] key, int length) {
    long hash = hash(key, 0, length);
    long[] table = slots;
    for (int i = home(hash, table); ; i = after(i, table)) {
      long slot = (long) ELEMENT.getAcquire(table, i);
      if (slot == 0) {
        return Arena.NONE;
      } else if ((slot & HASH_MASK) == hash) {
        long entry = entry((int) slot - 1);
        if (arena.compareKey(entry, key, 0, length) == 0) {
          return entry;
        }
      }
    }
  }

  /** Makes the entry the newest of its key, which has this {@link #hash}. */
  void put(long entry, long hash) {
    int number = count.getPlain();
    if (number == newest.length) {
      grow();
    }
    long[] table = slots;
    long[] entries = newest;
    int i = home(hash, table);
    for (; table[i] != 0; i = after(i, table)) {
      int other = (int) table[i] - 1;
      if ((table[i] & HASH_MASK) == hash && arena.compareKeys(entries[other], entry) == 0) {
        arena.setOlder(entry, entries[other]);
        ELEMENT.setRelease(entries, other, entry);
        return;
      }
    }
    entries[number] = entry;
    widenSpan(entry);
    ELEMENT.setRelease(table, i, hash | (number + 1));
    count.setRelease(number + 1);
  }

  private void widenSpan(long entry) {
    if (largest == Arena.NONE) {
      smallest = entry;
      largest = entry;
    } else if (arena.compareKeys(entry, largest) > 0) {
      largest = entry;
    } else {
      if (ascending) {
        ascending = false;
      }
      if (arena.compareKeys(entry, smallest) < 0) {
        smallest = entry;
      }
    }
  }

  /**
   * The slots are in order of their hashes, or nearly, so both tables are walked from end to end.
   */
  private void grow() {
    long[] old = slots;
    long[] larger = new long[old.length + old.length / 2];
    for (long slot : old) {
      if (slot != 0) {
        int i = home(slot, larger);
        while (larger[i] != 0) {
          i = after(i, larger);
        }
        larger[i] = slot;
      }
    }
    long[] longer = Arrays.copyOf(newest, larger.length / 4 * 3);
    slots = larger;
    newest = longer;
  }

  /** Prefetches the slots of these hashes. The result has no meaning. */
  long touch(long[] hashes, int hashCount) {
    long[] table = slots;
    long sum = 0;
    for (int i = 0; i < hashCount; i++) {
      sum += table[home(hashes[i], table)];
    }
    return sum;
  }

  /** How many keys it has. They are numbered from 0. */
  int count() {
    return count.getAcquire();
  }

  /** The newest entry of the key with this number. */
  long entry(int number) {
    return (long) ELEMENT.getAcquire(newest, number);
  }

  /**
   * Puts the newest entry of each of these keys in the same place of {@code entries}. One fence
   * serves for all, so their cache misses overlap.
   */
  void entries(int[] numbers, int from, int to, long[] entries) {
    long[] all = newest;
    for (int i = from; i < to; i++) {
      entries[i] = (long) ELEMENT.getOpaque(all, numbers[i]);
    }
    VarHandle.acquireFence();
  }

  /** Whether the keys have come in order, so that their numbers need no sorting. */
  boolean isAscending() {
    return ascending;
  }

  long smallest() {
    return smallest;
  }

  long largest() {
    return largest;
  }

  Arena arena() {
    return arena;
  }

  /** A full index counts at its next size, so that a full memtable is frozen before that growth. */
  long bytes() {
    long bytes = (long) Long.BYTES * (slots.length + newest.length);
    return count.getPlain() < newest.length ? bytes : bytes + bytes / 2;
  }
}
