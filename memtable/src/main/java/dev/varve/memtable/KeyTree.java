package dev.varve.memtable;

import java.util.Arrays;

/**
 * A B+-tree from each key to its newest entry in the arena; older versions hang off that entry.
 *
 * <p>There is one writer, and readers never wait or retry, because every change becomes visible by
 * one store: a key joins a {@link Leaf} by its order word, and a split builds new nodes on the side
 * and swaps one pointer. A reader that is still in the old nodes finds all that was there before.
 *
 * <p>The simpler design is a skip list. It lost because it misses the cache at nearly every step,
 * where a node here is searched within a few cache lines.
 */
final class KeyTree {
  /** A leaf, and its place in a branch. */
  private static final int BYTES_PER_LEAF = 296;

  static final int MAX_GROUP = 16;

  /** Every branch but the root has at least 32 children. */
  static final int MAX_DEPTH = 6;

  private final Arena arena;
  private volatile Branch root = Branch.above(Leaf.empty());
  private long leaves = 1;

  /** For the writer: the entry with the greatest key, if that was the last to be added. */
  private long greatest = Arena.NONE;

  private long[] lastLeaf = {};
  private final Branch[] path = new Branch[MAX_DEPTH];
  private final int[] pathIndexes = new int[MAX_DEPTH];
  private final Object[] nodes = new Object[MAX_GROUP];

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  KeyTree(Arena arena) {
    this.arena = arena;
  }

  /** The newest entry of the key, or {@link Arena#NONE}. */
  long get(byte[] key, int length) {
    long[] leaf = leafFor(key, 0, length);
    long order = Leaf.order(leaf);
    int rank = Leaf.search(leaf, order, arena, key, 0, length);
    return rank >= 0 ? Leaf.entry(leaf, order, rank) : Arena.NONE;
  }

  /**
   * Makes each entry the newest of its key, in their order.
   *
   * @param count at most {@link #MAX_GROUP}
   */
  void putAll(long[] entries, int count) {
    boolean located = false;
    for (int i = 0; i < count; i++) {
      long entry = entries[i];
      byte[] key = arena.chunk(entry);
      int from = Arena.keyFrom(entry);
      int length = arena.keyLength(entry);
      if (greatest != Arena.NONE && arena.compareKey(greatest, key, from, length) < 0) {
        append(entry, key, from, length);
        continue;
      }
      if (!located && count - i > 1) {
        locate(entries, i, count);
        located = true;
      }
      // Only a full leaf can have been split since it was located.
      long[] leaf =
          located && !Leaf.isFull((long[]) nodes[i])
              ? (long[]) nodes[i]
              : leafFor(key, from, length);
      put(leaf, entry, key, from, length);
    }
  }

  /**
   * Finds the leaves of several keys, one level at a time. One descent waits for each of its cache
   * misses in turn, but the misses of different keys can overlap.
   */
  private void locate(long[] entries, int first, int end) {
    Arrays.fill(nodes, first, end, root);
    while (nodes[first] instanceof Branch) {
      for (int i = first; i < end; i++) {
        Branch branch = (Branch) nodes[i];
        long entry = entries[i];
        nodes[i] =
            branch.childForWriter(
                branch.childFor(
                    arena, arena.chunk(entry), Arena.keyFrom(entry), arena.keyLength(entry)));
      }
      long sum = 0;
      for (int i = first; i < end; i++) {
        sum += nodes[i] instanceof Branch below ? below.touch() : Leaf.touch((long[]) nodes[i]);
      }
      touched = sum;
    }
  }

  /** Adds a key that comes after all others, as in an ascending load. That needs no search. */
  private void append(long entry, byte[] key, int from, int length) {
    while (!Leaf.append(lastLeaf, entry, key, from, length)) {
      splitLeaf(key, from, length);
      lastLeaf = lastLeaf();
    }
    greatest = entry;
  }

  private void put(long[] leaf, long entry, byte[] key, int from, int length) {
    for (; !Leaf.put(leaf, entry, arena, key, from, length); leaf = leafFor(key, from, length)) {
      splitLeaf(key, from, length);
    }
    greatest = Arena.NONE;
    if (Leaf.endsWith(leaf, entry) && leaf == lastLeaf()) {
      greatest = entry;
      lastLeaf = leaf;
    }
  }

  /** Copies each branch that gains a child, from the bottom up, and publishes them by one store. */
  private void splitLeaf(byte[] key, int from, int length) {
    int depth = 0;
    for (Object node = root; node instanceof Branch branch; depth++) {
      path[depth] = branch;
      pathIndexes[depth] = branch.childFor(arena, key, from, length);
      node = branch.childForWriter(pathIndexes[depth]);
    }
    depth--;
    Branch grown = path[depth].withLeafSplit(arena, pathIndexes[depth]);
    while (grown.isOverfull()) {
      Branch parent = --depth < 0 ? Branch.above(grown) : path[depth];
      grown = parent.withHalves(arena, depth < 0 ? 0 : pathIndexes[depth], grown.split(arena));
    }
    if (depth <= 0) {
      root = grown;
    } else {
      path[depth - 1].replaceChild(pathIndexes[depth - 1], grown);
    }
    leaves++;
  }

  private long[] lastLeaf() {
    Object node = root;
    while (node instanceof Branch branch) {
      node = branch.child(branch.childCount() - 1);
    }
    return (long[]) node;
  }

  private long[] leafFor(byte[] key, int from, int length) {
    Object node = root;
    while (node instanceof Branch branch) {
      node = branch.child(branch.childFor(arena, key, from, length));
    }
    return (long[]) node;
  }

  Branch root() {
    return root;
  }

  Arena arena() {
    return arena;
  }

  long bytes() {
    return (leaves - 1) * BYTES_PER_LEAF;
  }
}
