package dev.varve.memtable;

import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A B+-tree that keeps the keys of a {@link HashIndex} in order, for scans. It lags behind, and
 * whoever needs it to be complete {@linkplain #catchUp catches it up}.
 *
 * <p>The holder of its lock is the one writer. A walk through the tree never waits or retries,
 * because every change becomes visible by one store: a key joins a {@link Leaf} by its order word,
 * and a split builds new nodes on the side and swaps one pointer. A reader that is still in the old
 * nodes finds all that was there before.
 *
 * <p>The simpler design is a skip list. It lost because it misses the cache at nearly every step,
 * where a node here is searched within a few cache lines.
 */
final class KeyTree {
  /** A leaf, and its place in a branch. */
  private static final int BYTES_PER_LEAF = 296;

  /** How many keys go down the tree together. */
  private static final int GROUP = 16;

  /** Every branch but the root has at least 32 children. */
  static final int MAX_DEPTH = 6;

  private final HashIndex index;
  private final Arena arena;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile Branch root = Branch.above(Leaf.empty());
  private volatile int leaves = 1;

  /** It has all the keys whose numbers are below this. */
  private volatile int count;

  /** For the writer: an entry with the greatest key, if that was the last to be added. */
  private long greatest = Arena.NONE;

  private long[] lastLeaf = {};
  private final Branch[] path = new Branch[MAX_DEPTH];
  private final int[] pathIndexes = new int[MAX_DEPTH];
  private final int[] numbers = new int[GROUP];
  private final long[] entries = new long[GROUP];
  private final Object[] nodes = new Object[GROUP];

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  KeyTree(HashIndex index) {
    this.index = index;
    this.arena = index.arena();
  }

  /** Adds every key that it lacks. */
  void catchUp() {
    int wanted = index.count();
    if (count < wanted) {
      lock.lock();
      try {
        addKeysUpTo(wanted);
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * The same for the memtable's writer, which must not be held up. It waits for a whole group of
   * keys, and leaves the work to scans if the lock is taken or much is missing.
   */
  void keepUp() {
    int wanted = index.count();
    int missing = wanted - count;
    if (missing >= GROUP && missing <= GROUP * GROUP && lock.tryLock()) {
      try {
        addKeysUpTo(wanted);
      } finally {
        lock.unlock();
      }
    }
  }

  /** If it runs out of memory half-way, the next call adds the same keys, which does no harm. */
  private void addKeysUpTo(int end) {
    int first = count;
    // Sorted keys go to the same leaf as their neighbours, which is in the cache by then.
    int[] sorted = end - first > leaves + GROUP ? new KeySorter(index, first, end).numbers() : null;
    for (int done = 0; done < end - first; done += GROUP) {
      int size = Math.min(GROUP, end - first - done);
      for (int i = 0; i < size; i++) {
        numbers[i] = sorted == null ? first + done + i : sorted[done + i];
      }
      addGroup(size);
    }
    count = Math.max(first, end);
  }

  private void addGroup(int size) {
    index.entries(numbers, 0, size, entries);
    touched = arena.touch(entries, size);
    boolean located = false;
    for (int i = 0; i < size; i++) {
      long entry = entries[i];
      byte[] key = arena.chunk(entry);
      int from = Arena.keyFrom(entry);
      int length = arena.keyLength(entry);
      if (greatest != Arena.NONE && arena.compareKey(greatest, key, from, length) < 0) {
        append(numbers[i], key, from, length);
        greatest = entry;
        continue;
      }
      if (!located && size - i > 1) {
        locate(i, size);
        located = true;
      }
      // Only a full leaf can have been split since it was located.
      long[] leaf =
          located && !Leaf.isFull((long[]) nodes[i])
              ? (long[]) nodes[i]
              : leafFor(key, from, length);
      greatest = Arena.NONE;
      if (insert(leaf, numbers[i], key, from, length)) {
        greatest = entry;
      }
    }
  }

  /**
   * Finds the leaves of several keys, one level at a time. One descent waits for each of its cache
   * misses in turn, but the misses of different keys can overlap.
   */
  private void locate(int first, int end) {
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
  private void append(int number, byte[] key, int from, int length) {
    while (!Leaf.append(lastLeaf, number, key, from, length)) {
      splitLeaf(key, from, length);
      lastLeaf = lastLeaf();
    }
  }

  /** Returns whether the key is the greatest in the tree. */
  private boolean insert(long[] leaf, int number, byte[] key, int from, int length) {
    for (; !Leaf.add(leaf, number, index, key, from, length); leaf = leafFor(key, from, length)) {
      splitLeaf(key, from, length);
    }
    if (!Leaf.endsWith(leaf, number) || leaf != lastLeaf()) {
      return false;
    }
    lastLeaf = leaf;
    return true;
  }

  /** Copies each branch that gains a child, from the bottom up, and publishes them by one store. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes the count.
  private void splitLeaf(byte[] key, int from, int length) {
    int depth = 0;
    for (Object node = root; node instanceof Branch branch; depth++) {
      path[depth] = branch;
      pathIndexes[depth] = branch.childFor(arena, key, from, length);
      node = branch.childForWriter(pathIndexes[depth]);
    }
    depth--;
    Branch grown = path[depth].withLeafSplit(index, pathIndexes[depth]);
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

  HashIndex index() {
    return index;
  }

  long bytes() {
    return (leaves - 1L) * BYTES_PER_LEAF;
  }
}
