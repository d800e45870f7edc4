package dev.varve.memtable;

import dev.varve.base.Direction;

/**
 * Visits the keys of a {@link KeyTree} in one direction, and yields the newest entry of each.
 * Leaves have no links to their neighbours, as a split could not update those in one store, so the
 * walk remembers its path from the root.
 */
final class KeyTreeCursor {

  private final KeyTree tree;
  private final int step;
  private final Branch[] branches = new Branch[KeyTree.MAX_DEPTH];
  private final int[] indexes = new int[KeyTree.MAX_DEPTH];
  private int depth;
  private long[] leaf = {};
  private long order;
  private int rank;

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  KeyTreeCursor(KeyTree tree, Direction direction) {
    this.tree = tree;
    this.step = direction == Direction.FORWARD ? 1 : -1;
  }

  /** As {@link dev.varve.base.InternalCursor#seek}, but returns the entry or {@link Arena#NONE}. */
  long seek(byte[] bound) {
    depth = 0;
    Object node = tree.root();
    while (node instanceof Branch branch) {
      node = enter(branch, branch.childFor(tree.arena(), bound, 0, bound.length));
    }
    leaf = (long[]) node;
    order = Leaf.order(leaf);
    int found = Leaf.search(leaf, order, tree.arena(), bound, 0, bound.length);
    int firstAtOrAfter = found >= 0 ? found : ~found;
    rank = step > 0 ? firstAtOrAfter - 1 : firstAtOrAfter;
    return next();
  }

  long next() {
    rank += step;
    while (rank < 0 || rank >= Leaf.count(order)) {
      if (!nextLeaf()) {
        return Arena.NONE;
      }
    }
    return Leaf.entry(leaf, order, rank);
  }

  private boolean nextLeaf() {
    while (depth > 0) {
      depth--;
      int index = indexes[depth] + step;
      if (index >= 0 && index < branches[depth].childCount()) {
        Object node = enter(branches[depth], index);
        while (node instanceof Branch branch) {
          node = enter(branch, step > 0 ? 0 : branch.childCount() - 1);
        }
        leaf = (long[]) node;
        order = Leaf.order(leaf);
        rank = step > 0 ? 0 : Leaf.count(order) - 1;
        touchEntries();
        return true;
      }
    }
    return false;
  }

  private Object enter(Branch branch, int index) {
    branches[depth] = branch;
    indexes[depth++] = index;
    return branch.child(index);
  }

  /**
   * Java has no prefetch, but loads that do not depend on each other miss the cache side by side.
   */
  private void touchEntries() {
    for (int i = 0; i < Leaf.count(order); i++) {
      touched += tree.arena().touch(Leaf.entry(leaf, order, i));
    }
  }
}
