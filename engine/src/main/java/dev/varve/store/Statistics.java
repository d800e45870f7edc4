package dev.varve.store;

import dev.varve.api.Stats;
import dev.varve.api.Verdict;
import dev.varve.memtable.Memtable;
import dev.varve.read.OpenScans;
import dev.varve.read.ReadCounts;
import dev.varve.read.ReadPath;
import dev.varve.sstable.PartitionCache;
import dev.varve.sstable.TableProperties;
import dev.varve.tree.View;
import dev.varve.write.BackPressure;
import dev.varve.write.WritePath;

/** Gathers {@link Stats} from the parts that do the counting. */
record Statistics(
    Tree tree,
    ReadPath reads,
    WritePath writes,
    BackPressure backPressure,
    Background background,
    PartitionCache cache,
    long droppedLogBytes) {
  Stats now() {
    View view = tree.views().current();
    Memtable frozen = view.frozen();
    ReadCounts counts = reads.counts();
    OpenScans scans = reads.scans();
    long scanBlocks = scans.blocksRead();
    return new Stats(
        counts.lookups(),
        counts.memtableHits(),
        counts.tables(Verdict.FOUND, Verdict.DELETED, Verdict.RANGE_DELETED, Verdict.EXPIRED),
        counts.tables(Verdict.OUT_OF_RANGE),
        counts.tables(Verdict.FILTERED),
        counts.tables(Verdict.FALSE_POSITIVE),
        counts.tables(Verdict.NOT_FOUND, Verdict.TOO_NEW),
        counts.blocksRead() + scanBlocks,
        scanBlocks,
        cache.loads(),
        scans.deadEntries(),
        writes.bytesWritten(),
        background.flusher.tally().count(),
        background.flusher.tally().bytes(),
        background.merger.tally().count(),
        background.merger.tally().bytes(),
        backPressure.stallTime(),
        view.levels().describeLevels(),
        view.levels().sum(table -> table.filter().bytes()),
        view.levels().sum(TableProperties::indexBytes),
        view.active().bytes() + (frozen == null ? 0 : frozen.bytes()),
        cache.bytes(),
        scans.count(),
        tree.timeline().openSnapshots(),
        droppedLogBytes);
  }
}
