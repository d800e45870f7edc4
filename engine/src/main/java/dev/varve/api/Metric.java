package dev.varve.api;

import dev.varve.error.VarveException;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * A figure of {@link Stats} for a monitoring system. The bindings for Micrometer, Kafka and Flink
 * publish these.
 *
 * @param name lower-case words with dots between them, which end in the unit if there is one
 * @param isCounter whether it only counts up, from 0 at each opening
 * @param description what it means
 * @param value takes it from the statistics
 */
public record Metric(
    String name, boolean isCounter, String description, ToDoubleFunction<Stats> value) {
  /** How many keyspaces a monitor is shown: the largest. A store may have 100,000. */
  public static final int MAX_KEYSPACES = 20;

  /** The figures that are worth watching. */
  public static final List<Metric> ALL =
      List.of(
          gauge(
              "failed",
              "1 while the store refuses writes, and otherwise 0",
              stats -> stats.failure().isPresent() ? 1 : 0),
          counter("writes", "Batches written; a single put is one", Stats::writes),
          counter("written.bytes", "The size of the batches written", Stats::bytesWritten),
          counter("syncs", "Syncs of the log", Stats::syncs),
          counter(
              "sync.seconds",
              "Time spent syncing the log",
              stats -> stats.syncTime().toNanos() / 1e9),
          counter("conflicts", "Commits of transactions that met a conflict", Stats::conflicts),
          counter(
              "stall.seconds",
              "Time for which writers were held back",
              stats -> stats.stallTime().toNanos() / 1e9),
          counter("lookups", "Point reads", Stats::lookups),
          counter(
              "blocks.read",
              "Data blocks read, those of the row cache included",
              Stats::blocksRead),
          counter(
              "row.cache.hits",
              "Reads of a block that the row cache answered",
              Stats::rowCacheHits),
          counter("filter.skips", "Tables that a get skipped by their filter", Stats::filterSkips),
          counter(
              "prefix.skips",
              "Tables and memtables that a scan skipped by their filter",
              Stats::prefixSkips),
          counter(
              "range.filter.skips",
              "Tables that a scan skipped by their range filter",
              Stats::rangeFilterSkips),
          counter(
              "false.positives",
              "Tables that a get read in vain after their filter said maybe",
              Stats::falsePositives),
          counter("flushes", "Memtables flushed", Stats::flushes),
          counter("flushed.bytes", "What flushes wrote", Stats::bytesFlushed),
          counter("compactions", "Compactions finished", Stats::compactions),
          counter("compacted.bytes", "What compactions wrote", Stats::bytesCompacted),
          gauge(
              "compaction.backlog.bytes",
              "About how much compaction has to rewrite",
              Stats::compactionBacklogBytes),
          gauge(
              "write.amplification",
              "Bytes written to disk for each byte of the batches",
              Stats::writeAmplification),
          gauge(
              "space.amplification",
              "The size on disk over an estimate of the live size",
              Stats::spaceAmplification),
          gauge("sorted.runs", "The most tables that one lookup can visit", Stats::sortedRuns),
          gauge("table.bytes", "The size of the tables", Stats::tableBytes),
          gauge("blob.bytes", "The size of the files of large values", Stats::blobBytes),
          gauge("log.bytes", "The size of the logs", Stats::logBytes),
          gauge("memtable.bytes", "The heap that memtables take", Stats::memtableBytes),
          gauge(
              "cache.bytes",
              "The heap that filters and indexes take; with shared resources, for all their stores",
              Stats::cacheBytes),
          gauge(
              "row.cache.bytes",
              "The heap that the row cache takes, for all stores of one budget",
              Stats::rowCacheBytes),
          gauge("open.scans", "Scans and cursors that are open", Stats::openScans),
          gauge("open.snapshots", "Snapshots and transactions that are open", Stats::openSnapshots),
          gauge(
              "feed.lag.commits",
              "The commits that the slowest change feed has not acknowledged",
              stats -> most(stats, ChangeFeedStats::lagCommits)),
          gauge(
              "feed.lag.bytes",
              "The size of the commits that change feeds hold back",
              stats -> most(stats, ChangeFeedStats::lagBytes)),
          gauge(
              "broken.feeds",
              "Change feeds that have lost commits, and must be dropped",
              stats ->
                  stats.changeFeeds().stream().filter(feed -> feed.broken().isPresent()).count()));

  private static long most(Stats stats, ToLongFunction<ChangeFeedStats> figure) {
    return stats.changeFeeds().stream().mapToLong(figure).max().orElse(0);
  }

  /**
   * The figure as it is now, as in {@code metric.read(db::stats)}. It is NaN if the store has been
   * closed or cannot be read, since a monitor may ask at any time.
   */
  public double read(Supplier<Stats> stats) {
    try {
      return value.applyAsDouble(stats.get());
    } catch (IllegalStateException | VarveException e) {
      return Double.NaN;
    }
  }

  /** What compactions wrote for one reason. All reasons share a name, so it needs a tag. */
  public static Metric compactedFor(CompactionReason reason) {
    return counter(
        "compacted.reason.bytes",
        "What compactions wrote for this reason",
        stats -> stats.bytesCompacted(reason));
  }

  private static Metric counter(String name, String description, ToDoubleFunction<Stats> value) {
    return new Metric(name, true, description, value);
  }

  private static Metric gauge(String name, String description, ToDoubleFunction<Stats> value) {
    return new Metric(name, false, description, value);
  }
}
