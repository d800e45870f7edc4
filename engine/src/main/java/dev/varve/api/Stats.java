package dev.varve.api;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a store has done since it was opened, and how it stands. The components up to {@code
 * stallTime} count up; the rest describe one moment.
 *
 * <p>A lookup visits one table in each sorted run until it has its answer, and each visit is
 * counted in exactly one of {@code rangeSkips}, {@code filterSkips}, {@code falsePositives}, {@code
 * tableMisses} and {@code tableHits}. Each of the last three reads one data block; it takes more
 * only if the key's newer versions, adds or appends run on into the next. The counts are exact when
 * no read is running.
 *
 * @param lookups point reads: gets and explains, and those of conditions, deadlines and keyspace
 *     names
 * @param memtableHits lookups that a memtable answered, with a version of the key, live or not
 * @param tableHits visits to a table that had a version of the key, likewise
 * @param rangeSkips tables skipped by their key range
 * @param filterSkips tables skipped because their filter said no
 * @param falsePositives tables read in vain because their filter said "maybe"
 * @param tableMisses tables read in vain with no filter to blame: none was asked, or the key was
 *     written after the snapshot
 * @param blocksRead data blocks read by lookups and by finished scans
 * @param scanBlocksRead the scans' part of {@code blocksRead}
 * @param rowCacheHits the part of {@code blocksRead} that the row cache answered. Those count as
 *     read, so that the cache changes no comparison of filters
 * @param prefixSkips tables and memtables that finished scans skipped, because their filter lacked
 *     the prefix
 * @param partsLoaded partitions of filters and indexes that readers had to load from a table
 * @param deadEntriesSkipped tombstones and old versions that finished scans stepped over
 * @param writes the batches that were written. A single put or a transaction is one
 * @param bytesWritten the size of the batches that were written
 * @param bytesLogged what they took in the log
 * @param syncs syncs of the log. Concurrent writers share them
 * @param syncTime how long those took
 * @param conflicts commits of transactions that met a conflict
 * @param flushes memtables flushed
 * @param bytesFlushed the size of the tables and blob files that flushes wrote
 * @param compactions compactions, including those that only moved tables
 * @param bytesCompacted the size of the tables and blob files that compactions wrote
 * @param abandonedScans scans that became unreachable while open, and were released for that
 * @param abandonedSnapshots snapshots that did
 * @param stallTime how long writes have been held back, a current stall included
 * @param levels the size of level 0, and of each deeper level that has tables
 * @param filterBytes the size of all tables' filters
 * @param indexBytes the size of all tables' indexes
 * @param blobFiles the files that hold the large values
 * @param blobBytes their size
 * @param blobGarbageBytes the part of that which no table refers to any more
 * @param memtableBytes the heap that memtables take
 * @param cacheBytes the heap that cached filters, indexes and range deletions take
 * @param rowCacheBytes the heap that the row cache takes, for all the stores of one memory budget
 * @param openScans scans and cursors that are neither closed nor at their end
 * @param openSnapshots snapshots and transactions that are not closed
 * @param droppedLogBytes the torn end of a log that opening the store left out
 * @param logBytes the size of the logs that a recovery would replay
 * @param compactionBacklogBytes about how much compaction has to rewrite before every level is
 *     within its size
 * @param stallReason why writers are being held back, if they are
 * @param failure why the store refuses writes, if it does
 */
public record Stats(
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
    long abandonedScans,
    long abandonedSnapshots,
    Duration stallTime,
    List<LevelStats> levels,
    long filterBytes,
    long indexBytes,
    int blobFiles,
    long blobBytes,
    long blobGarbageBytes,
    long memtableBytes,
    long cacheBytes,
    long rowCacheBytes,
    int openScans,
    int openSnapshots,
    long droppedLogBytes,
    long logBytes,
    long compactionBacklogBytes,
    Optional<StallReason> stallReason,
    Optional<String> failure) {

  /** The sorted runs: the most tables that one lookup can visit. */
  public int sortedRuns() {
    return levels.stream().mapToInt(LevelStats::runs).sum();
  }

  /** The tables of all levels. */
  public int tables() {
    return levels.stream().mapToInt(LevelStats::tables).sum();
  }

  /** The size of all tables. The large values are in {@link #blobBytes} instead. */
  public long tableBytes() {
    return levels.stream().mapToLong(LevelStats::bytes).sum();
  }

  /** The bytes that the log, flushes and compactions wrote for each byte of the batches, or 0. */
  public double writeAmplification() {
    return bytesWritten == 0
        ? 0
        : (double) (bytesLogged + bytesFlushed + bytesCompacted) / bytesWritten;
  }

  /**
   * The size of the tables and blob files over that of the largest level and the live blobs, or 1.
   * That is the usual estimate, which takes the other levels for overwrites. It is too high while a
   * store grows.
   */
  public double spaceAmplification() {
    long live =
        levels.stream().mapToLong(LevelStats::bytes).max().orElse(0) + blobBytes - blobGarbageBytes;
    return live == 0 ? 1 : (double) (tableBytes() + blobBytes) / live;
  }

  /** Of the filters that were asked about a key they lack, the share that said "maybe", or 0. */
  public double falsePositiveRate() {
    return falsePositives == 0 ? 0 : (double) falsePositives / (falsePositives + filterSkips);
  }

  /**
   * What happened since {@code earlier}. The components that describe a moment stay as they are.
   */
  public Stats minus(Stats earlier) {
    return new Stats(
        lookups - earlier.lookups,
        memtableHits - earlier.memtableHits,
        tableHits - earlier.tableHits,
        rangeSkips - earlier.rangeSkips,
        filterSkips - earlier.filterSkips,
        falsePositives - earlier.falsePositives,
        tableMisses - earlier.tableMisses,
        blocksRead - earlier.blocksRead,
        scanBlocksRead - earlier.scanBlocksRead,
        rowCacheHits - earlier.rowCacheHits,
        prefixSkips - earlier.prefixSkips,
        partsLoaded - earlier.partsLoaded,
        deadEntriesSkipped - earlier.deadEntriesSkipped,
        writes - earlier.writes,
        bytesWritten - earlier.bytesWritten,
        bytesLogged - earlier.bytesLogged,
        syncs - earlier.syncs,
        syncTime.minus(earlier.syncTime),
        conflicts - earlier.conflicts,
        flushes - earlier.flushes,
        bytesFlushed - earlier.bytesFlushed,
        compactions - earlier.compactions,
        bytesCompacted - earlier.bytesCompacted,
        abandonedScans - earlier.abandonedScans,
        abandonedSnapshots - earlier.abandonedSnapshots,
        stallTime.minus(earlier.stallTime),
        levels,
        filterBytes,
        indexBytes,
        blobFiles,
        blobBytes,
        blobGarbageBytes,
        memtableBytes,
        cacheBytes,
        rowCacheBytes,
        openScans,
        openSnapshots,
        droppedLogBytes,
        logBytes,
        compactionBacklogBytes,
        stallReason,
        failure);
  }
}
