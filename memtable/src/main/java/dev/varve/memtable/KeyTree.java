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
  /** A leaf with its two arrays, and its place in a branch. */
  private static final int BYTES_PER_LEAF = 350;

  private final Arena arena;
  private volatile Branch root = Branch.above(Leaf.first());
  private long leaves = 1;

  KeyTree(Arena arena) {
    this.arena = arena;
  }

  /** The newest entry of the key, or {@link Arena#NONE}. */
  long get(byte[] key, int length) {
    Leaf leaf = leafFor(key, 0, length);
    long order = leaf.order();
    int rank = leaf.search(arena, order, key, 0, length);
    return rank >= 0 ? leaf.entry(order, rank) : Arena.NONE;
  }

  /** Makes {@code entry} the newest of its key. */
  void put(long entry, byte[] key, int from, int length) {
    while (!leafFor(key, from, length).put(arena, entry, key, from, length)) {
      Branch top = splitLeafUnder(root, key, from, length);
      root = top.isOverfull() ? Branch.above(top).withHalves(arena, 0, top.split(arena)) : top;
      leaves++;
    }
  }

  private Leaf leafFor(byte[] key, int from, int length) {
    Node node = root;
    while (node instanceof Branch branch) {
      node = branch.child(branch.childFor(arena, key, from, length));
    }
    return (Leaf) node;
  }

  /** Returns the branch itself, or an unpublished copy that has one more child. */
  private Branch splitLeafUnder(Branch branch, byte[] key, int from, int length) {
    int index = branch.childFor(arena, key, from, length);
    Node child = branch.child(index);
    if (child instanceof Branch below) {
      Branch grown = splitLeafUnder(below, key, from, length);
      if (!grown.isOverfull()) {
        branch.replaceChild(index, grown);
        return branch;
      }
      child = grown;
    }
    return branch.withHalves(arena, index, child.split(arena));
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
