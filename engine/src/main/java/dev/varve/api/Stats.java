package dev.varve.api;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a store has done since it was opened, and how it stands. The figures up to {@code stallTime}
 * count up; the rest describe one moment.
 *
 * <p>A lookup visits one table in each sorted run until it has its answer, and each visit is
 * counted in exactly one of {@code rangeSkips}, {@code filterSkips}, {@code falsePositives}, {@code
 * tableMisses} and {@code tableHits}. Each of the last three reads one data block; it takes more
 * only if the key's newer versions, adds or appends run on into the next. The counts are exact when
 * no read is running.
 *
 * <p>Later versions add figures, so do not implement it.
 */
public interface Stats {
  /** Point reads: gets and explains, and those of conditions, deadlines and keyspace names. */
  long lookups();

  /** Lookups that a memtable answered, with a version of the key, live or not. */
  long memtableHits();

  /** Visits to a table that had a version of the key, likewise. */
  long tableHits();

  /** Tables skipped by their key range. */
  long rangeSkips();

  /** Tables skipped because their filter said no. */
  long filterSkips();

  /** Tables read in vain because their filter said "maybe". */
  long falsePositives();

  /**
   * Tables read in vain with no filter to blame: none was asked, or the key was written after the
   * snapshot.
   */
  long tableMisses();

  /** Data blocks read by lookups and by finished scans. */
  long blocksRead();

  /** The scans' part of {@code blocksRead}. */
  long scanBlocksRead();

  /**
   * The part of {@code blocksRead} that the row cache answered. Those count as read, so that the
   * cache changes no comparison of filters.
   */
  long rowCacheHits();

  /** Tables and memtables that finished scans skipped, because their filter lacked the prefix. */
  long prefixSkips();

  /** Tables that finished scans skipped, because their range filter ruled the range out. */
  long rangeFilterSkips();

  /** Partitions of filters and indexes that readers had to load from a table. */
  long partsLoaded();

  /** Tombstones and old versions that finished scans stepped over. */
  long deadEntriesSkipped();

  /** The batches that were written. A single put or a transaction is one. */
  long writes();

  /** The size of the batches that were written. */
  long bytesWritten();

  /** What they took in the log. */
  long bytesLogged();

  /** Syncs of the log. Concurrent writers share them. */
  long syncs();

  /** How long those took. */
  Duration syncTime();

  /** Commits of transactions that met a conflict. */
  long conflicts();

  /** Memtables flushed. */
  long flushes();

  /** The size of the tables and blob files that flushes wrote. */
  long bytesFlushed();

  /** Compactions, including those that only moved tables. */
  long compactions();

  /** The size of the tables and blob files that compactions wrote. */
  long bytesCompacted();

  /** The part of that which compactions wrote for this reason. */
  long bytesCompacted(CompactionReason reason);

  /** Scans that became unreachable while open, and were released for that. */
  long abandonedScans();

  /** The same for snapshots. */
  long abandonedSnapshots();

  /** How long writes have been held back, a current stall included. */
  Duration stallTime();

  /** The size of level 0, and of each deeper level that has tables. */
  List<LevelStats> levels();

  /** The size of all tables' filters, range filters aside. */
  long filterBytes();

  /** The size of all tables' range filters. */
  long rangeFilterBytes();

  /** The size of all tables' indexes. */
  long indexBytes();

  /** The files that hold the large values. */
  int blobFiles();

  /** Their size. */
  long blobBytes();

  /** The part of that which no table refers to any more. */
  long blobGarbageBytes();

  /**
   * About how much of the tables and the live blobs has been overwritten or deleted, or has
   * expired. It comes from samples. A store that is read-only or compacts only when told to takes
   * them at this call, so there it reads some blocks, and describes the store as it is now.
   */
  long deadBytes();

  /** The heap that memtables take. */
  long memtableBytes();

  /** The heap that cached filters, indexes and range deletions take. */
  long cacheBytes();

  /** The heap that the row cache takes, for all the stores of one memory budget. */
  long rowCacheBytes();

  /** Scans and cursors that are neither closed nor at their end. */
  int openScans();

  /** Snapshots and transactions that are not closed. */
  int openSnapshots();

  /** The torn end of a log that opening the store left out. */
  long droppedLogBytes();

  /** The size of the logs that a recovery would replay. */
  long logBytes();

  /** About how much the merges write that are running or are worth starting now. */
  long compactionBacklogBytes();

  /** Why writers are being held back, if they are. */
  Optional<StallReason> stallReason();

  /** Why the store refuses writes, if it does. */
  Optional<String> failure();

  /** The change feeds, open or not, by name. */
  List<ChangeFeedStats> changeFeeds();

  /**
   * The largest keyspaces, the store's own among them, from the largest down. It costs a pass over
   * all their names, so unlike the other figures it is worked out by this call, from the store as
   * it is then.
   *
   * @param limit the most to return; {@link Integer#MAX_VALUE} for all
   * @throws IllegalStateException if the store has been closed
   */
  List<KeyspaceSize> keyspaceSizes(int limit);

  /** The sorted runs: the most tables that one lookup can visit. */
  default int sortedRuns() {
    return levels().stream().mapToInt(LevelStats::runs).sum();
  }

  /** The tables of all levels. */
  default int tables() {
    return levels().stream().mapToInt(LevelStats::tables).sum();
  }

  /** The size of all tables. The large values are in {@link #blobBytes} instead. */
  default long tableBytes() {
    return levels().stream().mapToLong(LevelStats::bytes).sum();
  }

  /** The size of the store: its tables, blob files and logs. */
  default long totalBytes() {
    return tableBytes() + blobBytes() + logBytes();
  }

  /** The bytes that the log, flushes and compactions wrote for each byte of the batches, or 0. */
  default double writeAmplification() {
    return bytesWritten() == 0
        ? 0
        : (double) (bytesLogged() + bytesFlushed() + bytesCompacted()) / bytesWritten();
  }

  /** The size of the tables and blob files over that of their live data, or 1. */
  default double spaceAmplification() {
    long stored = tableBytes() + blobBytes();
    long live = stored - blobGarbageBytes() - deadBytes();
    return stored == 0 ? 1 : (double) stored / Math.max(1, live);
  }

  /** Of the filters that were asked about a key they lack, the share that said "maybe", or 0. */
  default double falsePositiveRate() {
    return falsePositives() == 0
        ? 0
        : (double) falsePositives() / (falsePositives() + filterSkips());
  }

  /** What happened since {@code earlier}. The figures that describe a moment stay as they are. */
  Stats minus(Stats earlier);
}
