package dev.varve.memtable;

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

  private final Arena arena;
  private volatile Branch root = Branch.above(Leaf.empty());
  private long leaves = 1;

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

  /** Makes {@code entry} the newest of its key, which belongs in {@code leaf}. */
  void put(long[] leaf, long entry, byte[] key, int from, int length) {
    for (; !Leaf.put(leaf, entry, arena, key, from, length); leaf = leafFor(key, from, length)) {
      Branch top = splitLeafUnder(root, key, from, length);
      root = top.isOverfull() ? Branch.above(top).withHalves(arena, 0, top.split(arena)) : top;
      leaves++;
    }
  }

  long[] leafFor(byte[] key, int from, int length) {
    Object node = root;
    while (node instanceof Branch branch) {
      node = branch.child(branch.childFor(arena, key, from, length));
    }
    return (long[]) node;
  }

  /** Returns the branch itself, or an unpublished copy that has one more child. */
  private Branch splitLeafUnder(Branch branch, byte[] key, int from, int length) {
    int index = branch.childFor(arena, key, from, length);
    if (!(branch.child(index) instanceof Branch below)) {
      return branch.withLeafSplit(arena, index);
    }
    Branch grown = splitLeafUnder(below, key, from, length);
    if (grown.isOverfull()) {
      return branch.withHalves(arena, index, grown.split(arena));
    }
    branch.replaceChild(index, grown);
    return branch;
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
