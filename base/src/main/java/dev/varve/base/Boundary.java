package dev.varve.base;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of an immutable treap of keys, each with the sequence number that holds from that key up
 * to the next. A change copies one path, so a reader that keeps a root keeps that moment.
 */
final class Boundary {
  final byte[] key;
  final long sequence;
  final @Nullable Boundary left;
  final @Nullable Boundary right;
  private final long priority;

  // The key's first 14 bytes again, which spares most comparisons a cache miss.
  private final long firstWord;
  private final long secondWord;

  Boundary(
      byte[] key, long sequence, long priority, @Nullable Boundary left, @Nullable Boundary right) {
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

  private Boundary with(@Nullable Boundary newLeft, @Nullable Boundary newRight) {
    return new Boundary(key, sequence, priority, newLeft, newRight);
  }

  /** The part of the tree that lies before the key. */
  static @Nullable Boundary before(@Nullable Boundary node, byte[] key) {
    if (node == null) {
      return null;
    }
    return Keys.compare(node.key, key) < 0
        ? node.with(node.left, before(node.right, key))
        : before(node.left, key);
  }

  /** The part of the tree that lies after the key. */
  static @Nullable Boundary after(@Nullable Boundary node, byte[] key) {
    if (node == null) {
      return null;
    }
    return Keys.compare(node.key, key) > 0
        ? node.with(after(node.left, key), node.right)
        : after(node.right, key);
  }

  /** One tree of two, all of whose keys are in order. */
  static @Nullable Boundary join(@Nullable Boundary low, @Nullable Boundary high) {
    if (low == null || high == null) {
      return low == null ? high : low;
    }
    return low.priority >= high.priority
        ? low.with(low.left, join(low.right, high))
        : high.with(join(low, high.left), high.right);
  }

  /** A balanced tree of lone nodes that are in order. */
  static @Nullable Boundary balanced(List<Boundary> nodes, int depth) {
    if (nodes.isEmpty()) {
      return null;
    }
    int middle = nodes.size() / 2;
    return new Boundary(
        nodes.get(middle).key,
        nodes.get(middle).sequence,
        Long.MAX_VALUE - depth,
        balanced(nodes.subList(0, middle), depth + 1),
        balanced(nodes.subList(middle + 1, nodes.size()), depth + 1));
  }

  /** Adds the nodes from {@code from} to {@code to}, both included, in order. */
  static void collect(@Nullable Boundary node, byte[] from, byte[] to, List<Boundary> nodes) {
    if (node != null) {
      boolean afterFrom = Keys.compare(node.key, from) >= 0;
      boolean beforeTo = Keys.compare(node.key, to) <= 0;
      collect(afterFrom ? node.left : null, from, to, nodes);
      if (afterFrom && beforeTo) {
        nodes.add(node);
      }
      collect(beforeTo ? node.right : null, from, to, nodes);
    }
  }
}
