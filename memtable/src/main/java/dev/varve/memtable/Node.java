package dev.varve.memtable;

import dev.varve.base.Keys;

/**
 * A node of the {@link KeyTree}, for the keys from {@code low} up to but excluding {@code high}.
 *
 * <p>Those keys all share their first {@code skip} bytes. The node holds the {@linkplain Keys#word
 * word} that follows for each of its own, so a search goes to the arena only to break a tie.
 */
abstract sealed class Node permits Leaf, Branch {
  /** Two nodes that together replace one. They meet at {@code right.low}. */
  record Halves(Node left, Node right) {}

  /** Entries whose keys bound this node, or {@link Arena#NONE} at the edges of the tree. */
  final long low;

  final long high;
  final int skip;
  final long[] words;
  final long[] entries;

  Node(long low, long high, int skip, long[] words, long[] entries) {
    this.low = low;
    this.high = high;
    this.skip = skip;
    this.words = words;
    this.entries = entries;
  }

  /** Copies the node into two, and leaves it as it is for the readers that are in it. */
  abstract Halves split(Arena arena);

  final long wordOf(byte[] key, int from, int length) {
    return Keys.word(key, from + skip, length - skip);
  }

  /**
   * Chooses the skip for one half of this node, and rewrites the half's sorted words to suit.
   * Reading the keys misses the cache, so it is done only when words have stopped telling them
   * apart.
   */
  final int sharpen(
      Arena arena, long halfLow, long halfHigh, long[] halfWords, long[] halfEntries, int count) {
    boolean tied = false;
    for (int i = 1; i < count; i++) {
      tied |= halfWords[i] == halfWords[i - 1];
    }
    if (!tied || halfLow == Arena.NONE || halfHigh == Arena.NONE) {
      return skip;
    }
    int shared = arena.sharedPrefix(halfLow, halfHigh);
    for (int i = 0; i < count && shared > skip; i++) {
      halfWords[i] = arena.word(halfEntries[i], shared);
    }
    return shared;
  }
}
