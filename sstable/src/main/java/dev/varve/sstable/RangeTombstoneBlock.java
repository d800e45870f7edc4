package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.util.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * About 4 KiB of a table's fragmented range tombstones, in order of key and then from newest to
 * oldest. Immutable.
 *
 * <pre>sized end of the previous block's last tombstone | each: sized start, sized end, sequence
 * </pre>
 */
final class RangeTombstoneBlock {
  static final int TARGET_BYTES = 4096;

  /** The record and the headers of its two arrays. */
  private static final int BYTES_PER_TOMBSTONE = 72;

  private final byte[] previousEnd;
  private final List<RangeTombstone> tombstones;
  private final int heapBytes;

  private RangeTombstoneBlock(
      byte[] previousEnd, List<RangeTombstone> tombstones, int storedBytes) {
    this.previousEnd = previousEnd;
    this.tombstones = tombstones;
    this.heapBytes = storedBytes + BYTES_PER_TOMBSTONE * tombstones.size();
  }

  static ByteWriter start(byte[] previousEnd) {
    ByteWriter block = new ByteWriter(256);
    block.putSized(previousEnd);
    return block;
  }

  static void append(ByteWriter block, RangeTombstone tombstone) {
    block.putSized(tombstone.start());
    block.putSized(tombstone.end());
    block.putVarint(tombstone.sequence());
  }

  static RangeTombstoneBlock decode(ByteReader in) {
    int storedBytes = in.remaining();
    byte[] previousEnd = in.getSized();
    List<RangeTombstone> tombstones = new ArrayList<>();
    RangeTombstone last = RangeTombstone.gap(Bytes.empty(), previousEnd);
    do {
      RangeTombstone next = new RangeTombstone(in.getSized(), in.getSized(), in.getVarint());
      boolean sameFragment =
          Arrays.equals(next.start(), last.start()) && Arrays.equals(next.end(), last.end());
      MalformedException.check(
          !next.isGap()
              && Keys.compare(next.start(), next.end()) < 0
              && (sameFragment
                  ? next.sequence() < last.sequence()
                  : Keys.compare(last.end(), next.start()) <= 0),
          "range tombstones are out of order");
      tombstones.add(next);
      last = next;
    } while (in.hasMore());
    return new RangeTombstoneBlock(previousEnd, tombstones, storedBytes);
  }

  List<RangeTombstone> tombstones() {
    return tombstones;
  }

  int heapBytes() {
    return heapBytes;
  }

  /**
   * Whether this block answers for the key: the key lies in one of the block's tombstones, or in
   * the gap before one of them.
   */
  boolean answersFor(byte[] key, int length) {
    return !isBefore(key, length, previousEnd)
        && isBefore(key, length, tombstones.get(tombstones.size() - 1).end());
  }

  /** As {@link RangeTombstones#covering}, for a key that this block answers for. */
  RangeTombstone covering(byte[] key, int length, long readSequence) {
    int index = 0;
    for (int last = tombstones.size() - 1; index < last; ) {
      int middle = (index + last) >>> 1;
      if (isBefore(key, length, tombstones.get(middle).end())) {
        last = middle;
      } else {
        index = middle + 1;
      }
    }
    RangeTombstone newest = tombstones.get(index);
    if (isBefore(key, length, newest.start())) {
      return RangeTombstone.gap(
          index == 0 ? previousEnd : tombstones.get(index - 1).end(), newest.start());
    }
    for (;
        index < tombstones.size() && !isBefore(key, length, tombstones.get(index).start());
        index++) {
      if (tombstones.get(index).sequence() <= readSequence) {
        return tombstones.get(index);
      }
    }
    return RangeTombstone.gap(newest.start(), newest.end());
  }

  private static boolean isBefore(byte[] key, int length, byte[] bound) {
    return Keys.compare(key, 0, length, bound, 0, bound.length) < 0;
  }
}
