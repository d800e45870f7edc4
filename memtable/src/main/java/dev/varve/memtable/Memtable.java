package dev.varve.memtable;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.Kind;
import dev.varve.base.Probe;
import dev.varve.base.Tag;
import dev.varve.filter.BloomLines;

/**
 * Every version of the keys that were written since the last flush.
 *
 * <p>One thread at a time adds, in order of sequence number. Any number read meanwhile, without
 * locks or retries. A reader is sure to find what was added before it learnt its sequence number.
 */
public final class Memtable {
  /** About 10 bits for each key of a memtable that is full of the smallest entries. */
  private static final int BYTES_PER_FILTER_LINE = 4096;

  private static final int FILTER_PROBES = 4;

  private final Arena arena;
  private final KeyTree tree;
  private final long[] filter;
  private final int filterLines;

  private volatile int entries;
  private int deletions;
  private long lastSequence;

  /** {@code capacityBytes} sizes the parts and is not a limit: the caller decides when to stop. */
  public Memtable(long capacityBytes) {
    arena = new Arena(capacityBytes);
    tree = new KeyTree(arena);
    filterLines = (int) Math.max(1, capacityBytes / BYTES_PER_FILTER_LINE);
    filter = new long[filterLines * BloomLines.LINE_WORDS];
  }

  /** Copies in an entry whose stored key and value lie in {@code bytes}. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  public void add(
      long tag,
      long hash,
      byte[] bytes,
      int keyFrom,
      int keyLength,
      int valueFrom,
      int valueLength) {
    BloomLines.add(filter, filterLines, FILTER_PROBES, hash);
    long entry = arena.add(tag, bytes, keyFrom, keyLength, valueFrom, valueLength);
    tree.put(entry, bytes, keyFrom, keyLength);
    if (Tag.kind(tag) == Kind.DELETE) {
      deletions++;
    }
    lastSequence = Tag.sequence(tag);
    entries++;
  }

  /** False if no version of the key with this hash is here. */
  public boolean mightContain(long hash) {
    return !isEmpty() && BloomLines.mightContain(filter, filterLines, FILTER_PROBES, hash);
  }

  /** Answers the probe, without asking the filter. */
  public long find(Probe probe) {
    long entry = tree.get(probe.key(), probe.keyLength());
    if (entry == Arena.NONE) {
      return Probe.ABSENT;
    }
    for (; entry != Arena.NONE; entry = arena.older(entry)) {
      long tag = arena.tag(entry);
      if (probe.sees(tag)) {
        return probe.answer(
            tag, arena.chunk(entry), arena.valueFrom(entry), arena.valueLength(entry));
      }
    }
    return Probe.TOO_NEW;
  }

  /** Walks the one version of each key that a reader at {@code sequence} sees. */
  public Cursor cursor(Direction direction, long sequence) {
    return new MemtableCursor(arena, new TreeWalk(tree, direction), sequence, false);
  }

  /** Walks every version, forward. */
  public Cursor allVersions() {
    return new MemtableCursor(arena, new TreeWalk(tree, Direction.FORWARD), Tag.MAX_SEQUENCE, true);
  }

  public boolean isEmpty() {
    return entries == 0;
  }

  /** The versions that were added. Reading this first makes the other counts at least as new. */
  public int entries() {
    return entries;
  }

  public int deletions() {
    return deletions;
  }

  public long lastSequence() {
    return lastSequence;
  }

  /** The heap that this takes, index and filter included. */
  public long bytes() {
    return arena.bytes() + tree.bytes() + (long) filter.length * Long.BYTES;
  }
}
