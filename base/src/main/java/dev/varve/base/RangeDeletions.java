package dev.varve.base;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * For every key, the sequence number of the newest range deletion that covers it. Any older version
 * of that key is deleted. Immutable.
 *
 * <p>A new deletion overwrites those under it, so overlapping ones never pile up. A snapshot needs
 * no older ones either: it keeps the instance of its own moment.
 *
 * <p>An instance is a stack of layers, newest on top: one for each memtable and one for all tables.
 */
public final class RangeDeletions {
  public static final RangeDeletions NONE = new RangeDeletions(null, 0, 0, null);

  private static final int BYTES_PER_BOUNDARY = 72;

  /**
   * The stored keys from {@code start} up to {@code end}, deleted at a sequence number; 0 if they
   * are not.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Range(byte[] start, byte[] end, long sequence) {
    boolean contains(Cursor entry) {
      return entry.compareKey(end, end.length) < 0 && entry.compareKey(start, start.length) >= 0;
    }
  }

  private final @Nullable Boundary root;
  private final long asOf;
  private final long bytes;
  private final @Nullable RangeDeletions older;

  private RangeDeletions(
      @Nullable Boundary root, long asOf, long bytes, @Nullable RangeDeletions older) {
    this.root = root;
    this.asOf = asOf;
    this.bytes = bytes;
    this.older = older;
  }

  /** One layer, from ranges that are in order and do not overlap. */
  public static RangeDeletions of(List<Range> ranges) {
    List<Boundary> nodes = new ArrayList<>();
    for (Range range : ranges) {
      if (!nodes.isEmpty() && Arrays.equals(nodes.get(nodes.size() - 1).key, range.start)) {
        nodes.remove(nodes.size() - 1);
      }
      nodes.add(new Boundary(range.start, range.sequence, 0, null, null));
      nodes.add(new Boundary(range.end, 0, 0, null, null));
    }
    long bytes = nodes.stream().mapToLong(node -> BYTES_PER_BOUNDARY + node.key.length).sum();
    return nodes.isEmpty() ? NONE : new RangeDeletions(Boundary.balanced(nodes, 0), 0, bytes, null);
  }

  /** With a deletion in the top layer that is newer than any that it overlaps. */
  public RangeDeletions with(Range range) {
    // Priorities need only look random, and a store's runs must be reproducible.
    SplittableRandom priorities =
        new SplittableRandom(range.sequence * 31 + Arrays.hashCode(range.start));
    long afterEnd = inTopLayer(range.end, range.end.length).sequence;
    Boundary start = new Boundary(range.start, range.sequence, priorities.nextLong(), null, null);
    Boundary end = new Boundary(range.end, afterEnd, priorities.nextLong(), null, null);
    Boundary joined =
        Boundary.join(
            Boundary.join(Boundary.before(root, range.start), start),
            Boundary.join(end, Boundary.after(root, range.end)));
    return new RangeDeletions(
        joined,
        asOf,
        bytes + 2 * BYTES_PER_BOUNDARY + range.start.length + range.end.length,
        older);
  }

  /** This single layer on top of older ones. */
  public RangeDeletions over(RangeDeletions below) {
    return isEmpty()
        ? below
        : below.isEmpty() ? this : new RangeDeletions(root, asOf, bytes, below);
  }

  /** The same, marked as belonging to the batch that ends at this sequence number. */
  public RangeDeletions endingAt(long sequence) {
    return new RangeDeletions(root, sequence, bytes, older);
  }

  /**
   * A reader that uses these deletions must read at this sequence number or later, or see half a
   * batch.
   */
  public long asOf() {
    return asOf;
  }

  public boolean isEmpty() {
    return root == null;
  }

  /** The heap that the top layer takes, at most. */
  public long bytes() {
    return bytes;
  }

  /** The widest range round the key that is deleted at one sequence number, or not at all. */
  public Range around(byte[] key, int length) {
    Range top = inTopLayer(key, length);
    if (top.sequence != 0 || older == null) {
      return top;
    }
    Range below = older.around(key, length);
    return new Range(
        Keys.compare(top.start, below.start) > 0 ? top.start : below.start,
        Keys.compare(top.end, below.end) < 0 ? top.end : below.end,
        below.sequence);
  }

  private Range inTopLayer(byte[] key, int length) {
    long firstWord = Keys.word(key, 0, length);
    long secondWord = Boundary.secondWord(key, length);
    Boundary floor = null;
    Boundary higher = null;
    for (Boundary node = root; node != null; ) {
      if (node.isAtOrBefore(key, length, firstWord, secondWord)) {
        floor = node;
        node = node.right;
      } else {
        higher = node;
        node = node.left;
      }
    }
    return new Range(
        floor == null ? Bytes.empty() : floor.key,
        higher == null ? StoredKey.afterAll() : higher.key,
        floor == null ? 0 : floor.sequence);
  }

  /** The deletions of the top layer, in order. */
  public List<Range> list() {
    return list(Bytes.empty(), StoredKey.afterAll());
  }

  /** Those that cover any key from {@code first} to {@code last}, both included. */
  public List<Range> list(byte[] first, byte[] last) {
    List<Boundary> nodes = new ArrayList<>();
    Boundary.collect(
        root, inTopLayer(first, first.length).start, inTopLayer(last, last.length).end, nodes);
    return IntStream.range(1, nodes.size())
        .filter(i -> nodes.get(i - 1).sequence != 0)
        .mapToObj(i -> new Range(nodes.get(i - 1).key, nodes.get(i).key, nodes.get(i - 1).sequence))
        .toList();
  }

  /** Looks up the keys of a cursor, which mostly lie in the range of the one before. */
  public final class Follower {
    private @Nullable Range current;

    public Follower() {}

    public Range around(Cursor entry) {
      if (current == null || (!isEmpty() && !current.contains(entry))) {
        current = RangeDeletions.this.around(entry.key(), entry.keyLength());
      }
      return current;
    }
  }
}
