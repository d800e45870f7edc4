package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Large values, which lie in blob files. */
class BlobTest {
  private static final int SIZE = 20_000;

  private final Rig rig = new Rig();

  private static VarveBuilder settings() {
    return Varve.builder().durability(Durability.LOGGED).memtableBytes(256 << 10);
  }

  private static byte[] large(int number) {
    return Rig.randomBytes(number, SIZE);
  }

  private static void putAll(Varve db, int count) {
    IntStream.range(0, count).map(i -> i * 37 % count).forEach(i -> db.put(key(i), large(i)));
  }

  private long blobBytesOnDisk() {
    return rig.files(".blob").stream().mapToLong(file -> rig.disk.contents(file).length).sum();
  }

  @ParameterizedTest
  @EnumSource
  void aValueIsWrittenOnceWhateverCompactionDoes(Durability mode) {
    try (Varve db = rig.open(settings().durability(mode))) {
      putAll(db, 300);
      db.awaitIdle();
      db.compact();

      Stats stats = db.stats();
      assertThat(stats.compactions()).isGreaterThan(3);
      assertThat(stats.bytesCompacted()).isLessThan(300L * SIZE / 50);
      // With a log, that is the one write.
      assertThat(stats.bytesFlushed() / (300.0 * SIZE))
          .isCloseTo(mode == Durability.UNLOGGED ? 1 : 0, within(0.02));
      assertThat(stats.blobBytes())
          .isEqualTo(blobBytesOnDisk())
          .isBetween(300L * SIZE, 303L * SIZE);
      assertThat(db.estimate(KeyRange.all()).bytes()).isBetween(300L * SIZE, 303L * SIZE);
      IntStream.range(0, 300).forEach(i -> assertThat(db.get(key(i))).isEqualTo(large(i)));
      assertThat(db.explain(key(7)).toString()).containsPattern("found .*; value in \\d{6}\\.blob");
      db.verify();
    }
  }

  /** Each way removes two thirds of every blob file, so that none goes by itself. */
  @ParameterizedTest
  @ValueSource(strings = {"delete", "shrink", "expire", "range"})
  void spaceComesBackUnpromptedThoughSmallEntriesOutnumberTheLarge(String way) {
    try (Varve db = rig.open(settings())) {
      for (int i = 0; i < 90; i++) {
        if (way.equals("expire") && i % 3 > 0) {
          db.put(key(1000 * i), large(i), Duration.ofHours(1));
        } else {
          db.put(key(1000 * i), large(i));
        }
        for (int small = 1; small < 100; small++) {
          db.put(key(1000 * i + small), Rig.value(small));
        }
      }
      db.compact();
      IntStream.range(0, 90)
          .filter(i -> i % 3 > 0)
          .mapToObj(i -> key(1000 * i))
          .forEach(
              key -> {
                switch (way) {
                  case "delete" -> db.delete(key);
                  case "shrink" -> db.put(key, key);
                  case "range" -> db.deleteRange(KeyRange.prefix(key));
                  default -> rig.scheduler.advance(Duration.ofMinutes(2));
                }
              });
      rig.idle(30);

      assertThat(blobBytesOnDisk()).isBetween(30L * SIZE, 38L * SIZE);
      IntStream.range(0, 30)
          .forEach(i -> assertThat(db.get(key(3000 * i))).isEqualTo(large(3 * i)));
      db.verify();
    }
  }

  @Test
  void underWritesThatNeverPauseTheFilesStayWithinAFewTimesTheLiveData() {
    Random random = new Random(1);
    try (Varve db = rig.open(settings())) {
      long peak = 0;
      for (int i = 0; i < 4000; i++) {
        // One value in ten stays for good, and keeps its file from dying.
        db.put(key(i % 10 == 0 ? 1000 + i : random.nextInt(20)), large(i));
        rig.runTasks();
        peak = Math.max(peak, db.stats().blobBytes());
      }
      assertThat(peak).isLessThan(3L * 420 * SIZE);
    }
  }

  @Test
  void compactCollectsGarbageAlsoWhenNothingElseDoes() {
    try (Varve db = rig.open(settings().manualCompaction())) {
      putAll(db, 100);
      IntStream.range(0, 50).forEach(i -> db.delete(key(2 * i)));
      db.compact();
      assertThat(blobBytesOnDisk()).isBetween(50L * SIZE, 55L * SIZE);
      assertThat(db.stats().blobGarbageBytes()).isLessThan(5L * SIZE);
    }
  }

  @Test
  void compactingARangeLeavesBlobFilesAloneThatItHasNoPartIn() {
    try (Varve db = rig.open(settings())) {
      putAll(db, 100);
      db.awaitIdle();
      // Too little garbage to be collected under writes, and the writes never pause.
      for (int i = 0; i < 200; i++) {
        db.delete(key(i % 30 * 3));
        db.flush();
        rig.runTasks();
      }
      Stats before = db.stats();
      assertThat(before.blobGarbageBytes()).isGreaterThan(20L * SIZE);
      db.put(key(1000), key(1000));
      db.compact(KeyRange.until(key(0)));
      assertThat(db.stats().minus(before).bytesCompacted()).isLessThan(SIZE);
    }
  }

  @Test
  void aValueNearTheLimitThatDoesNotCompressComesBackFromTheLog(@TempDir Path dir)
      throws IOException {
    for (int length : new int[] {(32 << 20) - 100, (64 << 20) - 100}) {
      Path store = dir.resolve("store" + length);
      Path crashed = Files.createDirectory(dir.resolve("crashed" + length));
      byte[] value = Rig.randomBytes(1, length);
      try (Varve db = settings().memtableBytes(300 << 20).open(store)) {
        db.put(key(1), value);
        for (String name : List.of("MANIFEST", "000001.log")) {
          Files.copy(store.resolve(name), crashed.resolve(name));
        }
      }
      try (Varve db = Varve.open(crashed)) {
        assertThat(Arrays.equals(db.get(key(1)), value)).isTrue();
      }
    }
  }

  @Test
  void aDeadlineAndAKeyAreReadWithoutTheirValue() {
    try (Varve db = rig.open(settings())) {
      db.put(key(1), large(1), Duration.ofHours(1));
      db.flush();
      long before = rig.disk.bytesRead();
      assertThat(db.expiresAt(key(1))).isPresent();
      try (Cursor cursor = db.cursor(KeyRange.all())) {
        assertThat(cursor.seekLast() && cursor.seekFirst()).isTrue();
      }
      assertThat(rig.disk.bytesRead() - before).isLessThan(SIZE / 10);
    }
  }

  @Test
  void afterCompactNoFileHoldsWhatWasDeletedLargeOrSmall() {
    byte[] small = Rig.randomBytes(-1, 30);
    try (Varve db = rig.open(settings())) {
      db.put(key(1000), small);
      putAll(db, 100);
      db.delete(key(1000));
      db.delete(key(50));
      db.awaitIdle();
      db.compact();
      assertThat(String.join("", rig.image().values()))
          .contains(HexFormat.of().formatHex(large(51), 0, 30))
          .doesNotContain(
              HexFormat.of().formatHex(large(50), 0, 30), HexFormat.of().formatHex(small));
      assertThat(db.stats().blobGarbageBytes()).isZero();
    }
  }

  @Test
  void manyFlushesOfOneValueEachLeaveFewFiles() {
    try (Varve db = rig.open(Varve.builder().memtableBytes(16 << 20))) {
      for (int i = 0; i < 200; i++) {
        db.put(key(i), large(i));
        db.flush();
        rig.runTasks();
      }
      assertThat(rig.files(".blob")).hasSizeLessThan(30);
      assertThat(Rig.entries(db)).hasSize(200);
    }
  }

  @Test
  void aSnapshotAScanAndACheckpointKeepTheirValuesAndNoLonger() {
    try (Varve db = rig.open(settings())) {
      putAll(db, 50);
      db.flush();
      List<Entry> expected = Rig.entries(db);
      // Hard links cannot reach the second.
      List<Path> copies = List.of(Path.of("/data/linked"), Path.of("/other/copied"));
      copies.forEach(db::checkpoint);
      Scan scan = db.scan(KeyRange.all());
      try (Snapshot snapshot = db.snapshot()) {
        db.deleteRange(KeyRange.all());
        db.compact();
        assertThat(Rig.entries(snapshot)).isEqualTo(expected);
      }
      db.compact();
      assertThat(Rig.entries(scan)).isEqualTo(expected);
      rig.idle(3);
      assertThat(rig.files(".blob")).isEmpty();

      for (Path copy : copies) {
        try (Varve opened =
            settings().open(copy, rig.disk.afterPowerLoss(new Random(1)), new SteppedScheduler())) {
          assertThat(Rig.entries(opened)).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void aBlobFileThatIsMissingOrFromAnotherStoreIsNamed() {
    Rig other = new Rig();
    for (Rig each : List.of(rig, other)) {
      try (Varve db = each.open(settings())) {
        db.put(key(1), large(each.equals(rig) ? 1 : 2));
      }
    }
    Path file = rig.files(".blob").get(0);
    rig.disk.overwrite(file, other.disk.contents(file));
    try (Varve db = rig.open(settings())) {
      assertThatThrownBy(() -> db.get(key(1)))
          .hasMessageContaining(file + " is damaged")
          .hasMessageContaining("another store");
      assertThatThrownBy(db::verify).hasMessageContaining("another store");
    }
    rig.disk.delete(file);
    assertThatThrownBy(() -> rig.open(settings())).hasMessageContaining(file + " is missing");
  }

  @Test
  void aLogWhoseSyncHasFailedIsNeverMadeABlobFile() {
    Varve db = rig.open(settings());
    db.put(key(1), large(1));
    rig.disk.decideBy(
        operation ->
            operation.isSync() && operation.path().toString().endsWith(".log")
                ? Operation.Fate.IO_ERROR
                : Operation.Fate.SUCCEED);
    assertThatThrownBy(db::flush).hasMessageContaining("(simulated)");
    rig.disk.decideBy(operation -> Operation.Fate.SUCCEED);
    db.close();

    for (int seed = 0; seed < 10; seed++) {
      Varve reopened = new Rig(rig.disk.afterPowerLoss(new Random(seed))).open(settings());
      assertThat(reopened.get(key(1))).isEqualTo(large(1));
    }
  }

  @Test
  void readersAreRightWhileFilesAreCollectedAndTheStoreCloses(@TempDir Path dir) {
    Varve db = settings().open(dir);
    putAll(db, 100);
    Threads.run(
        4,
        thread -> {
          Random random = new Random(thread);
          if (thread == 0) {
            try (db) {
              random.ints(1500, 0, 100).forEach(i -> db.put(key(i), large(i)));
              db.compact();
            }
            return;
          }
          assertThatThrownBy(
                  () ->
                      random
                          .ints(0, 100)
                          .forEach(
                              i ->
                                  assertThat(
                                          Arrays.equals(
                                              thread == 1
                                                  ? db.ceiling(key(i)).value()
                                                  : db.get(key(i)),
                                              large(i)))
                                      .isTrue()))
              .hasMessageContaining("is closed");
        });
  }
}
