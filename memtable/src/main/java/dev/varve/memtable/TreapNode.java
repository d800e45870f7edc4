package dev.varve.memtable;

import dev.varve.base.Keys;
import org.jspecify.annotations.Nullable;

/**
 * A node of the {@link RangeTombstoneTree}. That is an immutable treap (a search tree balanced by
 * random priorities) of keys, each with the sequence number that holds from that key up to the
 * next. A change copies one path, so a reader that keeps a root keeps that moment.
 */
final class TreapNode {
  final byte[] key;
  final long sequence;
  final @Nullable TreapNode left;
  final @Nullable TreapNode right;
  private final long priority;

  // The key's first 14 bytes again, which spares most comparisons a cache miss.
  private final long firstWord;
  private final long secondWord;

  TreapNode(
      byte[] key,
      long sequence,
      long priority,
      @Nullable TreapNode left,
      @Nullable TreapNode right) {
    this.key = key;
    this.sequence = sequence;
    this.priority = priority;
    this.left = left;
    this.right = right;
    this.firstWord = Keys.word(key, 0, key.length);
    this.secondWord = secondWord(key, key.length);
  }

  static long secondWord(byte[] key, int length) {
    return Keys.word(key, Keys.WORD_BYTES, Math.max(0, length - Keys.WORD_BYTES));
  }

  boolean isAtOrBefore(byte[] other, int length, long otherFirst, long otherSecond) {
    if (firstWord != otherFirst) {
      return firstWord < otherFirst;
    }
    return secondWord != otherSecond
        ? secondWord < otherSecond
        : Keys.compare(key, 0, key.length, other, 0, length) <= 0;
  }

  private TreapNode with(@Nullable TreapNode newLeft, @Nullable TreapNode newRight) {
    return new TreapNode(key, sequence, priority, newLeft, newRight);
  }

  /** The part of the tree that lies before the key. */
  static @Nullable TreapNode before(@Nullable TreapNode node, byte[] key) {
    if (node == null) {
      return null;
    }
    return Keys.compare(node.key, key) < 0
        ? node.with(node.left, before(node.right, key))
        : before(node.left, key);
  }

  /** The part of the tree that lies after the key. */
  static @Nullable TreapNode after(@Nullable TreapNode node, byte[] key) {
    if (node == null) {
      return null;
    }
    return Keys.compare(node.key, key) > 0
        ? node.with(after(node.left, key), node.right)
        : after(node.right, key);
  }

  /** One tree of two, all of whose keys are in order. */
  static @Nullable TreapNode join(@Nullable TreapNode low, @Nullable TreapNode high) {
    if (low == null || high == null) {
      return low == null ? high : low;
    }
    return low.priority >= high.priority
        ? low.with(low.left, join(low.right, high))
        : high.with(join(low, high.left), high.right);
  }
}
