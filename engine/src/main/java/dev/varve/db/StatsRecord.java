package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.ChangeFeedStats;
import dev.varve.api.CompactionReason;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.LevelStats;
import dev.varve.api.StallReason;
import dev.varve.api.Stats;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/** The figures of {@link Stats} at one moment. */
record StatsRecord(
    long lookups,
    long memtableHits,
    long tableHits,
    long rangeSkips,
    long filterSkips,
    long falsePositives,
    long tableMisses,
    long blocksRead,
    long scanBlocksRead,
    long rowCacheHits,
    long prefixSkips,
    long rangeFilterSkips,
    long partsLoaded,
    long deadEntriesSkipped,
    long writes,
    long bytesWritten,
    long bytesLogged,
    long syncs,
    Duration syncTime,
    long conflicts,
    long flushes,
    long bytesFlushed,
    long compactions,
    long bytesCompacted,
    Map<CompactionReason, Long> bytesByReason,
    long abandonedScans,
    long abandonedSnapshots,
    Duration stallTime,
    List<LevelStats> levels,
    long filterBytes,
    long rangeFilterBytes,
    long indexBytes,
    int blobFiles,
    long blobBytes,
    long blobGarbageBytes,
    LongSupplier dead,
    long memtableBytes,
    long cacheBytes,
    long rowCacheBytes,
    int openScans,
    int openSnapshots,
    long droppedLogBytes,
    long logBytes,
    long compactionBacklogBytes,
    Optional<StallReason> stallReason,
    Optional<String> failure,
    List<ChangeFeedStats> changeFeeds,
    IntFunction<List<KeyspaceSize>> keyspaces)
    implements Stats {
  @Override
  public long bytesCompacted(CompactionReason reason) {
    return bytesByReason.getOrDefault(requireNonNull(reason, "reason"), 0L);
  }

  @Override
  public long deadBytes() {
    return dead.getAsLong();
  }

  @Override
  public List<KeyspaceSize> keyspaceSizes(int limit) {
    if (limit < 0) {
      throw new IllegalArgumentException("limit must not be negative, but is " + limit);
    }
    return keyspaces.apply(limit);
  }

  @Override
  public Stats minus(Stats earlier) {
    Map<CompactionReason, Long> byReason = new EnumMap<>(CompactionReason.class);
    for (CompactionReason reason : CompactionReason.values()) {
      byReason.put(reason, bytesCompacted(reason) - earlier.bytesCompacted(reason));
    }
    return new StatsRecord(
        lookups - earlier.lookups(),
        memtableHits - earlier.memtableHits(),
        tableHits - earlier.tableHits(),
        rangeSkips - earlier.rangeSkips(),
        filterSkips - earlier.filterSkips(),
        falsePositives - earlier.falsePositives(),
        tableMisses - earlier.tableMisses(),
        blocksRead - earlier.blocksRead(),
        scanBlocksRead - earlier.scanBlocksRead(),
        rowCacheHits - earlier.rowCacheHits(),
        prefixSkips - earlier.prefixSkips(),
        rangeFilterSkips - earlier.rangeFilterSkips(),
        partsLoaded - earlier.partsLoaded(),
        deadEntriesSkipped - earlier.deadEntriesSkipped(),
        writes - earlier.writes(),
        bytesWritten - earlier.bytesWritten(),
        bytesLogged - earlier.bytesLogged(),
        syncs - earlier.syncs(),
        syncTime.minus(earlier.syncTime()),
        conflicts - earlier.conflicts(),
        flushes - earlier.flushes(),
        bytesFlushed - earlier.bytesFlushed(),
        compactions - earlier.compactions(),
        bytesCompacted - earlier.bytesCompacted(),
        byReason,
        abandonedScans - earlier.abandonedScans(),
        abandonedSnapshots - earlier.abandonedSnapshots(),
        stallTime.minus(earlier.stallTime()),
        levels,
        filterBytes,
        rangeFilterBytes,
        indexBytes,
        blobFiles,
        blobBytes,
        blobGarbageBytes,
        dead,
        memtableBytes,
        cacheBytes,
        rowCacheBytes,
        openScans,
        openSnapshots,
        droppedLogBytes,
        logBytes,
        compactionBacklogBytes,
        stallReason,
        failure,
        changeFeeds,
        keyspaces);
  }
}
