package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.CompactionReason;
import dev.varve.api.Compression;
import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.Stats;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Background work stays in proportion to what causes it. */
class CompactionCostTest {
  private static final int MEMTABLE = 64 << 10;

  private final Rig rig = new Rig();
  private final List<Event.Compacted> merges = new ArrayList<>();
  private final VarveBuilder settings =
      Varve.builder()
          .memtableBytes(MEMTABLE)
          .durability(Durability.UNLOGGED)
          .listener(
              event -> {
                if (event instanceof Event.Compacted merge) {
                  merges.add(merge);
                }
              });

  private void load(Varve db, int count) {
    for (int i = 0; i < count; i++) {
      db.put(key(2 * (int) (i * 7919L % count)), value(i));
      rig.runTasks();
    }
  }

  private static void ingest(Varve db, int count, IntUnaryOperator keys, int valueBytes) {
    try (Ingestion load = db.ingest()) {
      for (int i = 0; i < count; i++) {
        load.put(key(keys.applyAsInt(i)), Rig.randomBytes(i, valueBytes));
      }
      load.commit();
    }
  }

  /** The bound is that of docs/tuning.md. Each workload has its own mix of the operations. */
  @Test
  void theBoundHoldsWhateverThePattern() {
    double worst = 0;
    for (int seed = 1; seed <= Effort.of(3, 20, 200); seed++) {
      double share = shareOfBoundUsed(new Random(seed));
      assertThat(share).as("seed %s", seed).isLessThanOrEqualTo(1);
      worst = Math.max(worst, share);
    }
    assertThat(worst).isPositive();
    Effort.report("the worst workload used %.2f of the bound on compaction", worst);
  }

  private double shareOfBoundUsed(Random random) {
    Rig own = new Rig();
    double[] weights = random.doubles(10).map(weight -> Math.pow(weight, 4)).toArray();
    try (Varve db = own.open(settings)) {
      Rig.load(db, 10_000, 10_000);
      db.compact();
      own.runTasks();
      merges.clear();
      Stats start = db.stats();
      double allowed = 0;
      long largestStore = 0;
      for (int step = 0; step < 400; step++) {
        Stats before = db.stats();
        long ingested = act(own, db, random, choose(weights, random), step);
        own.runTasks();
        Stats work = db.stats().minus(before);
        largestStore = Math.max(largestStore, work.tableBytes() + work.blobBytes());
        long runs = work.flushes() + (ingested > 0 ? 1 : 0);
        if (runs > 0) {
          double each = Math.max(MEMTABLE / 8.0, (double) (work.bytesFlushed() + ingested) / runs);
          allowed += runs * 5 * each * Math.log(2 * largestStore / each) / Math.log(2);
        }
      }
      db.awaitIdle();
      own.runTasks();
      long freed =
          merges.stream()
              .filter(merge -> !merge.inputs().equals(merge.outputs()))
              .mapToLong(merge -> Math.max(0, merge.bytesBefore() - merge.bytesWritten()))
              .sum();
      return db.stats().minus(start).bytesCompacted() / Math.max(1, allowed + 40.0 * freed);
    }
  }

  private static int choose(double[] weights, Random random) {
    while (true) {
      int operation = random.nextInt(weights.length);
      if (random.nextDouble() < weights[operation]) {
        return operation;
      }
    }
  }

  /** Returns about how many bytes it ingested. */
  private static long act(Rig rig, Varve db, Random random, int operation, int step) {
    int count = 1 << random.nextInt(9);
    int from = random.nextInt(20_000);
    IntStream keys = random.ints(count, 0, 1_000_000).map(i -> i % 2 == 0 ? i % 20_000 : i);
    switch (operation) {
      case 0 -> keys.forEach(i -> db.put(key(i), value(i)));
      case 1 -> keys.forEach(i -> db.delete(key(i)));
      case 2 -> keys.forEach(i -> db.append(key(-1 - i % 20), value(i)));
      case 3 -> keys.forEach(i -> db.put(key(i), value(i), Duration.ofSeconds(1 + i % 30)));
      case 4 -> db.deleteRange(KeyRange.between(key(from), key(from + count)));
      case 5 -> {
        db.put(key(from), value(step));
        db.put(key(20_000 - from), value(step));
        db.checkpoint(Path.of("/checkpoint" + step));
      }
      case 6 -> {
        int[] chosen = keys.distinct().toArray();
        ingest(db, chosen.length, i -> chosen[i], 60);
        return 70L * chosen.length;
      }
      case 7 -> IntStream.range(0, 8 * count).forEach(i -> db.get(key(random.nextInt(20_000))));
      case 8 -> {
        try (Scan scan = db.scan(KeyRange.from(key(from)))) {
          assertThat(scan.stream().limit(count).count()).isLessThanOrEqualTo(count);
        }
      }
      default -> rig.idle(2);
    }
    return 0;
  }

  @Test
  void itIsLazyUnderWritesAndEagerOnceReadsPay() {
    try (Varve db = rig.open(settings)) {
      load(db, 50_000);
      rig.idle(3);
      Stats written = db.stats();
      assertThat(written.bytesCompacted()).isLessThan(3 * written.bytesFlushed());
      assertThat(written.sortedRuns()).isGreaterThan(3);

      for (int i = 0; i < 1_000_000; i++) {
        assertThat(db.contains(key(2 * (i * 31 % 50_000) + 1))).isFalse();
        if (i % 50_000 == 0) {
          rig.idle(1);
        }
      }
      rig.idle(2);

      assertThat(db.stats().bytesCompacted(CompactionReason.READ)).isPositive();
      assertThat(db.explain(key(50_001)).steps()).hasSizeLessThanOrEqualTo(3);
      assertThat(merges)
          .filteredOn(merge -> merge.reason() == CompactionReason.READ)
          .allMatch(
              merge ->
                  merge.expectedGainBytes() == 0
                      || merge.expectedGainBytes() >= 0.9 * merge.bytesWritten())
          .anyMatch(merge -> merge.expectedGainBytes() > 0);
    }
  }

  @Test
  void getsOfOneRunPayForNoLaterMerge() {
    try (Varve db = rig.open(settings)) {
      Rig.load(db, 2000, 2000);
      db.compact();
      IntStream.range(0, 100_000).forEach(i -> db.get(key(2 * (i % 2000) + 1)));
      IntStream.range(0, 1000).forEach(i -> db.put(key(2 * (i * 7919 % 2000) + 1), value(i)));
      rig.idle(3);
      assertThat(db.stats().bytesCompacted(CompactionReason.READ)).isZero();
    }
  }

  @Test
  void smallIngestionsDoNotRewriteTheStore() {
    try (Varve db = rig.open(settings)) {
      Rig.load(db, 30_000, 30_000);
      db.compact();
      Stats before = db.stats();
      for (int round = 0; round < 60; round++) {
        int offset = 2 * round + 1;
        ingest(db, 10, i -> 6000 * i + offset, 60);
        rig.idle(2);
      }
      assertThat(db.stats().minus(before).bytesCompacted()).isLessThan(before.tableBytes() / 2);
      assertThat(db.stats().stallTime()).isEqualTo(before.stallTime());
    }
  }

  @Test
  void scansAloneRewriteNothingTwice() {
    try (Varve db = rig.open(settings)) {
      for (int i = 0; i < 4000; i++) {
        db.append(key(i % 2), value(i));
      }
      db.awaitIdle();
      Stats before = db.stats();
      for (int i = 0; i < 100; i++) {
        assertThat(Rig.entries(db)).hasSize(2);
        rig.idle(1);
      }
      assertThat(db.stats().minus(before).bytesCompacted()).isLessThan(2 * before.tableBytes());
    }
  }

  @Test
  void whatExpiresInOrderIsDroppedUnwrittenAlsoBesideHotKeys() {
    try (Varve db = rig.open(settings)) {
      Keyspace before = db.keyspace("hot before");
      Keyspace metrics = db.keyspace("metrics");
      Keyspace after = db.keyspace("hot after");
      for (int i = 0; i < 60_000; i++) {
        metrics.put(key(i), value(i), Duration.ofSeconds(20));
        (i % 2 == 0 ? before : after).put(key(i % 10), new byte[4]);
        rig.runTasks();
        rig.idle(i % 1000 == 999 ? 1 : 0);
      }
      Stats stats = db.stats();
      assertThat(stats.tableBytes()).isLessThan(stats.bytesFlushed() / 2);
      assertThat(stats.bytesCompacted()).isLessThan(stats.bytesFlushed() / 5);
    }
  }

  @Test
  void interleavedSeriesThatRangeDeletionsTrimAreSeldomRewritten() {
    try (Varve db = rig.open(settings)) {
      for (int time = 0; time < 1000; time++) {
        for (int series = 0; series < 40; series++) {
          db.put(key(series * 10_000 + time), value(series * 10_000 + time));
          if (time > 200 && time % 40 == 0) {
            db.deleteRange(
                KeyRange.between(key(series * 10_000), key(series * 10_000 + time - 200)));
          }
        }
        rig.runTasks();
      }
      Stats stats = db.stats();
      assertThat(stats.tableBytes()).isLessThan(stats.bytesFlushed() / 2);
      assertThat((double) stats.bytesCompacted() / stats.bytesFlushed()).isLessThan(2.4);
    }
  }

  @Test
  void smallKeyspacesShareTables() {
    try (Varve db = rig.open(settings.memtableBytes(4 << 20))) {
      IntStream.range(0, 5000).forEach(i -> db.keyspace("k" + i).put(key(i), value(i)));
      db.compact();
      assertThat(db.tables()).hasSizeLessThanOrEqualTo(3);
    }
  }

  @Test
  void anIngestionThatOverwritesGivesTheOldSpaceBack() {
    try (Varve db = rig.open(settings)) {
      ingest(db, 3000, i -> i, 400);
      db.awaitIdle();
      ingest(db, 3000, i -> i, 4);
      rig.idle(4);
      assertThat(rig.tableBytesOnDisk()).isLessThan(100_000);
    }
  }

  @Test
  void spaceAmplificationCountsOnlyWhatIsDead() {
    try (Varve db = rig.open(settings)) {
      load(db, 5000);
      assertThat(db.stats().sortedRuns()).isGreaterThan(1);
      assertThat(db.stats().spaceAmplification()).isEqualTo(1);
      db.compact();
      for (int i = 0; i < 600; i++) {
        db.put(key(2 * (int) (i * 7919L % 5000)), value(i));
      }
      db.flush();
      rig.runTasks();
      assertThat(db.stats().spaceAmplification()).isBetween(1.07, 1.17);
    }
  }

  @Test
  void aNewCompressionRewritesLargeValuesOnlyInCompact() {
    try (Varve db = rig.open(settings.compression(Compression.ZSTD))) {
      IntStream.range(0, 100).forEach(i -> db.put(key(2 * i), Rig.randomBytes(i, 20_000)));
      db.compact();
    }
    List<Path> zstdFiles = rig.files(".blob");
    Rig next = new Rig(rig.disk);
    try (Varve db = next.open(settings.compression(Compression.LZ4))) {
      for (int round = 0; round < 20; round++) {
        IntStream.range(0, 100).forEach(i -> db.put(key(2 * i + 1), value(i)));
        db.flush();
      }
      db.awaitIdle();
      assertThat(db.stats().bytesCompacted()).isBetween(1L, 400_000L);
      db.compact();
      assertThat(next.files(".blob")).isNotEmpty().doesNotContainAnyElementsOf(zstdFiles);
    }
  }

  @Test
  void compactLeavesADeletedLargeValueInNoFile() {
    byte[] secret = Rig.randomBytes(-1, 10_000);
    String trace = new String(secret, 5000, 32, StandardCharsets.ISO_8859_1);
    try (Varve db = rig.open(settings.memtableBytes(1 << 20))) {
      for (int i = 0; i < 300; i++) {
        db.put(key(i), i == 150 ? secret : Rig.randomBytes(i, 10_000));
      }
      db.awaitIdle();
      assertThat(filesWith(trace)).isNotEmpty();
      db.delete(key(150));
      db.compact();
      assertThat(filesWith(trace)).isEmpty();
    }
  }

  private List<Path> filesWith(String trace) {
    return rig.files("").stream()
        .filter(
            file ->
                new String(rig.disk.contents(file), StandardCharsets.ISO_8859_1).contains(trace))
        .toList();
  }
}
