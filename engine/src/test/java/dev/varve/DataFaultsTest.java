package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.testkit.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Data and workloads that other stores have got wrong. */
class DataFaultsTest {
  private static final byte[] EMPTY = {};

  private final Rig rig = new Rig();

  /** Runs the check on the memtable, after recovery from the log, and after compaction. */
  private void atEveryStage(Consumer<Varve> write, Consumer<Varve> check) {
    VarveBuilder settings = Varve.builder().memtableBytes(64 << 10);
    Varve db = rig.open(settings);
    write.accept(db);
    check.accept(db);
    try (Varve recovered = new Rig(rig.disk.afterKill()).open(settings)) {
      check.accept(recovered);
      recovered.compact();
      check.accept(recovered);
    }
  }

  @Test
  void emptyIsAKeyAndAValue() {
    atEveryStage(
        db -> db.write(new WriteBatch().put(EMPTY, EMPTY).put(key(1), EMPTY)),
        db -> {
          assertThat(db.get(EMPTY)).isEmpty();
          assertThat(Rig.entries(db.scanReverse(KeyRange.all())))
              .containsExactly(new Entry(key(1), EMPTY), new Entry(EMPTY, EMPTY));
        });
  }

  @Test
  void boundsAreUnsignedAndAReverseScanHasBothEnds() {
    byte[][] keys = {
      {0x7F},
      {(byte) 0x80},
      {(byte) 0xFF},
      {(byte) 0xFF, (byte) 0xFF},
      {(byte) 0xFF, (byte) 0xFF, 0}
    };
    atEveryStage(
        db -> Arrays.stream(keys).forEach(key -> db.put(key, key)),
        db -> {
          assertThat(Rig.entries(db)).extracting(Entry::key).containsExactly(keys);
          assertThat(Rig.entries(db.scanReverse(KeyRange.prefix(keys[2]))))
              .extracting(Entry::key)
              .containsExactly(keys[4], keys[3], keys[2]);
          assertThat(Rig.entries(db.scanReverse(KeyRange.between(keys[0], keys[2]))))
              .extracting(Entry::key)
              .containsExactly(keys[1], keys[0]);
        });
  }

  @Test
  void noArrayIsSharedWithTheCaller() {
    atEveryStage(
        db -> {
          byte[][] arrays = {key(1), value(1), key(2), value(2)};
          db.put(arrays[0], arrays[1]);
          WriteBatch batch = new WriteBatch().put(arrays[2], arrays[3]);
          Arrays.stream(arrays).forEach(array -> array[0]++);

          db.write(batch);
        },
        db -> {
          byte[] prefix = Samples.utf8("key");
          KeyRange range = KeyRange.prefix(prefix);
          prefix[0]++;
          range.start()[0]++;
          db.get(key(1))[0]++;
          db.tables().forEach(table -> table.smallestKey()[0]++);
          db.scan(range)
              .forEach(entry -> List.of(entry.key(), entry.value()).forEach(array -> array[0]++));
          assertThat(Rig.entries(db.scan(range)))
              .containsExactly(new Entry(key(1), value(1)), new Entry(key(2), value(2)));
        });
  }

  @Test
  void theLargestKeyAndValueComeBackFromALogAndFromATable(@TempDir Path dir) throws IOException {
    byte[] key = new byte[64 << 10];
    byte[] value = new byte[64 << 20];
    new SplittableRandom(1).nextBytes(value);
    VarveBuilder settings = Varve.builder().memtableBytes(4096).manualCompaction();
    Path crashed = Files.createDirectory(dir.resolve("crashed"));
    try (Varve db = settings.open(dir.resolve("store"))) {
      db.write(new WriteBatch().put(key, value).put(key(1), value(1)));
      for (String name : List.of("MANIFEST", "000001.log")) {
        Files.copy(dir.resolve("store").resolve(name), crashed.resolve(name));
      }
    }
    try (Varve db = settings.open(crashed)) {
      db.compact();
      assertThat(Arrays.equals(db.get(key), value)).isTrue();
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }

  @Test
  void deletingEverythingFreesTheDiskUnprompted() {
    try (Varve db =
        rig.open(Varve.builder().durability(Durability.LOGGED).memtableBytes(32 << 10))) {
      Rig.load(db, 10_000, 10_000);
      db.awaitIdle();
      IntStream.range(0, 10_000).forEach(i -> db.delete(key(2 * i)));
      rig.idle(3);
      assertThat(rig.files(""))
          .extracting(file -> file.getFileName().toString())
          .containsExactly("LOCK", "MANIFEST");
      assertThat(rig.disk.openHandles()).as("the lock and the manifest").isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 20_000})
  @Tag("full")
  void aQueueSkipsABoundedNumberOfDeadEntriesForEachStep(int backlog) {
    try (Varve db =
        rig.open(Varve.builder().durability(Durability.UNLOGGED).memtableBytes(1 << 20))) {
      IntStream.range(0, backlog).forEach(i -> db.put(key(i), value(i)));
      long skippedBefore = 0;
      for (int head = 0; head < 20_000; head++) {
        try (Scan scan = db.scan(KeyRange.all())) {
          assertThat(scan.iterator().next().key()).isEqualTo(key(head));
        }
        db.write(new WriteBatch().delete(key(head)).put(key(head + backlog), value(head)));
        rig.runTasks();
        long skipped = db.stats().deadEntriesSkipped();
        assertThat(skipped - skippedBefore).as("at step %s", head).isLessThan(1500);
        skippedBefore = skipped;
      }
    }
  }

  /** The snapshot is from before the queue, or else it sees the whole backlog. */
  @ParameterizedTest
  @CsvSource({"100, false", "100, true", "30000, false", "30000, true"})
  @Tag("full")
  void anOldSnapshotDoesNotMakeAQueueSlowerAndSlower(int backlog, boolean trimByRange) {
    try (Varve db =
        rig.open(Varve.builder().durability(Durability.UNLOGGED).memtableBytes(1 << 20))) {
      db.put(key(0), value(0));
      Keyspace queue = db.keyspace("queue");
      IntStream.range(0, backlog).forEach(i -> queue.put(key(i), value(i)));
      Snapshot old = db.snapshot();
      long[] skipped = new long[3];
      for (int head = 0; head < 30_000; head++) {
        try (Scan scan = queue.scan(KeyRange.all())) {
          assertThat(scan.iterator().next().key()).isEqualTo(key(head));
        }
        if (trimByRange) {
          queue.deleteRange(KeyRange.until(key(head + 1)));
        } else {
          queue.delete(key(head));
        }
        queue.put(key(head + backlog), value(head));
        db.put(key(0), value(head));
        rig.runTasks();
        skipped[head / 10_000] = head % 10_000 == 9999 ? db.stats().deadEntriesSkipped() : 0;
      }
      Effort.report("backlog %d, by range %s: %s", backlog, trimByRange, Arrays.toString(skipped));
      assertThat(skipped[2] - skipped[1]).isLessThan(2 * skipped[0]).isLessThan(10_000 * 1000);
      assertThat(Rig.entries(old.keyspace(queue))).hasSize(backlog);
    }
  }
}
