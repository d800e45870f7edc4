package dev.varve.memtable;

import dev.varve.base.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * An inner node of the {@link KeyTree}: sorted boundary keys, with a child between each two. A
 * child is another branch or a {@link Leaf}. The boundaries never change, so a branch that gains a
 * child is copied; a child may be swapped for another that covers the same range.
 */
final class Branch {
  private static final int MAX_CHILDREN = 64;
  private static final VarHandle CHILD = MethodHandles.arrayElementVarHandle(Object[].class);

  /** Two nodes that together replace one, and the entry whose key starts the second. */
  record Halves(Object left, long boundary, Object right) {}

  /** Entries whose keys bound this branch, or {@link Arena#NONE} at the edges of the tree. */
  private final long low;

  private final long high;

  /**
   * How many leading bytes the boundaries share. Their {@linkplain Keys#word words} follow those.
   */
  private final int skip;

  private final long[] words;
  private final long[] entries;
  private final Object[] children;

  private Branch(long low, long high, int skip, long[] words, long[] entries, Object[] children) {
    this.low = low;
    this.high = high;
    this.skip = skip;
    this.words = words;
    this.entries = entries;
    this.children = children;
  }

  /** A new root. */
  static Branch above(Object only) {
    return new Branch(Arena.NONE, Arena.NONE, 0, new long[0], new long[0], new Object[] {only});
  }

  /** Between two bounds every key has their prefix, so a search need check it only at an edge. */
  private static Branch of(Arena arena, long low, long high, long[] entries, Object[] children) {
    int skip =
        isEdge(low, high)
            ? arena.sharedPrefix(entries[0], entries[entries.length - 1])
            : arena.sharedPrefix(low, high);
    long[] words = new long[entries.length];
    for (int i = 0; i < words.length; i++) {
      words[i] = arena.word(entries[i], skip);
    }
    return new Branch(low, high, skip, words, entries, children);
  }

  static boolean isEdge(long low, long high) {
    return low == Arena.NONE || high == Arena.NONE;
  }

  int childCount() {
    return children.length;
  }

  boolean isOverfull() {
    return children.length > MAX_CHILDREN;
  }

  Object child(int index) {
    return CHILD.getAcquire(children, index);
  }

  /** The writer needs no fence to see its own stores. */
  Object childForWriter(int index) {
    return children[index];
  }

  /** Prefetches the cache lines that a search starts with. The result has no meaning. */
  long touch() {
    return words.length == 0
        ? 0
        : words[words.length / 4]
            + words[words.length / 2]
            + words[words.length - 1]
            + (children[words.length / 2] == null ? 0 : 1);
  }

  void replaceChild(int index, Branch child) {
    CHILD.setRelease(children, index, (Object) child);
  }

  /** The index of the child whose range holds the key: the number of boundaries at or below it. */
  @SuppressWarnings("ShortCircuitBoolean") // Both loads are wanted, and no branch.
  int childFor(Arena arena, byte[] key, int from, int length) {
    if (skip > 0 && isEdge(low, high)) {
      int byPrefix = arena.comparePrefix(entries[0], skip, key, from, length);
      if (byPrefix != 0) {
        return byPrefix > 0 ? 0 : words.length;
      }
    }
    long word = Keys.word(key, from + skip, length - skip);
    int index = 0;
    // A linear scan of one word in each cache line. Its misses overlap, where a binary search would
    // wait for each.
    // No child is null, but asking fetches the children along with the words.
    for (int i = 7; i < words.length; i += 8) {
      index += (words[i] < word) & (children[i] != null) ? 8 : 0;
    }
    for (int i = index, end = Math.min(index + 7, words.length); i < end; i++) {
      index += words[i] < word ? 1 : 0;
    }
    if (index < words.length && words[index] == word) {
      for (int end = words.length; index < end; ) {
        int middle = (index + end) >>> 1;
        if (words[middle] == word && arena.compareKey(entries[middle], key, from, length) <= 0) {
          index = middle + 1;
        } else {
          end = middle;
        }
      }
    }
    return index;
  }

  /** A copy in which the child at {@code index}, a full leaf, has become two. */
  Branch withLeafSplit(HashIndex keys, int index) {
    long leafLow = index == 0 ? low : entries[index - 1];
    long leafHigh = index == entries.length ? high : entries[index];
    return withHalves(
        keys.arena(), index, Leaf.split((long[]) children[index], keys, leafLow, leafHigh));
  }

  /** A copy in which two halves stand for the child at {@code index}. */
  Branch withHalves(Arena arena, int index, Halves halves) {
    long[] moreEntries = inserted(entries, index, halves.boundary);
    Object[] moreChildren = Arrays.copyOf(children, children.length + 1);
    System.arraycopy(children, index, moreChildren, index + 1, children.length - index);
    moreChildren[index] = halves.left;
    moreChildren[index + 1] = halves.right;
    if (isEdge(low, high)
        && (index == 0 || index == entries.length)
        && (entries.length == 0
            || arena.sharedPrefix(moreEntries[0], moreEntries[entries.length]) < skip)) {
      return of(arena, low, high, moreEntries, moreChildren);
    }
    long[] moreWords = inserted(words, index, arena.word(halves.boundary, skip));
    return new Branch(low, high, skip, moreWords, moreEntries, moreChildren);
  }

  private static long[] inserted(long[] values, int index, long value) {
    long[] more = Arrays.copyOf(values, values.length + 1);
    System.arraycopy(values, index, more, index + 1, values.length - index);
    more[index] = value;
    return more;
  }

  Halves split(Arena arena) {
    int middle = entries.length / 2;
    long boundary = entries[middle];
    return new Halves(
        half(arena, low, boundary, 0, middle),
        boundary,
        half(arena, boundary, high, middle + 1, entries.length));
  }

  private Branch half(Arena arena, long halfLow, long halfHigh, int from, int to) {
    return of(
        arena,
        halfLow,
        halfHigh,
        Arrays.copyOfRange(entries, from, to),
        Arrays.copyOfRange(children, from, to + 1));
  }
}
