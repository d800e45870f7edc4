package dev.varve.version;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.memtable.RangeTombstoneTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one read sees: a state of the tree, up to a sequence number.
 *
 * <p>A reader must get hold of the state first and its sequence number second. The other way round,
 * a compaction in between could drop the very version of a key that the number stands for.
 *
 * @param activeTombstones the active memtable's range tombstones at that number
 * @param frozenTombstones the frozen memtable's, if there is one
 * @param uncommitted the reader's own writes, if it is a transaction that has made any
 */
public record ReadView(
    ReadState state,
    long sequence,
    RangeTombstoneTree activeTombstones,
    @Nullable RangeTombstoneTree frozenTombstones,
    @Nullable Uncommitted uncommitted) {
  /**
   * A transaction's own writes up to a sequence number, which is above {@link
   * Trailer#FIRST_UNCOMMITTED}.
   */
  public record Uncommitted(Memtable memtable, long sequence, RangeTombstoneTree tombstones) {}

  /**
   * The newest view of the state. A batch publishes its range tombstones just before its sequence
   * number. An ingestion does the same with its tables. Reading at the greatest of the numbers
   * makes sure that the reader sees all of either.
   */
  public static ReadView latest(ReadState state, long lastSequence) {
    RangeTombstoneTree tombstones = state.active().rangeTombstones();
    RangeTombstoneTree frozen = state.frozen() == null ? null : state.frozen().rangeTombstones();
    long newest = Math.max(tombstones.sequence(), frozen == null ? 0 : frozen.sequence());
    return new ReadView(
        state,
        Math.max(lastSequence, Math.max(newest, state.version().flushedSequence())),
        tombstones,
        frozen,
        null);
  }

  /** The view of an open snapshot. */
  public static ReadView at(ReadState state, long snapshot) {
    Memtable frozen = state.frozen();
    return new ReadView(
        state,
        snapshot,
        state.active().rangeTombstonesAt(snapshot),
        frozen == null ? null : frozen.rangeTombstonesAt(snapshot),
        null);
  }

  /** For the holder of the write lock: everything, also the batch that it is in the middle of. */
  public static ReadView ofWriter(ReadState state) {
    Memtable frozen = state.frozen();
    return new ReadView(
        state,
        Trailer.MAX_SEQUENCE,
        state.active().unpublishedRangeTombstones(),
        frozen == null ? null : frozen.rangeTombstones(),
        null);
  }

  /**
   * The view of the oldest reader that is new enough to see a version: a snapshot's, or else this
   * one. The version can go only if it is hidden from that reader.
   */
  public ReadView ofFirstReader(long trailer, long[] snapshots) {
    for (long snapshot : snapshots) {
      if (Visibility.isVisible(trailer, snapshot)) {
        return at(state, snapshot);
      }
    }
    return this;
  }

  public ReadView with(@Nullable Uncommitted writes) {
    return new ReadView(state, sequence, activeTombstones, frozenTombstones, writes);
  }

  /** From newest to oldest, a transaction's own first. */
  public List<Memtable> memtables() {
    if (uncommitted == null) {
      return state.memtables();
    }
    List<Memtable> all = new ArrayList<>(state.memtables());
    all.add(0, uncommitted.memtable);
    return all;
  }

  /** Walks the versions that this view sees in one of its memtables. */
  public InternalCursor cursorOf(Memtable memtable, Direction direction) {
    return memtable.cursor(direction, sequenceIn(memtable));
  }

  /** The newest sequence number that it sees in one of its memtables. */
  public long sequenceIn(Memtable memtable) {
    return uncommitted != null && memtable.equals(uncommitted.memtable)
        ? uncommitted.sequence
        : sequence;
  }

  /** The range tombstones that it sees in one of its memtables. */
  public RangeTombstoneTree rangeTombstonesOf(Memtable memtable) {
    if (uncommitted != null && memtable.equals(uncommitted.memtable)) {
      return uncommitted.tombstones;
    }
    return frozenTombstones != null && memtable.equals(state.frozen())
        ? frozenTombstones
        : activeTombstones;
  }

  public Version version() {
    return state.version();
  }

  public boolean hasRangeTombstones() {
    return !activeTombstones.isEmpty()
        || (frozenTombstones != null && !frozenTombstones.isEmpty())
        || (uncommitted != null && !uncommitted.tombstones.isEmpty())
        || version().hasRangeTombstones();
  }

  /**
   * The sequence number of the newest range tombstone that covers the key; 0 if there is none. It
   * need not find one that is older than {@code since}.
   */
  public long newestRangeTombstone(byte[] key, int length, long since) {
    if (!hasRangeTombstones()) {
      return 0;
    }
    long found =
        uncommitted == null ? 0 : uncommitted.tombstones.covering(key, length, sequence).sequence();
    if (found == 0) {
      found = activeTombstones.covering(key, length, sequence).sequence();
    }
    if (found == 0 && frozenTombstones != null) {
      found = frozenTombstones.covering(key, length, sequence).sequence();
    }
    for (int i = 0; i < version().runCount() && found == 0; i++) {
      SortedRun run = version().run(i);
      if (run.newestRangeTombstone() > since) {
        found = run.rangeTombstones().covering(key, length, sequence).sequence();
      }
    }
    return found;
  }

  /**
   * For many keys in a row: the range tombstones of the memtables and of the first {@code runCount}
   * sorted runs.
   */
  public RangeTombstones rangeTombstones(int runCount) {
    if (!hasRangeTombstones()) {
      return RangeTombstones.NONE;
    }
    List<RangeTombstones> sources = new ArrayList<>();
    for (RangeTombstoneTree inMemory :
        Arrays.asList(
            uncommitted == null ? null : uncommitted.tombstones,
            activeTombstones,
            frozenTombstones)) {
      sources.add(inMemory == null || inMemory.isEmpty() ? RangeTombstones.NONE : inMemory);
    }
    for (int run = 0; run < runCount; run++) {
      sources.add(version().run(run).rangeTombstones());
    }
    return RangeTombstones.merge(sources);
  }
}
