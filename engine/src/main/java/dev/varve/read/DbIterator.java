package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.util.Bytes;
import dev.varve.version.ReadView;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the versions in a {@link ReadView} into what a reader sees of a range. It merges one cursor
 * for each memtable and sorted run, and stops at each key whose version is {@link Visibility#LIVE}.
 * It walks in one direction.
 *
 * <p>If that version is a merge operand, a {@link Lookup} works out the value. That is slower than
 * merging on the way, but leaves the rules in one place.
 */
final class DbIterator {
  /** A step that skips this many dead entries is reported, so that compaction can clear them. */
  private static final int LONG_STRETCH = 32;

  /** Stepping over a few entries under a range tombstone is cheaper than seeking past it. */
  private static final int STEPS_BEFORE_SEEK = 8;

  private static final int MAX_SAVED_VALUE_BYTES = 16 << 10;

  final Direction direction;

  private final ReadView view;
  private final long sequence;
  private final byte[] start;
  private final byte[] end;
  private final boolean forward;
  private final boolean everyValueIsWanted;
  private final LongSupplier clock;
  private final int prefixBytes;
  final ScanSources sources;
  private final InternalCursor cursor;
  private final RangeTombstones tombstones;
  private @Nullable Lookup lookup;

  /** Whether the merged cursor has an entry. It is on the current key or beyond it. */
  private boolean hasEntry;

  // The current entry.
  private final KeyCopy lastKey = new KeyCopy();
  private boolean isValid;
  private long trailer;
  private long deadline;

  /**
   * Set if the trailer says that the value is in a blob file. It is read only when it is asked for.
   */
  private @Nullable BlobReference blob;

  /**
   * Backward, the cursor has passed a value by the time it is known to be the newest. So a small
   * one is saved in an array that is reused. A large one is copied only if every value is wanted,
   * and is otherwise looked up again.
   */
  private byte[] savedValue = Bytes.empty();

  private byte[] largeValue = Bytes.empty();
  private int savedLength;

  /** Set when the current key is under a range tombstone that is now worth a seek. */
  private @Nullable RangeTombstone toSkip;

  private int covered;

  // The dead entries: how many, and where those of the current step lie.
  private final OpenReads.@Nullable DeadStretchHandler deadStretches;
  private final KeyCopy stretchEnd = new KeyCopy();
  private byte[] stretchStart = Bytes.empty();
  private boolean seeking;
  private long dead;
  private int deadInStep;

  DbIterator(
      ReadView view,
      KeySpan span,
      Direction direction,
      ScanSources sources,
      boolean everyValueIsWanted,
      long nowMillis,
      OpenReads.@Nullable DeadStretchHandler deadStretches) {
    this.direction = direction;
    this.everyValueIsWanted = everyValueIsWanted;
    this.view = view;
    this.sequence = view.sequence();
    this.start = span.start();
    this.end = span.end();
    this.forward = direction == Direction.FORWARD;
    this.clock = () -> nowMillis;
    this.prefixBytes = StoredKey.prefixBytes(start, 0, start.length);
    this.deadStretches = deadStretches;
    this.sources = sources;
    this.cursor = sources.merged();
    this.tombstones = view.rangeTombstones(view.version().runCount());
  }

  /** As {@link InternalCursor#seek}. The bound must not lie before the start of the walk. */
  boolean seek(byte[] bound) {
    if (!isValid || (lastKey.compareTo(bound) < 0) != forward) {
      if (isValid && forward && lastKey.compareTo(bound) == 0) {
        return true;
      }
      hasEntry = cursor.seek(bound);
    } else if (hasEntry && (cursor.compareKey(bound, bound.length) < 0) == forward) {
      hasEntry = cursor.seekAhead(bound);
    }
    lastKey.clear();
    toSkip = null;
    stretchStart = bound;
    seeking = true;
    return findEntry();
  }

  /** There must be a current entry. */
  boolean next() {
    if (forward) {
      // The pieces under a summary can fill many blocks, which a seek leaves unread.
      hasEntry =
          Trailer.type(trailer) == ValueType.SUMMARY
              ? cursor.seekAhead(Keys.successor(storedKey()))
              : cursor.next();
    }
    seeking = false;
    return findEntry();
  }

  private boolean findEntry() {
    isValid = forward ? findForward() : findBackward();
    if (deadInStep >= LONG_STRETCH && deadStretches != null) {
      deadStretches.skipped(KeySpan.including(stretchStart, stretchEnd.toArray()), deadInStep);
    }
    dead += deadInStep;
    deadInStep = 0;
    return isValid;
  }

  /** Forward, the first visible version of a key is its newest. */
  private boolean findForward() {
    while (hasEntry && cursor.compareKey(end, end.length) < 0) {
      if (isVisible()) {
        if (!lastKey.matches(cursor)) {
          lastKey.set(cursor);
          if (isLive() && applyOperands()) {
            return true;
          }
        }
        countDead();
      }
      hasEntry = toSkip != null ? skipCovered(toSkip) : cursor.next();
    }
    return false;
  }

  /**
   * Backward, the versions of a key come in any order, so it takes all of them to know the newest.
   */
  private boolean findBackward() {
    while (hasEntry && cursor.compareKey(start, start.length) >= 0) {
      lastKey.set(cursor);
      boolean live = false;
      long newest = -1;
      do {
        if (isVisible()) {
          boolean firstVersion = newest < 0;
          if (cursor.trailer() > newest) {
            newest = cursor.trailer();
            live = isLive();
            if (live && Trailer.type(trailer).isInlinePut()) {
              saveValue();
            }
          }
          if (!firstVersion || !live) {
            countDead();
          }
        }
        hasEntry = cursor.next();
      } while (hasEntry && lastKey.matches(cursor));
      if (toSkip != null) {
        hasEntry = hasEntry && skipCovered(toSkip);
      }
      if (live && applyOperands()) {
        return true;
      }
    }
    return false;
  }

  /** Only this reader's own transaction has entries with such high numbers. */
  private boolean isVisible() {
    return Visibility.isVisible(cursor.trailer(), sequence)
        || Trailer.sequence(cursor.trailer()) >= Trailer.FIRST_UNCOMMITTED;
  }

  private boolean isLive() {
    trailer = cursor.trailer();
    deadline = Deadlines.of(cursor);
    if (Trailer.type(trailer) == ValueType.BLOB_REFERENCE) {
      blob = BlobReference.of(cursor);
    }
    RangeTombstone tombstone = tombstones.covering(cursor, sequence);
    Visibility visibility = Visibility.resolve(trailer, deadline, tombstone.sequence(), clock);
    if (visibility == Visibility.RANGE_DELETED && ++covered % STEPS_BEFORE_SEEK == 0) {
      toSkip = tombstone;
    }
    return visibility == Visibility.LIVE;
  }

  private boolean skipCovered(RangeTombstone tombstone) {
    toSkip = null;
    return cursor.skipCovered(tombstone);
  }

  private void saveValue() {
    int from = cursor.valueFrom() + deadlineBytes();
    savedLength = cursor.valueLength() - deadlineBytes();
    if (savedLength <= MAX_SAVED_VALUE_BYTES) {
      if (savedLength > savedValue.length) {
        savedValue = new byte[2 * savedLength];
      }
      System.arraycopy(cursor.value(), from, savedValue, 0, savedLength);
    } else if (everyValueIsWanted) {
      largeValue = Arrays.copyOfRange(cursor.value(), from, from + savedLength);
    }
  }

  private int deadlineBytes() {
    return Trailer.type(trailer).deadlineBytes();
  }

  /** Returns whether the key is still live after that. A scan gets the value in the same lookup. */
  private boolean applyOperands() {

    return !Trailer.type(trailer).isOperand() || lookUp(everyValueIsWanted);
  }

  private boolean lookUp(boolean withValue) {
    lookup = lookup != null ? lookup : new Lookup();
    boolean live =
        lookup.find(
            view,
            StoredKey.keyspace(start),
            copyKey(),
            withValue ? Lookup.Wanted.VALUE : Lookup.Wanted.PRESENCE,
            clock,
            sources.usesFilters(),
            null);
    deadline = lookup.deadline();
    return live;
  }

  byte[] storedKey() {
    return lastKey.toArray();
  }

  byte[] copyKey() {
    return lastKey.suffix(prefixBytes);
  }

  /** If every value is wanted, this may be called only once for each. */
  byte[] copyValue() {
    ValueType type = Trailer.type(trailer);
    if (type == ValueType.BLOB_REFERENCE) {
      return view.version().readBlob(requireNonNull(blob));
    } else if (type.isInlinePut() && forward) {
      int from = cursor.valueFrom();
      return Arrays.copyOfRange(
          cursor.value(), from + deadlineBytes(), from + cursor.valueLength());
    } else if (type.isInlinePut() && savedLength <= MAX_SAVED_VALUE_BYTES) {
      return Arrays.copyOf(savedValue, savedLength);
    } else if (type.isInlinePut() && everyValueIsWanted) {
      byte[] value = largeValue;
      largeValue = Bytes.empty();
      return value;
    } else if (!everyValueIsWanted) {
      lookUp(true);
    }
    return requireNonNull(lookup).takeValue();
  }

  long deadline() {
    return deadline;
  }

  /** Whether the entry is a put of the reader's own transaction. */
  boolean isUncommitted() {
    return Trailer.sequence(trailer) >= Trailer.FIRST_UNCOMMITTED
        && !Trailer.type(trailer).isOperand();
  }

  /**
   * Counts a dead entry. After a seek, the dead stretch starts at the seek's bound, so that it
   * includes the tables that were skipped without being read.
   */
  private void countDead() {
    if (Trailer.type(cursor.trailer()).isOperand() && Trailer.type(trailer).isOperand()) {
      return; // It is a part of the value.
    }
    if (++deadInStep >= LONG_STRETCH) {
      stretchEnd.set(cursor);
      stretchStart = !seeking && deadInStep == LONG_STRETCH ? stretchEnd.toArray() : stretchStart;
    }
  }

  long deadEntries() {
    return dead;
  }

  long blocksRead() {
    return sources.blocksRead() + (lookup == null ? 0 : lookup.blocksRead());
  }
}
