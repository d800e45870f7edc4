package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.api.Durability;
import dev.varve.api.Stats;
import dev.varve.api.StoreReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowCacheTest {
  private final Rig rig = new Rig();

  private static VarveBuilder settings() {
    return Varve.builder().durability(Durability.UNLOGGED).manualCompaction();
  }

  /** Gets the present and absent keys below the limit, and returns what that counted. */
  private static Stats readAll(Varve db, StoreReader reader, int limit) {
    Stats before = db.stats();
    for (int i = 0; i < limit; i++) {
      assertThat(reader.get(key(i))).isEqualTo(i % 2 == 0 ? value(i) : null);
    }
    return db.stats().minus(before);
  }

  @Test
  void aSecondGetTouchesNoFileAndSaysSo() {
    try (Varve db = rig.open(settings())) {
      Rig.load(db, 5000, 5000);
      assertThat(db.explain(key(8)).toString()).doesNotContain("row cache");
      long read = rig.disk.bytesRead();
      assertThat(db.explain(key(8)).toString()).contains("from the row cache");
      assertThat(rig.disk.bytesRead()).isEqualTo(read);
      assertThat(db.stats().rowCacheHits()).isEqualTo(1);
      assertThat(db.stats().rowCacheBytes()).isBetween(1L, 64L << 10);
    }
  }

  @Test
  void itChangesNoCountThatComparesFilters() {
    List<List<Long>> counts = new ArrayList<>();
    for (boolean cached : new boolean[] {false, true}) {
      try (Varve db = new Rig().open(cached ? settings() : settings().withoutRowCache())) {
        Rig.load(db, 5000, 1250);
        counts.add(
            Stream.of(db, db.withoutFilters(), db, db.withoutFilters())
                .map(reader -> readAll(db, reader, 10_000))
                .flatMap(
                    stats ->
                        Stream.of(
                            stats.blocksRead(),
                            stats.tableHits(),
                            stats.filterSkips(),
                            stats.falsePositives(),
                            stats.tableMisses()))
                .toList());
        assertThat(db.stats().rowCacheHits()).isCloseTo(cached ? 3 * 5000 : 0, withinPercentage(2));
      }
    }
    assertThat(counts.get(1)).isEqualTo(counts.get(0));
  }

  @Test
  void itKeepsToTheBudgetLeavesFiltersTheirRoomAndStillLearnsTheHotKeys() {
    try (Varve db = rig.open(settings().memoryBudget(1 << 20).memtableBytes(64 << 10))) {
      Rig.load(db, 40_000, 40_000);
      db.compact();
      readAll(db, db, 80_000);
      assertThat(readAll(db, db, 80_000).partsLoaded()).isZero();
      Stats stats = db.stats();
      assertThat(stats.rowCacheBytes() + stats.cacheBytes())
          .isBetween(700L << 10, (1L << 20) - (160 << 10));

      IntStream.range(0, 40).forEach(round -> readAll(db, db, 1000));
      assertThat(readAll(db, db, 1000).rowCacheHits()).isGreaterThan(480);
    }
  }

  @Test
  void theRowsOfReplacedTablesDoNotKeepNewOnesOut() {
    try (Varve db = rig.open(settings().memoryBudget(1 << 20).memtableBytes(64 << 10))) {
      Rig.load(db, 40_000, 40_000);
      readAll(db, db, 80_000);
      db.compact();
      db.awaitIdle();
      readAll(db, db, 8000);
      assertThat(readAll(db, db, 8000).rowCacheHits()).isGreaterThan(3500);
    }
  }

  @Test
  void itFollowsTheSizeOfTheDataAndIsEmptyOnceTheStoreHasClosed(@TempDir Path dir) {
    try (SharedResources shared = SharedResources.create(64 << 20, 2);
        Varve other = settings().sharing(shared).open(dir.resolve("other"))) {
      try (Varve db = settings().sharing(shared).open(dir.resolve("store"))) {
        Rig.load(db, 2000, 2000);
        for (int round = 0; round < 30; round++) {
          db.compact();
          readAll(db, db, 4000);
        }
        assertThat(other.stats().rowCacheBytes()).isBetween(200_000L, 800_000L);
      }
      assertThat(other.stats().rowCacheBytes()).isZero();
    }
  }

  @Test
  void threadsReadRightWhileRowsAreEvictedAndTablesReplaced(@TempDir Path dir) {
    try (Varve db = settings().memoryBudget(512 << 10).memtableBytes(64 << 10).open(dir)) {
      Rig.load(db, 10_000, 10_000);
      Threads.run(
          4,
          thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < 20; round++) {
              if (thread == 0) {
                db.compact();
              }
              List<Integer> numbers =
                  random
                      .ints(3000, 0, round % 2 == 0 ? 500 : 10_000)
                      .map(i -> 2 * i)
                      .boxed()
                      .toList();
              assertThat(db.getAll(numbers.stream().map(Rig::key).toList()))
                  .containsExactlyElementsOf(numbers.stream().map(Rig::value).toList());
            }
          });
      assertThat(db.stats().rowCacheHits()).isGreaterThan(10_000);
    }
  }
}
