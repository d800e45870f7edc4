package dev.varve.compaction;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The range tombstones of a flush or compaction that somebody still needs, a fragment at a time.
 * The rules are those of {@link CompactionIterator}: each stripe keeps only its newest, and one
 * that every reader sees is dropped at the base level, where it has already removed all that it
 * covers.
 */
final class RangeTombstoneIterator {
  /** The tombstones of one span, from newest to oldest. */
  record Fragment(KeySpan span, List<Long> sequences) {
    Fragment within(byte[] start, byte[] end) {
      return new Fragment(new KeySpan(start, end), sequences);
    }
  }

  private final RangeTombstones source;
  private final byte[] end;
  private final long[] snapshots;
  private final Predicate<KeySpan> isBaseLevel;
  private byte[] position;
  private @Nullable Fragment readAhead;

  RangeTombstoneIterator(
      RangeTombstones source, KeySpan span, long[] snapshots, Predicate<KeySpan> isBaseLevel) {
    this.source = source;
    this.position = span.start();
    this.end = span.end();
    this.snapshots = snapshots;
    this.isBaseLevel = isBaseLevel;
  }

  /**
   * The next fragment, or null. Neighbours that only dropped tombstones had cut apart are joined
   * again.
   */
  @Nullable Fragment next() {
    Fragment fragment = readAhead != null ? readAhead : read();
    while (fragment != null
        && (readAhead = read()) != null
        && Arrays.equals(fragment.span.end(), readAhead.span.start())
        && fragment.sequences.equals(readAhead.sequences)) {
      fragment = fragment.within(fragment.span.start(), readAhead.span.end());
    }
    return fragment;
  }

  private @Nullable Fragment read() {
    while (Keys.compare(position, end) < 0) {
      KeySpan span = new KeySpan(position, end);
      List<Long> sequences = new ArrayList<>(1);
      for (int stripe = snapshots.length; stripe >= 0; stripe--) {
        RangeTombstone found =
            source.covering(
                position, position.length, CompactionIterator.stripeUpperBound(stripe, snapshots));
        span = new KeySpan(position, Keys.min(span.end(), found.end()));
        stripe = found.isGap() ? 0 : CompactionIterator.stripeOf(found.sequence(), snapshots);
        if (!found.isGap() && (stripe > 0 || !isBaseLevel.test(span))) {
          sequences.add(found.sequence());
        }
      }
      position = span.end();
      if (!sequences.isEmpty()) {
        return new Fragment(span, sequences);
      }
    }
    return null;
  }
}
