package dev.varve.memtable;

import dev.varve.base.Keys;

/**
 * Sorts keys of a {@link HashIndex}, by a radix sort that starts with the most significant bits
 * (the American flag sort of McIlroy, Bostic and McIlroy, 1993). It moves only each key's number
 * and {@linkplain Keys#word word}, and goes back to the arena only for keys whose words are equal.
 * That is several times as fast as inserting the keys into a tree.
 */
final class KeySorter {
  private static final int RADIX_BITS = 8;

  /** So few are sorted faster by insertion. */
  private static final int FEW = 32;

  private final HashIndex index;
  private final int[] numbers;
  private final long[] words;

  /** Sorts the keys that are numbered from {@code first} up to {@code end}. */
  KeySorter(HashIndex index, int first, int end) {
    this.index = index;
    this.numbers = new int[end - first];
    this.words = new long[end - first];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = first + i;
    }
    if (!index.isAscending()) {
      int shared = index.arena().sharedPrefix(index.smallest(), index.largest());
      loadWords(0, numbers.length, shared);
      sort(0, numbers.length, shared);
    }
  }

  /** The keys' numbers, in order of key. */
  int[] numbers() {
    return numbers;
  }

  /** Their newest entries, in that order. */
  long[] entries() {
    index.entries(numbers, 0, numbers.length, words);
    return words;
  }

  private void loadWords(int from, int to, int skip) {
    Arena arena = index.arena();
    index.entries(numbers, from, to, words);
    for (int i = from; i < to; i++) {
      words[i] = arena.word(words[i], skip);
    }
  }

  /**
   * Sorts a stretch of keys that share {@code skip} bytes. It calls itself for each part but the
   * largest, which it goes on with. So the stack stays shallow, however long the keys are.
   */
  private void sort(int from, int to, int skip) {
    while (to - from > 1) {
      long differing = differingBits(from, to);
      if (differing == 0) {
        skip += Keys.WORD_BYTES; // No two keys are equal, so they all go on.
        loadWords(from, to, skip);
        continue;
      }
      int shift = 0;
      if (to - from <= FEW) {
        sortByInsertion(from, to);
      } else {
        shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differing) - RADIX_BITS);
        distribute(from, to, shift);
      }
      int end = to;
      int start = from;
      to = from;
      while (start < end) {
        int next = endOfPart(start, end, shift);
        if (next - start > to - from) {
          sort(from, to, skip);
          from = start;
          to = next;
        } else if (next - start > 1) {
          sort(start, next, skip);
        }
        start = next;
      }
    }
  }

  private long differingBits(int from, int to) {
    long bits = 0;
    for (int i = from + 1; i < to; i++) {
      bits |= words[i] ^ words[from];
    }
    return bits;
  }

  /** A part is a stretch of words that differ only below the shift. */
  private int endOfPart(int start, int end, int shift) {
    int next = start + 1;
    while (next < end && (words[next] ^ words[start]) >>> shift == 0) {
      next++;
    }
    return next;
  }

  private void sortByInsertion(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int number = numbers[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        numbers[at] = numbers[at - 1];
      }
      words[at] = word;
      numbers[at] = number;
    }
  }

  /** Counts the keys of each digit, and then swaps every key into the bucket of its digit. */
  private void distribute(int from, int to, int shift) {
    int[] ends = new int[1 << RADIX_BITS];
    for (int i = from; i < to; i++) {
      ends[digit(words[i], shift)]++;
    }
    int[] free = new int[ends.length];
    for (int bucket = 0, at = from; bucket < ends.length; bucket++) {
      free[bucket] = at;
      at += ends[bucket];
      ends[bucket] = at;
    }
    for (int bucket = 0; bucket < ends.length; bucket++) {
      while (free[bucket] < ends[bucket]) {
        sweep(free[bucket], ends[bucket], shift, free);
      }
    }
  }

  /**
   * Sends each key of a stretch to its bucket. The key that it displaces waits for the next sweep,
   * so no swap depends on the one before it, and the processor can work on several.
   */
  private void sweep(int from, int to, int shift, int[] free) {
    for (int i = from; i < to; i++) {
      long word = words[i];
      int number = numbers[i];
      int target = free[digit(word, shift)]++;
      words[i] = words[target];
      numbers[i] = numbers[target];
      words[target] = word;
      numbers[target] = number;
    }
  }

  /** Words are in signed order, and digits in unsigned. */
  private static int digit(long word, int shift) {
    return (int) ((word ^ Long.MIN_VALUE) >>> shift) & ((1 << RADIX_BITS) - 1);
  }
}
