package dev.varve.memtable;

import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The range tombstones of a memtable at one moment: for every key, the newest that covers it.
 * Immutable, so readers need no lock.
 *
 * <p>A new tombstone replaces those under it, so overlapping ones never pile up. A reader at an
 * earlier sequence number therefore needs the tree as it was at that number, which {@link
 * Memtable#rangeTombstonesAt} returns.
 */
public final class RangeTombstoneTree implements RangeTombstones {
  public static final RangeTombstoneTree EMPTY = new RangeTombstoneTree(null, 0, 0);

  /** A node, and the header of its key's array. */
  private static final int BYTES_PER_NODE = 76;

  private final @Nullable TreapNode root;
  private final long sequence;
  private final long bytes;

  private RangeTombstoneTree(@Nullable TreapNode root, long sequence, long bytes) {
    this.root = root;
    this.sequence = sequence;
    this.bytes = bytes;
  }

  /** With a tombstone that is newer than any that it overlaps. */
  public RangeTombstoneTree with(RangeTombstone added) {
    // Priorities need only look random, and a store's runs must be reproducible.
    SplittableRandom priorities =
        new SplittableRandom(added.sequence() * 31 + Arrays.hashCode(added.start()));
    long afterEnd = covering(added.end(), added.end().length, Trailer.MAX_SEQUENCE).sequence();
    TreapNode start =
        new TreapNode(added.start(), added.sequence(), priorities.nextLong(), null, null);
    TreapNode end = new TreapNode(added.end(), afterEnd, priorities.nextLong(), null, null);
    TreapNode joined =
        TreapNode.join(
            TreapNode.join(TreapNode.before(root, added.start()), start),
            TreapNode.join(end, TreapNode.after(root, added.end())));
    return new RangeTombstoneTree(
        joined, sequence, bytes + 2 * BYTES_PER_NODE + added.start().length + added.end().length);
  }

  RangeTombstoneTree publishedAt(long lastSequence) {
    return new RangeTombstoneTree(root, lastSequence, bytes);
  }

  /**
   * The last sequence number of the batch that made this tree. A reader at an earlier one must not
   * use the tree, or it would see a part of that batch.
   */
  public long sequence() {
    return sequence;
  }

  public boolean isEmpty() {
    return root == null;
  }

  /** The heap that it takes, at most. */
  long bytes() {
    return bytes;
  }

  /**
   * Ignores {@code readSequence}: a reader is only ever given a tree whose tombstones are all old
   * enough for it to see.
   */
  @Override
  public RangeTombstone covering(byte[] key, int length, long readSequence) {
    long firstWord = Keys.word(key, 0, length);
    long secondWord = TreapNode.secondWord(key, length);
    TreapNode floor = null;
    TreapNode higher = null;
    for (TreapNode node = root; node != null; ) {
      if (node.isAtOrBefore(key, length, firstWord, secondWord)) {
        floor = node;
        node = node.right;
      } else {
        higher = node;
        node = node.left;
      }
    }
    return new RangeTombstone(
        floor == null ? Bytes.empty() : floor.key,
        higher == null ? StoredKey.afterAll() : higher.key,
        floor == null ? 0 : floor.sequence);
  }
}
