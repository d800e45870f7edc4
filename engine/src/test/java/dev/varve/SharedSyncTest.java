package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.disk.Disk;
import dev.varve.disk.ForwardingDisk;
import dev.varve.disk.WritableFile;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code sync} and {@code syncAsync} on a store that does not sync every write. */
class SharedSyncTest {
  private final Rig rig = new Rig();

  private Varve open(Durability mode) {
    return rig.open(Varve.builder().durability(mode));
  }

  @Test
  void whileOneSyncRunsOthersWriteAndReadAndThenShareTheNext() throws Exception {
    Semaphore entered = new Semaphore(0);
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Disk slow =
        new ForwardingDisk(rig.disk) {
          @Override
          public WritableFile createLog(Path path, boolean syncsEveryAppend) {
            WritableFile file = create(path);
            return new WritableFile() {
              private int syncs;

              @Override
              public void append(byte[] bytes, int from, int length) {
                file.append(bytes, from, length);
              }

              @Override
              public void overwrite(int offset, byte[] bytes) {
                file.overwrite(offset, bytes);
              }

              @Override
              public void sync() {
                file.sync();
                if (syncs++ > 0) { // The first is that of its stamp.
                  entered.release();
                  gate.join();
                }
              }

              @Override
              public void close() {
                file.close();
              }
            };
          }
        };
    try (Varve db =
        Varve.builder().durability(Durability.LOGGED).open(Rig.DIR, slow, new ThreadScheduler())) {
      db.put(key(0), value(0));
      List<CompletableFuture<Void>> syncs = new ArrayList<>(List.of(Threads.start(db::sync)));
      entered.acquire();
      for (int i = 1; i <= 20; i++) {
        db.put(key(i), value(i));
        assertThat(db.get(key(i))).isEqualTo(value(i));
        syncs.add(i % 2 == 0 ? db.syncAsync() : Threads.start(db::sync));
      }
      assertThat(syncs).noneMatch(CompletableFuture::isDone);
      gate.complete(null);
      syncs.forEach(CompletableFuture::join);
      assertThat(db.stats().syncs()).isEqualTo(2);
      assertThat(Rig.entries(new Rig(rig.disk.afterPowerLoss(new Random(1))).open(Varve.builder())))
          .hasSize(21);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFutureCompletesOnlyWhenTheWritesAreDurable(Durability mode) {
    Varve db = rig.open(Varve.builder().durability(mode).memtableBytes(2000));
    List<CompletableFuture<Integer>> survivors = new ArrayList<>();
    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      db.put(key(i), value(i));
      int written = i + 1;
      // None at first, so that a log is sealed that has never been synced.
      if (i > 30 && random.nextInt(4) == 0) {
        survivors.add(
            db.syncAsync()
                .thenApply(
                    done ->
                        Rig.entries(new Rig(rig.disk.afterPowerLoss(random)).open(Varve.builder()))
                                .size()
                            - written));
      }
      if (random.nextInt(3) == 0 && rig.scheduler.readyTasks() > 0) {
        rig.scheduler.step();
      }
    }
    db.close();
    assertThat(survivors).allMatch(extra -> extra.getNow(-1) >= 0);
  }

  @Test
  void aFutureFailsWithTheCause() {
    Varve db = open(Durability.LOGGED);
    db.put(key(1), value(1));
    CompletableFuture<Void> before = db.syncAsync();
    rig.disk.decideBy(
        operation -> operation.isSync() ? Operation.Fate.IO_ERROR : Operation.Fate.SUCCEED);
    rig.runTasks();
    CompletableFuture<Void> after = db.syncAsync();
    rig.runTasks();
    assertThatThrownBy(() -> before.getNow(null)).hasMessageContaining("(simulated)");
    assertThatThrownBy(() -> after.getNow(null)).hasMessageContaining("takes no more writes");
  }

  @Test
  void aFutureFailsWithACloseThatCouldNotFlush() {
    Varve db = open(Durability.UNLOGGED);
    db.put(key(1), value(1));
    CompletableFuture<Void> durable = db.syncAsync();
    rig.disk.decideBy(
        operation -> operation.isSync() ? Operation.Fate.IO_ERROR : Operation.Fate.SUCCEED);
    assertThatThrownBy(db::close).hasMessageContaining("(simulated)");
    assertThatThrownBy(() -> durable.getNow(null)).hasMessageContaining("(simulated)");
    assertThatThrownBy(db::syncAsync).hasMessageContaining("is closed");
  }

  @Test
  void whatIsChainedToAFutureMayCallTheStoreAndCloseIt(@TempDir Path dir) {
    Varve db = Varve.builder().durability(Durability.LOGGED).open(dir);
    db.put(key(1), value(1));
    db.syncAsync()
        .thenCompose(
            done -> {
              db.put(key(2), value(2));
              db.sync();
              db.put(key(3), value(3));
              return db.syncAsync();
            })
        .thenRun(db::close)
        .join();
    try (Varve reopened = Varve.open(dir)) {
      assertThat(Rig.entries(reopened)).hasSize(3);
    }
  }
}
