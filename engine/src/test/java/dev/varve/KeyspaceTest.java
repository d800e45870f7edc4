package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Estimate;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.SalvageReport;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.WriteBatch;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyspaceTest {
  private final Rig rig = new Rig();
  private final VarveBuilder settings =
      Varve.builder().durability(Durability.LOGGED).memtableBytes(256 << 10);

  @Test
  void aDropIsOneSmallWriteAndItsSpaceComesBackUnprompted() {
    try (Varve db = rig.open(settings)) {
      Keyspace big = db.keyspace("big");
      IntStream.range(0, 20_000).forEach(i -> big.put(key(i * 7919 % 20_000), value(i)));
      db.keyspace("small").put(key(1), value(1));
      db.awaitIdle();
      Stats before = db.stats();

      assertThat(db.dropKeyspace("big")).isTrue();
      assertThat(db.stats().minus(before).bytesWritten()).isLessThan(30);
      assertThat(db.keyspaces()).containsExactly("small");
      rig.idle(3);
      assertThat(db.stats().tableBytes()).isLessThan(2000);
      assertThat(db.stats().minus(before).bytesCompacted()).isLessThan(before.tableBytes() / 10);
      assertThat(Rig.entries(db.keyspace("big"))).isEmpty();
    }
  }

  @Test
  void aDroppedOrForeignKeyspaceIsRefusedAndTheStoreGoesOn() {
    try (Varve db = rig.open(settings);
        Varve other = new Rig().open(settings)) {
      Keyspace users = db.keyspace("users");
      users.put(key(1), value(1));
      WriteBatch prepared = new WriteBatch().put(key(2), value(2)).put(users, key(2), value(2));
      Snapshot then = db.snapshot();
      assertThatThrownBy(() -> other.write(prepared)).hasMessageContaining("another store");

      db.dropKeyspace("users");
      assertThatThrownBy(() -> db.write(prepared))
          .hasMessage("the keyspace \"users\" has been dropped");
      assertThatThrownBy(() -> users.get(key(1))).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> db.keyspace("")).hasMessageContaining("from 1 to 255 bytes");
      db.compact();
      assertThat(then.keyspace(users).get(key(1))).isEqualTo(value(1));
      assertThat(Rig.entries(db)).isEmpty();
    }
  }

  @Test
  void idsOfMoreThanOneByteKeepTheirKeysApart() {
    try (Varve db = rig.open(settings)) {
      IntStream.range(0, 300).forEach(i -> db.keyspace("k" + i).put(new byte[0], value(i)));
      db.compact();
      IntStream.range(0, 300)
          .forEach(
              i ->
                  assertThat(Rig.entries(db.keyspace("k" + i)))
                      .containsExactly(new Entry(new byte[0], value(i))));
    }
  }

  @Test
  void estimatesFollowTheDataAndItsDeletion() {
    try (Varve db = rig.open(settings)) {
      Keyspace users = db.keyspace("users");
      Rig.load(db, 5_000, 5_000);
      IntStream.range(0, 20_000).forEach(i -> users.put(key(i * 7919 % 20_000), value(i)));

      assertThat(users.estimate(KeyRange.all()).keys()).isCloseTo(20_000, withinPercentage(3));
      assertThat(users.estimate(KeyRange.until(key(5_000))).bytes())
          .isCloseTo(5_000 * 70, withinPercentage(10));
      users.deleteRange(KeyRange.from(key(8_000)));
      assertThat(users.estimate(KeyRange.all()).keys()).isCloseTo(8_000, withinPercentage(5));
    }
  }

  @Test
  void salvageKeepsKeyspacesAndNamesThoseWhoseNamesAreLost() {
    try (Varve db = rig.open(settings.manualCompaction())) {
      Keyspace users = db.keyspace("users");
      db.flush();
      users.put(key(1), value(1));
      db.keyspace("orders").put(key(2), value(2));
      db.put(key(3), value(3));
      db.flush();
      db.deleteRange(KeyRange.all());
    }
    rig.disk.delete(rig.files(".sst").get(0));
    Path copy = Path.of("/data/copy");
    assertThat(settings.salvage(Rig.DIR, copy, rig.disk).losses())
        .singleElement()
        .isInstanceOf(SalvageReport.LostNames.class);
    try (Varve db = settings.open(copy, rig.disk, rig.scheduler)) {
      assertThat(Rig.everything(db))
          .isEqualTo(
              Map.of(
                  "",
                  List.of(),
                  "orders",
                  List.of(new Entry(key(2), value(2))),
                  "salvaged-1",
                  List.of(new Entry(key(1), value(1)))));
      assertThat(Rig.entries(db.keyspace("new"))).isEmpty();
    }
  }

  @Test
  void aSmallShareOfALargeStoreComesBackToo() {
    try (Varve db = rig.open(settings)) {
      Rig.load(db, 40_000, 40_000);
      IntStream.range(0, 2_000).forEach(i -> db.keyspace("small").put(key(i), value(i)));
      db.compact();
      long before = db.stats().tableBytes();
      db.dropKeyspace("small");
      rig.idle(3);
      assertThat(before - db.stats().tableBytes()).isGreaterThan(2_000 * 55);
    }
  }

  @Test
  void whatIsWrittenAfterARangeDeletionCountsThoughAnOlderSnapshotIsOpen() {
    try (Varve db = rig.open(settings.manualCompaction());
        Snapshot then = db.snapshot()) {
      db.deleteRange(KeyRange.all());
      Rig.load(db, 1_000, 1_000);
      assertThat(db.estimate(KeyRange.all()).keys()).isEqualTo(1_000);
      assertThat(Rig.entries(then)).isEmpty();
    }
  }

  @Test
  void aDropThatFailsLeavesTheKeyspaceReadable() {
    Varve db = rig.open(settings);
    Keyspace users = db.keyspace("users");
    users.put(key(1), value(1));
    rig.disk.decideBy(
        operation ->
            operation.type() == Operation.Type.APPEND
                ? Operation.Fate.NO_SPACE
                : Operation.Fate.SUCCEED);
    assertThatThrownBy(() -> db.dropKeyspace("users")).isInstanceOf(VarveException.class);
    assertThat(users.get(key(1))).isEqualTo(value(1));
    assertThat(db.keyspace("users")).isSameAs(users);
  }

  @Test
  void aReadThatRacesADropGetsItsValueOrTheException(@TempDir Path dir) throws Exception {
    try (Varve db = Varve.builder().durability(Durability.UNLOGGED).open(dir)) {
      AtomicReference<Keyspace> current = new AtomicReference<>();
      CompletableFuture<Void> dropper =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 20_000; i++) {
                  Keyspace next = db.keyspace("k");
                  next.put(key(1), value(1));
                  current.set(next);
                  db.dropKeyspace("k");
                }
              });
      for (int reads = 0; !dropper.isDone(); reads++) {
        Keyspace keyspace = current.get();
        try {
          assertThat(
                  keyspace == null
                      || (reads % 2 == 0
                          ? keyspace.get(key(1)) != null
                          : !Rig.entries(keyspace).isEmpty()))
              .isTrue();
        } catch (IllegalStateException e) {
          assertThat(e).hasMessageContaining("dropped");
        }
      }
      dropper.get();
    }
  }

  @Test
  void aTablesBoundsSayWhichKeyspaceTheyAreIn() {
    try (Varve db = rig.open(Varve.builder())) {
      db.put(key(1), value(1));
      db.keyspace("users");
      db.flush();
      assertThat(db.tables().get(0))
          .hasToString(
              "L0 000002.sst: 3 keys from \"key10000001\" to #2147483647:\"users\" in "
                  + db.tables().get(0).bytes()
                  + " B");
    }
  }

  @Test
  void aWholeKeyspaceIsEstimatedWellBesideOthersOfOtherSizes() {
    try (Varve db = rig.open(settings.memtableBytes(8 << 20))) {
      Map<String, Integer> counts = Map.of("documents", 1000, "index", 100_000, "settings", 5);
      counts.forEach(
          (name, count) ->
              IntStream.range(0, count)
                  .forEach(
                      i ->
                          db.keyspace(name)
                              .put(
                                  key(i),
                                  Rig.randomBytes(i, name.equals("documents") ? 5000 : 0))));
      Runnable overwrite =
          () ->
              IntStream.range(0, 1000)
                  .forEach(i -> db.keyspace("documents").put(key(i), Rig.randomBytes(i, 5000)));
      for (Runnable stage :
          List.<Runnable>of(
              () -> {}, db::flush, db::compact, overwrite, db::flush, db::awaitIdle)) {
        stage.run();
        db.awaitIdle();
        counts.forEach(
            (name, count) ->
                assertThat(db.keyspace(name).estimate(KeyRange.all()).keys())
                    .as(name)
                    .isCloseTo(count, withinPercentage(10)));
      }
      assertThat(db.keyspace("documents").estimate(KeyRange.all()).bytes())
          .isCloseTo(5_000_000, withinPercentage(10));
      assertThat(db.estimate(KeyRange.all())).isEqualTo(new Estimate(0, 0));
    }
  }

  @Test
  void keysAreCountedOnceWhateverLiesAboveThem() {
    try (Varve db = rig.open(settings.memtableBytes(8 << 20).manualCompaction())) {
      LongConsumer check =
          expected -> {
            assertThat(db.estimate(KeyRange.all()).keys())
                .isCloseTo(expected, withinPercentage(10));
            db.flush();
            assertThat(db.estimate(KeyRange.all()).keys())
                .isCloseTo(expected, withinPercentage(10));
          };
      IntStream.range(0, 100_000)
          .forEach(i -> db.put(key(2 * i), Rig.randomBytes(i, i < 200 ? 20_000 : 2)));
      db.compact();
      // Keys that come and go leave tombstones that hide nothing.
      IntStream.range(0, 50_000)
          .forEach(
              i -> db.write(new WriteBatch().put(key(4 * i + 1), key(i)).delete(key(4 * i + 1))));
      check.accept(100_000);
      IntStream.range(200, 100_000).forEach(i -> db.put(key(2 * i), new byte[2]));
      check.accept(100_000);
      IntStream.range(50_000, 100_000).forEach(i -> db.delete(key(2 * i)));
      check.accept(50_000);
      db.deleteRange(KeyRange.from(key(400)));
      check.accept(200);
    }
  }
}
