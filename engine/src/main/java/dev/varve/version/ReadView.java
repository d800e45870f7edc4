package dev.varve.version;

import dev.varve.base.RangeTombstones;
import dev.varve.memtable.Memtable;
import dev.varve.memtable.RangeTombstoneTree;
import java.util.ArrayList;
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
 */
public record ReadView(
    ReadState state,
    long sequence,
    RangeTombstoneTree activeTombstones,
    @Nullable RangeTombstoneTree frozenTombstones) {
  /**
   * The newest view of the state. A batch publishes its range tombstones just before its sequence
   * number. Reading at the greater of the two numbers makes sure that the reader sees the whole
   * batch.
   */
  public static ReadView latest(ReadState state, long lastSequence) {
    RangeTombstoneTree tombstones = state.active().rangeTombstones();
    Memtable frozen = state.frozen();
    return new ReadView(
        state,
        Math.max(lastSequence, tombstones.sequence()),
        tombstones,
        frozen == null ? null : frozen.rangeTombstones());
  }

  /** The view of an open snapshot. */
  public static ReadView at(ReadState state, long snapshot) {
    Memtable frozen = state.frozen();
    return new ReadView(
        state,
        snapshot,
        state.active().rangeTombstonesAt(snapshot),
        frozen == null ? null : frozen.rangeTombstonesAt(snapshot));
  }

  public Version version() {
    return state.version();
  }

  public boolean hasRangeTombstones() {
    return !activeTombstones.isEmpty()
        || (frozenTombstones != null && !frozenTombstones.isEmpty())
        || version().hasRangeTombstones();
  }

  /**
   * The sequence number of the newest range tombstone that covers the key, in the memtables and the
   * first {@code runCount} sorted runs; 0 if there is none.
   */
  public long newestRangeTombstone(byte[] key, int length, int runCount) {
    if (!hasRangeTombstones()) {
      return 0;
    }
    long found = activeTombstones.covering(key, length, sequence).sequence();
    if (found == 0 && frozenTombstones != null) {
      found = frozenTombstones.covering(key, length, sequence).sequence();
    }
    for (int run = 0; run < runCount && found == 0; run++) {
      found = version().run(run).rangeTombstones().covering(key, length, sequence).sequence();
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
    sources.add(activeTombstones);
    sources.add(frozenTombstones != null ? frozenTombstones : RangeTombstones.NONE);
    for (int run = 0; run < runCount; run++) {
      sources.add(version().run(run).rangeTombstones());
    }
    return RangeTombstones.merge(sources);
  }
}
