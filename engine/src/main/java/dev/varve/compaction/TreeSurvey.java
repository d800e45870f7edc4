package dev.varve.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Deadlines;
import dev.varve.base.Keys;
import dev.varve.base.StoredKey;
import dev.varve.policy.Run;
import dev.varve.policy.TableStats;
import dev.varve.policy.TreeStats;
import dev.varve.sstable.TableProperties;
import dev.varve.util.Bytes;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Describes a {@link Version} to the policy. It reads no file. */
final class TreeSurvey {
  /** A keyspace gets tables of its own from this share of the store on, unless it is tiny. */
  private static final int LARGE_KEYSPACES_PER_STORE = 32;

  /** A table's {@code reclaimAt} is the time at which about this much of it has expired. */
  private static final double EXPIRED_SHARE_WHEN_DUE = 0.3;

  private final Version version;
  private final PurgeTime time;
  private final long oldestSnapshot;
  private final TargetSizes sizes;

  /** By keyspace: the latest time at which a table that starts in it will have expired whole. */
  private final Map<Integer, Long> lastDeadlines = new HashMap<>();

  TreeSurvey(Version version, PurgeTime time, long oldestSnapshot, TargetSizes sizes) {
    this.version = version;
    this.time = time;
    this.oldestSnapshot = oldestSnapshot;
    this.sizes = sizes;
    for (TableFile table : version.tables()) {
      if (table.properties().lastDeadline() != Deadlines.NEVER) {
        lastDeadlines.merge(keyspaceOf(table), table.properties().lastDeadline(), Math::max);
      }
    }
  }

  TreeStats describe(long roomBytes, boolean isIdle) {
    List<Run> runs = new ArrayList<>();
    for (int run = 0; run < version.level0Runs(); run++) {
      runs.add(describe(version.positionOf(run), version.run(run)));
    }
    for (int level = 1; level <= version.lastLevel(); level++) {
      runs.add(describe(level, version.level(level)));
    }
    return new TreeStats(runs, boundsOfLargeKeyspaces(), sizes.memtableBytes(), roomBytes, isIdle);
  }

  private Run describe(long position, SortedRun run) {
    return new Run(
        position, run.tables().stream().map(table -> describe(table, position)).toList());
  }

  private TableStats describe(TableFile table, long position) {
    TableProperties properties = table.properties();
    return new TableStats(
        table.number(),
        table.span(),
        table.bytes() + properties.bytesOfBlobs(sizes::isSmall),
        deadBytesOf(table, position),
        table.readBytes(),
        properties.hasOperands(),
        properties.largestValue() > sizes.largeValueBytes(),
        properties.hasOnlyDeletedKeys());
  }

  private List<TableStats.Dead> deadBytesOf(TableFile table, long position) {
    TableProperties properties = table.properties();
    List<TableStats.Dead> dead = new ArrayList<>(0);
    TableFile.Sample sample = table.sample();
    if (sample != null && sample.bytes() + sample.blobBytes() > 0) {
      dead.add(
          new TableStats.Dead(
              sample.byRanges() ? TableStats.Cause.RANGE_DELETED : TableStats.Cause.SHADOWED,
              sample.bytes(),
              sample.blobBytes()));
    }
    if (properties.maxSequence() <= oldestSnapshot && properties.deadShare() > 0) {
      dead.add(share(TableStats.Cause.TOMBSTONES, table, properties.deadShare()));
    }
    long afterMemtables = time.afterMemtables();
    if (properties.reclaimAt() <= afterMemtables && !isAboutToExpireWhole(table)) {
      long alone = time.forTable(table, position, Set.of(table));
      boolean isFree = properties.reclaimAt() <= alone;
      dead.add(
          share(
              isFree ? TableStats.Cause.EXPIRED : TableStats.Cause.EXPIRED_UNDER_OPERANDS,
              table,
              properties.lastDeadline() <= (isFree ? alone : afterMemtables)
                  ? 1
                  : EXPIRED_SHARE_WHEN_DUE));
    }
    return dead;
  }

  private static TableStats.Dead share(TableStats.Cause cause, TableFile table, double share) {
    return new TableStats.Dead(
        cause, (long) (share * table.bytes()), (long) (share * table.properties().blobBytes()));
  }

  /**
   * Data that expires in the order in which it was written goes a whole table at a time, with no
   * rewrite. The sign of that is a table that ends long before others of its keyspace do.
   */
  private boolean isAboutToExpireWhole(TableFile table) {
    long left = table.properties().lastDeadline() - time.nowMillis();
    return table.properties().lastDeadline() != Deadlines.NEVER
        && left > 0
        && left <= (requireNonNull(lastDeadlines.get(keyspaceOf(table))) - time.nowMillis()) / 2;
  }

  private static int keyspaceOf(TableFile table) {
    return StoredKey.keyspace(table.span().start());
  }

  private List<byte[]> boundsOfLargeKeyspaces() {
    Map<Integer, Long> bytes = new HashMap<>();
    for (TableFile table : version.tables()) {
      for (TableProperties.KeyspaceStats stats : table.properties().keyspaces()) {
        // A sliver of a table makes no keyspace large, and there may be a great many of them.
        if (stats.bytes() >= table.bytes() / (4 * LARGE_KEYSPACES_PER_STORE)) {
          bytes.merge(stats.keyspace(), stats.bytes(), Long::sum);
        }
      }
    }
    long least = Math.max(sizes.largeKeyspaceBytes(), version.bytes() / LARGE_KEYSPACES_PER_STORE);
    NavigableSet<byte[]> bounds = new TreeSet<>(Keys::compare);
    bytes.forEach(
        (keyspace, size) -> {
          if (size >= least) {
            bounds.add(StoredKey.of(keyspace, Bytes.empty()));
            bounds.add(StoredKey.endOf(keyspace));
          }
        });
    return List.copyOf(bounds);
  }
}
