package dev.varve.memtable;

import dev.varve.base.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * Sorted boundary keys, with a child between each two. The keys never change: a branch that gains a
 * child is copied. A child may be swapped for another that covers the same range.
 */
final class Branch extends Node {
  private static final int MAX_CHILDREN = 48;
  private static final VarHandle CHILD = MethodHandles.arrayElementVarHandle(Node[].class);

  private final Node[] children;

  private Branch(long low, long high, int skip, long[] words, long[] entries, Node[] children) {
    super(low, high, skip, words, entries);
    this.children = children;
  }

  /** A new root. */
  static Branch above(Node only) {
    return new Branch(Arena.NONE, Arena.NONE, 0, new long[0], new long[0], new Node[] {only});
  }

  int childCount() {
    return children.length;
  }

  boolean isOverfull() {
    return children.length > MAX_CHILDREN;
  }

  Node child(int index) {
    return (Node) CHILD.getAcquire(children, index);
  }

  void replaceChild(int index, Node child) {
    if (children[index] != child) {
      CHILD.setRelease(children, index, child);
    }
  }

  /** The index of the child whose range holds the key: the number of boundaries at or below it. */
  int childFor(Arena arena, byte[] key, int from, int length) {
    long word = wordOf(key, from, length);
    int index = Keys.countBelow(words, word);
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

  /** A copy in which two halves stand for the child at {@code index}. */
  Branch withHalves(Arena arena, int index, Halves halves) {
    long boundary = halves.right().low;
    long[] moreWords = inserted(words, index, arena.word(boundary, skip));
    long[] moreEntries = inserted(entries, index, boundary);
    Node[] moreChildren = Arrays.copyOf(children, children.length + 1);
    System.arraycopy(children, index, moreChildren, index + 1, children.length - index);
    moreChildren[index] = halves.left();
    moreChildren[index + 1] = halves.right();
    return new Branch(low, high, skip, moreWords, moreEntries, moreChildren);
  }

  private static long[] inserted(long[] values, int index, long value) {
    long[] more = Arrays.copyOf(values, values.length + 1);
    System.arraycopy(values, index, more, index + 1, values.length - index);
    more[index] = value;
    return more;
  }

  @Override
  Halves split(Arena arena) {
    int middle = entries.length / 2;
    return new Halves(
        half(arena, low, entries[middle], 0, middle),
        half(arena, entries[middle], high, middle + 1, entries.length));
  }

  private Branch half(Arena arena, long halfLow, long halfHigh, int from, int to) {
    long[] halfWords = Arrays.copyOfRange(words, from, to);
    long[] halfEntries = Arrays.copyOfRange(entries, from, to);
    int halfSkip = sharpen(arena, halfLow, halfHigh, halfWords, halfEntries, to - from);
    Node[] halfChildren = Arrays.copyOfRange(children, from, to + 1);
    return new Branch(halfLow, halfHigh, halfSkip, halfWords, halfEntries, halfChildren);
  }
}
