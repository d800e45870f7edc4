package dev.varve.db;

import dev.varve.api.KeyspaceSize;
import dev.varve.api.Stats;
import dev.varve.api.Verdict;
import dev.varve.compaction.CompactionPlanner;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.CompactionStats;
import dev.varve.feed.ChangeFeeds;
import dev.varve.memtable.Memtable;
import dev.varve.read.KeyspaceCensus;
import dev.varve.read.Lookup;
import dev.varve.read.OpenReads;
import dev.varve.read.ReaderSlots;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.task.StoreStatus;
import dev.varve.txn.Transactions;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import dev.varve.write.LogSyncer;
import dev.varve.write.WalManager;
import dev.varve.write.WriteController;
import java.util.List;
import java.util.function.LongSupplier;

/** Gathers the counters of a store's parts into {@link Stats}. */
record StatsCollector(
    OpenReads reads,
    CommitQueue commits,
    Transactions transactions,
    WalManager wal,
    LogSyncer syncer,
    StoreStatus status,
    WriteController controller,
    CompactionStats flushes,
    CompactionScheduler compactions,
    PartitionCache cache,
    long droppedLogBytes,
    ChangeFeeds feeds,
    LongSupplier readOnlyLogBytes) {
  Stats collect() {
    reads.releaseAbandoned();
    ReadState state = reads.versions.current();
    Version version = state.version();
    ReaderSlots slots = reads.slots;
    CompactionPlanner.Outlook outlook = compactions.planner().outlook();
    long scanBlocks = reads.scanBlocksRead.sum();
    return new StatsRecord(
        slots.sum(Lookup::lookups),
        slots.sum(Lookup::memtableHits),
        tableVisits(
            Verdict.OPERANDS,
            Verdict.FOUND,
            Verdict.DELETED,
            Verdict.RANGE_DELETED,
            Verdict.EXPIRED),
        tableVisits(Verdict.OUT_OF_RANGE),
        tableVisits(Verdict.FILTERED),
        tableVisits(Verdict.FALSE_POSITIVE),
        tableVisits(Verdict.NOT_FOUND, Verdict.TOO_NEW),
        slots.sum(Lookup::blocksRead) + scanBlocks,
        scanBlocks,
        slots.sum(Lookup::rowCacheHits),
        reads.prefixSkips.sum(),
        reads.rangeFilterSkips.sum(),
        cache.loads(),
        reads.deadEntriesSkipped.sum(),
        commits.writes(),
        commits.bytesWritten(),
        wal.bytesLogged(),
        syncer.syncs(),
        syncer.syncTime(),
        transactions.conflicts(),
        flushes.count(),
        flushes.bytes(),
        compactions.stats().count(),
        compactions.stats().bytes(),
        compactions.stats().bytesByReason(),
        reads.abandonedScans.get(),
        reads.abandonedSnapshots.get(),
        controller.stallTime(),
        version.describeLevels(),
        version.sum(table -> table.filter().bytes()),
        version.sum(table -> table.rangeFilter().bytes()),
        version.sum(table -> table.dataIndex().indexBytes()),
        version.blobFiles().size(),
        version.blobFiles().stream().mapToLong(usage -> usage.file().bytes()).sum(),
        version.blobFiles().stream().mapToLong(BlobFileUsage::garbageBytes).sum(),
        outlook.deadBytes(),
        state.memtables().stream().mapToLong(Memtable::bytes).sum(),
        cache.bytes(),
        cache.rows().bytes(),
        reads.openScans(),
        reads.versions.snapshots().count(),
        droppedLogBytes,
        readOnlyLogBytes.getAsLong() + reads.versions.frozenLogBytes() + wal.liveBytes(),
        outlook.backlogBytes(),
        controller.stallReason(),
        status.failure(),
        feeds.stats(),
        this::keyspaceSizes);
  }

  /** It reads tables, so it counts as file work, which closing waits for. */
  private List<KeyspaceSize> keyspaceSizes(int limit) {
    status.beginFileWork();
    try (VersionSet.Pin pin = reads.versions.pin()) {
      return KeyspaceCensus.largest(
          ReadView.latest(pin.state(), reads.versions.lastSequence()), limit);
    } finally {
      status.endFileWork();
    }
  }

  private long tableVisits(Verdict... verdicts) {
    return reads.slots.sum(lookup -> lookup.tableVisits(verdicts));
  }
}
