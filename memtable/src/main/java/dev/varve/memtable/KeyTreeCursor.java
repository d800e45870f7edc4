package dev.varve.memtable;

import dev.varve.base.Direction;

/**
 * Visits the keys of a {@link KeyTree} in one direction, and yields the newest entry of each.
 * Leaves have no links to their neighbours, as a split could not update those in one store, so the
 * walk remembers its path from the root.
 */
final class KeyTreeCursor implements KeyCursor {

  private final KeyTree tree;
  private final HashIndex index;
  private final int step;
  private final Branch[] branches = new Branch[KeyTree.MAX_DEPTH];
  private final int[] indexes = new int[KeyTree.MAX_DEPTH];
  private final int[] numbers = new int[Leaf.SLOTS];
  private final long[] entries = new long[Leaf.SLOTS];
  private int depth;
  private long[] leaf = {};
  private long order;
  private int rank;

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  KeyTreeCursor(KeyTree tree, Direction direction) {
    this.tree = tree;
    this.index = tree.index();
    this.step = direction == Direction.FORWARD ? 1 : -1;
  }

  @Override
  public long seek(byte[] bound) {
    depth = 0;
    Object node = tree.root();
    while (node instanceof Branch branch) {
      node = enter(branch, branch.childFor(index.arena(), bound, 0, bound.length));
    }
    leaf = (long[]) node;
    order = Leaf.order(leaf);
    int found = Leaf.search(leaf, order, index, bound, 0, bound.length);
    int firstAtOrAfter = found >= 0 ? found : ~found;
    rank = step > 0 ? firstAtOrAfter - 1 : firstAtOrAfter;
    return next();
  }

  @Override
  public long next() {
    rank += step;
    while (rank < 0 || rank >= Leaf.count(order)) {
      if (!nextLeaf()) {
        return Arena.NONE;
      }
    }
    return index.entry(Leaf.number(leaf, order, rank));
  }

  private boolean nextLeaf() {
    while (depth > 0) {
      depth--;
      int child = indexes[depth] + step;
      if (child >= 0 && child < branches[depth].childCount()) {
        Object node = enter(branches[depth], child);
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

  private Object enter(Branch branch, int child) {
    branches[depth] = branch;
    indexes[depth++] = child;
    return branch.child(child);
  }

  /**
   * Java has no prefetch, but loads that do not depend on each other miss the cache side by side.
   */
  private void touchEntries() {
    for (int i = 0; i < Leaf.count(order); i++) {
      numbers[i] = Leaf.number(leaf, order, i);
    }
    index.entries(numbers, 0, Leaf.count(order), entries);
    touched = index.arena().touch(entries, Leaf.count(order));
  }
}
