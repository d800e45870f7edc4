package dev.varve.base;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The range tombstones of a memtable, a table, a sorted run or several of those.
 *
 * <p>They are kept <em>fragmented</em>: cut wherever one starts or ends, so that no two partly
 * overlap. Deleting {@code [a, m)} at 5 and {@code [f, z)} at 9 gives {@code [a, f)} at 5, {@code
 * [f, m)} at 9 and 5, and {@code [m, z)} at 9. One binary search then finds all that cover a key.
 * An older one, such as the 5 in {@code [f, m)}, is kept only while a snapshot needs it.
 */
public interface RangeTombstones {
  RangeTombstones NONE = (key, length, readSequence) -> RangeTombstone.ENDLESS_GAP;

  /**
   * The newest tombstone that covers the key and that a reader at {@code readSequence} sees, or
   * else a gap. The answer is the same for every key within its bounds, so a caller need not ask
   * again until it leaves them.
   */
  RangeTombstone covering(byte[] key, int length, long readSequence);

  default RangeTombstone covering(InternalCursor entry, long readSequence) {
    return covering(entry.key(), entry.keyLength(), readSequence);
  }

  /** The newest tombstone of each fragment in the span, in order. */
  default Stream<RangeTombstone> newestIn(KeySpan span) {
    return Stream.iterate(
            RangeTombstone.gap(span.start(), span.start()),
            Objects::nonNull,
            last ->
                Keys.compare(last.end(), span.end()) < 0
                    ? covering(last.end(), last.end().length, Trailer.MAX_SEQUENCE)
                    : null)
        .filter(found -> !found.isGap());
  }

  /** Whether a tombstone that a reader at {@code readSequence} sees covers any of the span. */
  default boolean reachInto(KeySpan span, long readSequence) {
    for (byte[] key = span.start(); Keys.compare(key, span.end()) < 0; ) {
      RangeTombstone found = covering(key, key.length, readSequence);
      if (!found.isGap()) {
        return true;
      }
      key = found.end();
    }
    return false;
  }

  /**
   * Several sources as one, for one thread at a time. They must be in order from newest to oldest.
   */
  static RangeTombstones merge(List<RangeTombstones> sources) {
    List<RangeTombstones> present = new ArrayList<>();
    for (RangeTombstones source : sources) {
      if (source != NONE) {
        present.add(new Remembering(source));
      }
    }
    return present.isEmpty()
        ? NONE
        : new Remembering(
            (key, length, readSequence) -> firstCovering(present, key, length, readSequence));
  }

  /** The answer holds only as far as the gaps of the newer sources reach. */
  private static RangeTombstone firstCovering(
      List<RangeTombstones> sources, byte[] key, int length, long readSequence) {
    RangeTombstone found = RangeTombstone.ENDLESS_GAP;
    for (int i = 0; i < sources.size() && found.isGap(); i++) {
      found =
          sources.get(i).covering(key, length, readSequence).truncate(found.start(), found.end());
    }
    return found;
  }

  /** Keeps the last answer, which usually holds for the next key of a scan too. */
  final class Remembering implements RangeTombstones {
    private final RangeTombstones source;
    private RangeTombstone last = RangeTombstone.ENDLESS_GAP;
    private long lastReadSequence = -1;

    private Remembering(RangeTombstones source) {
      this.source = source;
    }

    @Override
    public RangeTombstone covering(byte[] key, int length, long readSequence) {
      if (readSequence > lastReadSequence
          || readSequence < last.sequence()
          || !last.contains(key, length)) {
        last = source.covering(key, length, readSequence);
        lastReadSequence = readSequence;
      }
      return last;
    }
  }
}
