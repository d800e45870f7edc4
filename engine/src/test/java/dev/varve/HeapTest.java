package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.api.WriteBatch;
import dev.varve.base.Limits;
import dev.varve.error.VarveException;
import dev.varve.testkit.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores in a small heap, each in a JVM of its own. */
class HeapTest {
  @TempDir Path dir;

  private String run(int heapMegabytes, Class<?> main, Object... more) throws Exception {
    Object[] args = Stream.concat(Stream.of(dir), Arrays.stream(more)).toArray();
    return ChildJvm.run(ChildJvm.command(List.of("-Xmx" + heapMegabytes + "m"), main, args));
  }

  @Test
  void scansAndSnapshotsThatAreDroppedAreReleasedCountedAndLoggedOnce() throws Exception {
    String output = run(48, Forgetful.class);
    assertThat(output)
        .contains("all released")
        .containsOnlyOnce("a scan or cursor of the store")
        .containsOnlyOnce("a snapshot or transaction of the store");
  }

  static final class Forgetful {
    private Forgetful() {}

    public static void main(String[] args) throws InterruptedException {
      java.util.logging.Logger log = java.util.logging.Logger.getLogger("dev.varve");
      try (Varve db = Varve.builder().durability(Durability.UNLOGGED).open(Path.of(args[0]))) {
        Rig.load(db, 100, 100);
        log.setLevel(java.util.logging.Level.ALL);
        // These two are reachable only through what they handed out.
        Iterator<Entry> kept = db.scan(KeyRange.all()).iterator();
        StoreReader keptSnapshot = db.snapshot().withoutFilters();
        for (int round = 0; round < 60; round++) {
          IntStream.range(0, 2000).forEach(i -> db.put(key(i), new byte[1000]));
          assertThat(db.scan(KeyRange.all()).stream().findFirst()).isPresent();
          assertThat(db.snapshot().get(key(1))).isNotNull();
        }
        while (db.stats().openScans() > 1 || db.stats().openSnapshots() > 1) {
          System.gc();
          Thread.sleep(10);
        }

        assertThat(List.of(db.stats().abandonedScans(), db.stats().abandonedSnapshots()))
            .containsOnly(60L);
        assertThat(kept).toIterable().hasSize(100);
        assertThat(keptSnapshot.get(key(2))).isEqualTo(value(2));
        db.compact();
        db.awaitIdle(); // A background compaction has an output that is not yet among the tables.
        assertThat(new java.io.File(args[0]).list((parent, name) -> name.endsWith(".sst")))
            .hasSameSizeAs(db.tables());
      }
      System.out.println("all released");
    }
  }

  @Test
  void theLargestValuesThatAreAcceptedCanBeScannedAndMergedFromManyRuns() throws Exception {
    assertThat(run(64, LargeValues.class)).contains("all merged");
  }

  static final class LargeValues {
    private static final int RUNS = 24;

    private LargeValues() {}

    public static void main(String[] args) {
      int length = (int) (Runtime.getRuntime().maxMemory() / 8 - (64 << 10));
      Path store = Path.of(args[0], "store");
      try (Varve db = Varve.builder().manualCompaction().open(store)) {
        for (int i = 0; i < RUNS; i++) {
          db.write(new WriteBatch().put(key(RUNS + i), value(i)).put(key(-1), value(i)));
          db.put(key(i), Rig.randomBytes(i, length));
        }
        db.flush();
        check(db.scan(KeyRange.all()), length);
        check(db.scanReverse(KeyRange.all()), length);
      }
      assertThat(Varve.salvage(store, Path.of(args[0], "copy")).entries()).isEqualTo(2 * RUNS + 1);
      try (Varve db = Varve.open(store)) {
        db.compact();
        db.verify();
        check(db.scan(KeyRange.all()), length);
      }
      System.out.println("all merged");
    }

    private static void check(Scan scan, int length) {
      assertThat(scan.stream().filter(entry -> entry.value().length == length).count())
          .isEqualTo(RUNS);
    }
  }

  @Test
  @Tag("full")
  void rangeDeletionsWithoutEndStayWithinTheBudget() throws Exception {
    Effort.report(
        "%s",
        run(Effort.of(24, 256), RangeDeletions.class, Effort.of(100_000, 400_000, 10_000_000))
            .strip());
  }

  static final class RangeDeletions {
    private static final int KEYS = 100_000;

    private RangeDeletions() {}

    private static byte[] key(long number) {
      return Codecs.LONG.encode(number);
    }

    /** The snapshot keeps compaction from dropping any of them. */
    public static void main(String[] args) {
      int deletions = Integer.parseInt(args[1]);
      BitSet deleted = new BitSet();
      Random random = new Random(1);
      VarveBuilder settings = Varve.builder().durability(Durability.UNLOGGED);
      try (Varve db = settings.open(Path.of(args[0]))) {
        IntStream.range(0, KEYS).forEach(i -> db.put(key(10_000L * i), value(i)));
        Snapshot before = db.snapshot();
        for (int i = 0; i < deletions; i++) {
          long start = random.nextLong(10_000L * KEYS);
          db.deleteRange(KeyRange.between(key(start), key(start + 20)));
          if ((start + 19) % 10_000 < 20) {
            deleted.set((int) ((start + 19) / 10_000));
          }
        }
        assertThat(before.scan(KeyRange.all()).stream().count()).isEqualTo(KEYS);
      }
      try (Varve db = settings.open(Path.of(args[0]))) {
        IntStream.range(0, KEYS)
            .forEach(
                i ->
                    assertThat(db.get(key(10_000L * i)))
                        .isEqualTo(deleted.get(i) ? null : value(i)));
        db.awaitIdle();
        assertThat(db.scan(KeyRange.all()).stream().count())
            .isEqualTo(KEYS - deleted.get(0, KEYS).cardinality());
      }
      System.out.println(
          deletions
              + " range deletions under a snapshot in "
              + (Runtime.getRuntime().maxMemory() >> 20)
              + " MiB");
    }
  }

  @Test
  void storesWithNoBudgetOfTheirOwnShareAQuarterOfTheHeap() throws Exception {
    assertThat(run(32, ManyStores.class)).contains("all fit");
  }

  static final class ManyStores {
    private ManyStores() {}

    public static void main(String[] args) {
      List<Varve> stores = new ArrayList<>();
      for (int i = 0; i < 40; i++) {
        stores.add(
            Varve.builder().durability(Durability.UNLOGGED).open(Path.of(args[0], "store" + i)));
        Rig.load(stores.get(i), 4000, Integer.MAX_VALUE);
      }
      long used =
          stores.stream()
              .map(Varve::stats)
              .mapToLong(stats -> stats.memtableBytes() + stats.cacheBytes())
              .sum();
      assertThat(used).isLessThan(Runtime.getRuntime().maxMemory() / 4);
      for (Varve db : stores) {
        assertThat(Rig.entries(db)).hasSize(4000);
        db.close();
      }
      System.out.println("all fit");
    }
  }

  @Test
  @Tag("full")
  void aValueGrowsAsFarAsItCanBeMergedAndReadAndNoFurther() throws Exception {
    assertThat(run(32, LongValue.class)).contains("all read");
  }

  static final class LongValue {
    private LongValue() {}

    public static void main(String[] args) {
      int limit = (int) Limits.APPENDED_VALUE_BYTES;
      try (Varve db = Varve.builder().durability(Durability.UNLOGGED).open(Path.of(args[0]))) {
        for (int i = 0; i < limit / 8; i++) {
          db.append(key(1), Codecs.LONG.encode((long) i));
        }
        for (int i = 0; i < 20; i++) {
          db.append(key(10 + i), Rig.randomBytes(i, limit / 3));
        }
        assertThatThrownBy(
                () -> db.write(new WriteBatch().put(key(2), key(2)).append(key(1), key(1))))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("key10000001");
        assertThat(db.contains(key(2))).isFalse();
        db.compact();
        assertThat(db.get(key(1))).hasSize(limit / 8 * 8);
        db.write(new WriteBatch().deleteRange(KeyRange.prefix(key(1))).append(key(1), key(1)));
        assertThat(db.get(key(1))).isEqualTo(key(1));
      }
      System.out.println("all read");
    }
  }

  @Test
  void storesOfOneBudgetCanAllCompactAtOnce() throws Exception {
    assertThat(run(24, ManyCompactions.class)).contains("all compacted");
  }

  static final class ManyCompactions {
    private ManyCompactions() {}

    public static void main(String[] args) {
      List<Varve> stores = new ArrayList<>();
      try (Varve db =
          Varve.builder().durability(Durability.UNLOGGED).open(Path.of(args[0], "first"))) {
        Rig.load(db, 20_000, Integer.MAX_VALUE);
        for (int i = 0; i < 64; i++) {
          db.checkpoint(Path.of(args[0], "copy" + i));
          stores.add(Varve.open(Path.of(args[0], "copy" + i)));
        }
      }
      Threads.run(stores.size(), i -> stores.get(i).compact());
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().startsWith("varve"))
          .hasSizeLessThan(20);
      stores.forEach(Varve::close);
      System.out.println("all compacted");
    }
  }

  @Test
  @Tag("full")
  void anIngestionOfManyRunsMergesThemInSeveralPasses() throws Exception {
    assertThat(run(12, ManyRuns.class)).contains("all loaded");
  }

  static final class ManyRuns {
    private static final int KEYS = 200_000;

    private ManyRuns() {}

    public static void main(String[] args) {
      Random random = new Random(1);
      try (Varve db = Varve.builder().memtableBytes(128 << 10).open(Path.of(args[0]));
          Ingestion load = db.ingest()) {
        for (int i = 0; i < 2 * KEYS; i++) {
          load.put(key((int) (i * 7919L % KEYS)), i < KEYS ? Samples.record(random) : key(i));
        }
        assertThat(load.commit()).isEqualTo(KEYS);
        assertThat(
                db.scan(KeyRange.all()).stream()
                    .filter(entry -> entry.value().length == key(0).length)
                    .count())
            .isEqualTo(KEYS);
      }
      System.out.println("all loaded");
    }
  }

  @Test
  @Tag("full")
  void aStoreInMemoryCanBeOverwrittenWithoutEnd() throws Exception {
    assertThat(run(64, Churn.class)).contains("all written");
  }

  static final class Churn {
    private Churn() {}

    public static void main(String[] args) {
      Random random = new Random(1);
      try (Varve db = Varve.builder().openInMemory()) {
        for (int i = 0; i < 100_000; i++) {
          db.put(key(random.nextInt(13_000)), Rig.randomBytes(i, 1000));
        }
      }
      System.out.println("all written");
    }
  }

  @Test
  void closeEndsAndNothingLoggedIsLostAfterTheApplicationHasFilledTheHeap() throws Exception {
    assertThat(run(24, HeapFiller.class, Effort.of(1, 4, 60))).contains("all closed");
  }

  static final class HeapFiller {
    private static volatile Object[] ballast;

    private HeapFiller() {}

    public static void main(String[] args) throws Exception {
      Rig.silenceLog();
      for (int round = -1; round < Integer.parseInt(args[1]); round++) {
        Path store = Path.of(args[0], "store" + round);
        Varve db =
            Varve.builder().durability(Durability.LOGGED).memtableBytes(32 << 10).open(store);
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger acknowledged = new AtomicInteger();
        Runnable write =
            () -> {
              db.put(key(acknowledged.get()), value(0));
              acknowledged.incrementAndGet();
            };
        Runnable read =
            () -> {
              try (Scan scan = db.scan(KeyRange.all())) {
                assertThat(scan.stream().limit(1).count()).isLessThan(2);
              }
            };
        for (Runnable call : List.of(write, read)) {
          Thread user = new Thread(() -> repeat(call, stop));
          user.setDaemon(true); // Its call may never return.
          user.start();
        }
        // The first round loads the classes: one whose initializer runs out of memory is lost for
        // good. So it lasts until a compaction has run, and the work that is done once a second.
        if (round < 0) {
          do {
            Thread.sleep(1500);
          } while (db.stats().compactions() == 0);
        } else {
          Thread.sleep(100);
          try {
            fillHeap();
          } catch (OutOfMemoryError e) {
            ballast = null; // The JVM can drop a compiled frame without running its catch.
          }
          // On JDK 25 an allocation just after the release can still fail, so collect first.
          Thread.sleep(200);
          System.gc();
        }
        stop.set(true);
        try {
          Threads.start(db::close).get(60, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
          System.out.println("close ended with " + e.getCause());
        }
        try (Varve reopened = Varve.builder().readOnly().open(store)) {
          assertThat(reopened.scan(KeyRange.all()).stream().count())
              .isGreaterThanOrEqualTo(acknowledged.get());
        }
      }
      System.out.println("all closed");
    }

    private static void repeat(Runnable call, AtomicBoolean stop) {
      while (!stop.get()) {
        try {
          call.run();
        } catch (VarveException | OutOfMemoryError e) {
          LockSupport.parkNanos(1_000_000);
        }
      }
    }

    private static void fillHeap() {
      for (int size = 1 << 18, failures = 0; failures < 10; ) {
        try {
          Object[] more = new Object[size];
          more[0] = ballast;
          ballast = more;
        } catch (OutOfMemoryError e) {
          size = size / 8 + 1; // No call: linking one takes heap too.
          failures++;
        }
      }
      ballast = null;
    }
  }
}
