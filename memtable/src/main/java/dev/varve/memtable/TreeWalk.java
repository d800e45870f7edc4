package dev.varve.memtable;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Direction;
import org.jspecify.annotations.Nullable;

/**
 * Visits the keys of a {@link KeyTree} in one direction, and yields the newest entry of each.
 * Leaves have no links to their neighbours, as a split could not update those in one store, so the
 * walk remembers its path from the root.
 */
final class TreeWalk {
  /** Every branch but the root has at least 24 children. */
  private static final int MAX_DEPTH = 8;

  private final KeyTree tree;
  private final int step;
  private final Branch[] branches = new Branch[MAX_DEPTH];
  private final int[] indexes = new int[MAX_DEPTH];
  private int depth;
  private @Nullable Leaf leaf;
  private long order;
  private int rank;

  TreeWalk(KeyTree tree, Direction direction) {
    this.tree = tree;
    this.step = direction == Direction.FORWARD ? 1 : -1;
  }

  /** As {@link dev.varve.base.Cursor#seek}, but returns the entry or {@link Arena#NONE}. */
  long seek(byte[] bound) {
    depth = 0;
    Node node = tree.root();
    while (node instanceof Branch branch) {
      node = enter(branch, branch.childFor(tree.arena(), bound, 0, bound.length));
    }
    leaf = (Leaf) node;
    order = leaf.order();
    int found = leaf.search(tree.arena(), order, bound, 0, bound.length);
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
    return requireNonNull(leaf).entry(order, rank);
  }

  private boolean nextLeaf() {
    while (depth > 0) {
      depth--;
      int index = indexes[depth] + step;
      if (index >= 0 && index < branches[depth].childCount()) {
        Node node = enter(branches[depth], index);
        while (node instanceof Branch branch) {
          node = enter(branch, step > 0 ? 0 : branch.childCount() - 1);
        }
        leaf = (Leaf) node;
        order = leaf.order();
        rank = step > 0 ? 0 : Leaf.count(order) - 1;
        return true;
      }
    }
    return false;
  }

  private Node enter(Branch branch, int index) {
    branches[depth] = branch;
    indexes[depth++] = index;
    return branch.child(index);
  }
}
