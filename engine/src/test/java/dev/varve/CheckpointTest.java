package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.PendingCheckpoint;
import dev.varve.api.WriteBatch;
import dev.varve.error.VarveException;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints and read-only opening. */
class CheckpointTest {
  @TempDir Path dir;

  /** The simulated disk links within {@code /data}, and has to copy to anywhere else. */
  @ParameterizedTest
  @ValueSource(strings = {"/data/checkpoint", "/elsewhere/checkpoint"})
  void afterACrashAtAnyPointItIsWholeOrDoesNotOpen(Path target) {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED).manualCompaction());
    Rig.load(db, 300, 100);
    db.keyspace("users").put(key(1), value(1));
    db.deleteRange(KeyRange.from(key(500)));
    List<SimulatedDisk> moments = new ArrayList<>();
    rig.disk.observe(operation -> moments.add(rig.disk.afterKill()));
    db.checkpoint(target);
    moments.add(rig.disk.afterKill());
    rig.disk.observe(operation -> {});

    Random random = new Random(1);
    for (int i = 0; i < 10 * moments.size(); i++) {
      SimulatedDisk crashed = moments.get(i / 10).afterPowerLoss(random);
      if (crashed.exists(target.resolve("MANIFEST")) || i / 10 == moments.size() - 1) {
        Varve copy = Varve.builder().open(target, crashed, new SteppedScheduler());
        assertThat(Rig.everything(copy)).isEqualTo(Rig.everything(db));
      } else if (crashed.exists(target) && !crashed.list(target).isEmpty()) {
        assertThatThrownBy(() -> Varve.builder().open(target, crashed, new SteppedScheduler()))
            .isInstanceOf(VarveException.class);
      }
    }
  }

  @Test
  @Tag("full")
  void underLoadItHasEveryEarlierWriteInWholeBatches() throws IOException {
    try (Varve db =
        Varve.builder()
            .durability(Durability.LOGGED)
            .memtableBytes(32 << 10)
            .open(dir.resolve("store"))) {
      Keyspace mirror = db.keyspace("mirror");
      AtomicInteger acknowledged = new AtomicInteger();
      CompletableFuture<Void> writer =
          Threads.start(
              () -> {
                for (int i = 0; i < 30_000; acknowledged.set(++i)) {
                  db.write(
                      new WriteBatch()
                          .put(key(i * 7919 % 30_000), value(i))
                          .put(mirror, key(i * 7919 % 30_000), value(i)));
                }
              });
      for (int round = 0; round < 8; round++) {
        int before = acknowledged.get();
        db.checkpoint(dir.resolve("copy" + round));
        try (Varve copy = Varve.builder().readOnly().open(dir.resolve("copy" + round))) {
          assertThat(Rig.entries(copy))
              .hasSizeGreaterThanOrEqualTo(before)
              .isEqualTo(Rig.entries(copy.keyspace("mirror")));
        }
      }
      writer.join();
      db.compact();
      db.checkpoint(dir.resolve("last"));
      String table = db.tables().get(0).name();
      assertThat(
              Files.isSameFile(
                  dir.resolve("store").resolve(table), dir.resolve("last").resolve(table)))
          .isTrue();
      assertThatThrownBy(() -> db.checkpoint(dir.resolve("last")))
          .hasMessageContaining("is not empty");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPendingOneHasExactlyTheWritesBeforeItAndThenFreesItsFiles(Durability mode) {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(mode).memtableBytes(4 << 10));
    Random random = new Random(1);
    Map<PendingCheckpoint, List<Entry>> moments = new LinkedHashMap<>();
    for (int round = 0; round < 30; round++) {
      // Some rounds write nothing, and some fill several memtables.
      for (int i = random.nextInt(3) * random.nextInt(100); i > 0; i--) {
        db.put(key(random.nextInt(200)), value(random.nextInt(1000)));
        db.delete(key(random.nextInt(200)));
      }
      moments.put(db.beginCheckpoint(), Rig.entries(db));
    }
    db.deleteRange(KeyRange.all());
    db.compact();
    int number = 0;
    for (Map.Entry<PendingCheckpoint, List<Entry>> moment : moments.entrySet()) {
      Path target = Path.of("/data/checkpoint" + number++);
      moment.getKey().writeTo(target);
      moment.getKey().close();
      try (Varve copy = Varve.builder().open(target, rig.disk, new SteppedScheduler())) {
        assertThat(Rig.entries(copy)).isEqualTo(moment.getValue());
      }
    }
    rig.idle(1);
    assertThat(rig.files(".sst")).isEmpty();
  }

  @Test
  void aPendingOneDoesNotWaitForItsFlushAndEndsWithItOrWithTheStore() {
    Rig.silenceLog();
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    db.put(key(1), value(1));
    PendingCheckpoint closed = db.beginCheckpoint();
    PendingCheckpoint failed = db.beginCheckpoint();
    assertThat(db.tables()).isEmpty();
    closed.close();
    Path target = Path.of("/data/checkpoint");
    assertThatThrownBy(() -> closed.writeTo(target)).hasMessage("the checkpoint is closed");

    rig.disk.decideBy(
        operation -> operation.changesDisk() ? Operation.Fate.IO_ERROR : Operation.Fate.SUCCEED);
    assertThatThrownBy(() -> failed.writeTo(target)).isInstanceOf(VarveException.class);
    rig.disk.decideBy(operation -> Operation.Fate.SUCCEED);
    db.close();
    assertThatThrownBy(() -> failed.writeTo(target)).isInstanceOf(IllegalStateException.class);
    assertThat(rig.disk.openHandles()).isZero();
  }

  @Test
  void aReaderChangesNothingAndSeesTheLog() {
    SmallStore crashed = new SmallStore(true);
    Rig rig = new Rig(crashed.rig.disk.afterKill());
    rig.disk.decideBy(
        operation ->
            operation.changesDisk() && operation.path().startsWith(Rig.DIR)
                ? Operation.Fate.IO_ERROR
                : Operation.Fate.SUCCEED);
    Map<Path, String> before = rig.image();
    try (Varve db = rig.open(Varve.builder().readOnly())) {
      assertThat(Rig.entries(db)).isEqualTo(crashed.model.entries());
      db.verify();
      for (Runnable write :
          List.<Runnable>of(
              () -> db.delete(key(1)),
              db::flush,
              db::sync,
              db::compact,
              () -> db.keyspace("new"),
              () -> db.dropKeyspace("x"))) {
        assertThatThrownBy(write::run)
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining("read-only");
      }
      rig.idle(3);
      db.checkpoint(Path.of("/backup"));
    }
    assertThat(rig.image()).isEqualTo(before);
    assertThat(Rig.entries(Varve.builder().open(Path.of("/backup"), rig.disk, rig.scheduler)))
        .isEqualTo(crashed.model.entries());
  }

  @Test
  void oneWhoseFlushFailsLeavesNothingThatOpens() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    db.put(key(1), value(1));
    rig.disk.decideBy(
        operation ->
            operation.path().startsWith(Rig.DIR)
                ? Operation.Fate.NO_SPACE
                : Operation.Fate.SUCCEED);
    assertThatThrownBy(() -> db.checkpoint(Path.of("/backup"))).hasMessageContaining("No space");
    assertThat(rig.disk.exists(Path.of("/backup"))).isFalse();
  }
}
