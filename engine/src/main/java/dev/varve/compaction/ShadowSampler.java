package dev.varve.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.RangeTombstones;
import dev.varve.error.VarveException;
import dev.varve.sstable.TableSampler;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/**
 * Estimates how much of each table newer writes have overwritten or deleted.
 *
 * <p>Counting tombstones cannot tell: one may hide 60 MiB, and a short value can hide a long one.
 * So this samples a table at random bytes, and looks up whether a newer version hides the entry
 * there. For one thread at a time.
 */
final class ShadowSampler {
  private static final int SAMPLES = 40;

  /** Bounds the reads of one pass while there are writes. */
  private static final int TABLES_PER_PASS = 16;

  private record Candidate(TableFile table, int run, boolean isDeleted) {
    long sampledAt() {
      TableFile.Sample sample = table.sample();
      return sample == null ? -1 : sample.sequence();
    }
  }

  private final VersionSet versions;
  private final ShadowCheck shadows = new ShadowCheck();

  ShadowSampler(VersionSet versions) {
    this.versions = versions;
  }

  void sampleAll() {
    runPass(tables -> tables);
  }

  /** Samples the tables that have waited longest. Returns whether it left some for another pass. */
  boolean runPass(boolean isIdle) {
    // Finding them looks at every table, so an idle store takes few passes however large it is.
    return runPass(tables -> Math.max(TABLES_PER_PASS, isIdle ? tables / 4 : 0));
  }

  private boolean runPass(IntUnaryOperator howMany) {
    try (VersionSet.Pin pin = versions.pinTables()) {
      long oldestSnapshot = versions.snapshots().oldest();
      ReadView tables = ReadView.latest(pin.state(), versions.lastSequence());
      long[] snapshots = versions.snapshots().sequences();
      List<Candidate> candidates = findCandidates(withMemtables(tables), oldestSnapshot);
      int count = howMany.applyAsInt(candidates.size());
      candidates.stream()
          .limit(count)
          .forEach(each -> each.table.setSample(sample(each, tables, snapshots, oldestSnapshot)));
      return candidates.size() > count;
    }
  }

  /**
   * The pass's tables, with the store's present memtables on top. Each use makes a new view, so
   * that a long pass keeps no flushed memtable. Writes that were flushed since the pass began are
   * in neither part, but their new table makes the next pass sample what lies under it.
   */
  private ReadView withMemtables(ReadView tables) {
    ReadState current = versions.current();
    return ReadView.latest(
        new ReadState(current.active(), current.frozen(), tables.version()),
        versions.lastSequence());
  }

  /**
   * The tables that may have lost entries since their last sample, those in a deleted range first.
   */
  private static List<Candidate> findCandidates(ReadView now, long oldestSnapshot) {
    Version version = now.version();
    List<KeySpan> inMemory =
        now.state().memtables().stream()
            .filter(memtable -> !memtable.isEmpty())
            .map(memtable -> memtable.rangeTombstones().isEmpty() ? memtable.span() : KeySpan.ALL)
            .toList();
    long oldestReader = Math.min(oldestSnapshot, now.sequence());
    List<Candidate> candidates = new ArrayList<>();
    for (int run = 0; run < version.runCount(); run++) {
      List<SortedRun> newer = version.runs().subList(0, run);
      RangeTombstones newerTombstones = now.rangeTombstones(run);
      for (TableFile table : version.run(run).tables()) {
        TableFile.Sample last = table.sample();
        boolean isStale =
            last == null
                || (last.oldestSnapshot() < last.sequence()
                    && last.oldestSnapshot() < oldestSnapshot);
        long checked = isStale ? -1 : requireNonNull(last).flushedSequence();
        boolean isUnderNewTable =
            newer.stream()
                .flatMap(above -> above.overlapping(table.span()).stream())
                .anyMatch(above -> above.properties().maxSequence() > checked);
        boolean isUnderNewWrites =
            inMemory.stream().anyMatch(table.span()::overlaps)
                && (isStale || hasHadManyWrites(table, now));
        if (table.properties().keys() > 0 && (isUnderNewTable || isUnderNewWrites)) {
          candidates.add(
              new Candidate(table, run, isDeleted(table, newerTombstones, oldestReader)));
        }
      }
    }
    candidates.sort(
        Comparator.comparing((Candidate each) -> !each.isDeleted)
            .thenComparingLong(Candidate::sampledAt));
    return candidates;
  }

  /**
   * False if too few writes have come since the last sample to make a difference. A range deletion
   * can hide any amount, so one write is enough while the memtables have such a deletion.
   */
  private static boolean hasHadManyWrites(TableFile table, ReadView now) {
    double writes = (double) (now.sequence() - requireNonNull(table.sample()).sequence());
    double largestEntry =
        table.properties().largestValue()
            + (double) table.bytes() / Math.max(1, table.properties().entries());
    boolean deletesRanges =
        now.state().memtables().stream()
            .anyMatch(memtable -> !memtable.rangeTombstones().isEmpty());
    return writes > 0
        && (deletesRanges || writes * largestEntry * SAMPLES >= table.bytesWithBlobs());
  }

  private static boolean isDeleted(TableFile table, RangeTombstones tombstones, long reader) {
    try {
      return ShadowCheck.isDeleted(table, tombstones, reader);
    } catch (VarveException e) {
      return false; // As in sample.
    }
  }

  private TableFile.Sample sample(
      Candidate candidate, ReadView tablesOnly, long[] snapshots, long oldestSnapshot) {
    TableFile table = candidate.table;
    // How many samples tables hide, and how many only the memtables do.
    int[] inTable = new int[2];
    int[] inBlobs = new int[2];
    int[] byRanges = {0};
    Function<int[], Consumer<InternalCursor>> counting =
        counts ->
            entry -> {
              if (shadows.isShadowed(
                  tablesOnly.ofFirstReader(entry.trailer(), snapshots), entry, candidate.run)) {
                counts[0]++;
                byRanges[0] += shadows.foundNewerVersion() ? 0 : 1;
              } else if (shadows.isShadowed(
                  withMemtables(tablesOnly).ofFirstReader(entry.trailer(), snapshots), entry, 0)) {
                counts[1]++;
              }
            };
    try {
      if (candidate.isDeleted) {
        RangeTombstones flushed = tablesOnly.rangeTombstones(candidate.run);
        int hiddenBy =
            ShadowCheck.isDeleted(table, flushed, Math.min(oldestSnapshot, tablesOnly.sequence()))
                ? 0
                : 1;
        inTable[hiddenBy] = SAMPLES;
        inBlobs[hiddenBy] = SAMPLES;
      } else {
        TableSampler sampler = table.reader().sampler();
        sampler.byBytes(SAMPLES, counting.apply(inTable));
        if (!table.properties().blobs().isEmpty()) {
          sampler.byBlobBytes(SAMPLES, counting.apply(inBlobs));
        }
      }
    } catch (VarveException e) {
      // Damage is for reads and verify to report. It must not stop writes from here.
      Arrays.fill(inTable, 0);
      Arrays.fill(inBlobs, 0);
    }
    long blobBytes = table.properties().blobBytes();
    return new TableFile.Sample(
        table.bytes() * inTable[0] / SAMPLES,
        blobBytes * inBlobs[0] / SAMPLES,
        2 * byRanges[0] > inTable[0] + inBlobs[0],
        (table.bytes() * inTable[1] + blobBytes * inBlobs[1]) / SAMPLES,
        tablesOnly.sequence(),
        tablesOnly.version().flushedSequence(),
        oldestSnapshot);
  }
}
