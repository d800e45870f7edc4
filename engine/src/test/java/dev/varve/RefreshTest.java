package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.error.VarveException;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A read-only store catches up with its writer. */
class RefreshTest {
  private final Rig rig = new Rig();

  private static Varve readerOf(Rig writer, SteppedScheduler scheduler) {
    return Varve.builder().readOnly().open(Rig.DIR, writer.disk, scheduler);
  }

  @Property(tries = 25, seed = "1")
  void itAgreesWithTheModelAndItsSnapshotsAndScansKeepTheirMoment(@ForAll long seed) {
    record Past(Snapshot snapshot, Scan scan, Model model, List<Entry> scanned) {}
    Random random = new Random(seed);
    Rig shared = new Rig();
    VarveBuilder settings =
        Varve.builder().durability(Durability.LOGGED).memtableBytes(1000 << random.nextInt(5));
    Model model = new Model(shared.scheduler::currentTimeMillis);
    RandomWrites writes =
        new RandomWrites(
            model,
            random,
            () -> Samples.key(random),
            () ->
                random.nextInt(20) == 0
                    ? Rig.randomBytes(random.nextInt(), 2600)
                    : Samples.value(random),
            1);
    Varve db = shared.open(settings);
    Varve reader = readerOf(shared, shared.scheduler);
    Model seen = model.copy();
    List<Past> past = new ArrayList<>();
    for (int step = 0; step < Effort.of(150, 800, 8000); step++) {
      int choice = random.nextInt(100);
      if (choice < 70) {
        writes.next().accept(db);
      } else if (choice < 76) {
        shared.idle(random.nextInt(3));
      } else if (choice < 77) {
        db.compact();
      } else if (choice < 88) {
        reader.refresh();
        seen = model.copy();
      } else if (choice < 92) {
        assertThat(Rig.everything(reader)).isEqualTo(seen.everything());
      } else if (choice < 95) {
        Snapshot snapshot = reader.snapshot();
        past.add(new Past(snapshot, reader.scan(KeyRange.all()), seen, seen.entries()));
      } else if (!past.isEmpty()) {
        Past old = past.remove(random.nextInt(past.size()));
        assertThat(Rig.entries(old.scan)).isEqualTo(old.scanned);
        // This scan outlives its snapshot, and a refresh.
        Scan late = old.snapshot.scan(KeyRange.all());
        old.snapshot.close();
        reader.refresh();
        seen = model.copy();
        shared.runTasks();
        assertThat(Rig.entries(late)).isEqualTo(old.model.entries());
      }
    }
    reader.verify();
    db.verify();
    reader.close();
    db.close();
    assertThat(shared.disk.openHandles()).isZero();
  }

  @Test
  void itReadsOnlyWhatIsNewAndLetsGoOfWhatHasBeenReplaced() {
    Varve db = rig.open(Varve.builder());
    Rig.load(db, 6000, 2500);
    SteppedScheduler own = new SteppedScheduler();
    Varve reader = readerOf(rig, own);
    reader.refresh();
    db.put(key(1), value(1));
    long before = rig.disk.bytesRead();
    reader.refresh();
    assertThat(rig.disk.bytesRead() - before).isLessThan(reader.stats().logBytes() / 10);
    assertThat(reader.get(key(1))).isEqualTo(value(1));

    int[] handles = new int[20];
    for (int round = 0; round < handles.length; round++) {
      db.put(key(round), value(round));
      db.compact();
      rig.disk.observe(operation -> assertThat(operation.changesDisk()).isFalse());
      reader.refresh();
      own.awaitUntil(() -> own.readyTasks() == 0);
      assertThat(Rig.entries(reader)).isEqualTo(Rig.entries(db));
      rig.disk.observe(operation -> {});
      handles[round] = rig.disk.openHandles();
    }
    assertThat(handles).containsOnly(handles[0]);
  }

  @Test
  void aKeyspaceThatWasDroppedAndMadeAgainIsAnother() {
    Varve db = rig.open(Varve.builder());
    db.keyspace("jobs").put(key(1), value(1));
    Varve reader = readerOf(rig, rig.scheduler);
    Keyspace old = reader.keyspace("jobs");
    db.dropKeyspace("jobs");
    db.keyspace("jobs").put(key(2), value(2));
    reader.refresh();
    assertThatThrownBy(() -> old.get(key(1))).hasMessageContaining("has been dropped");
    assertThat(reader.keyspace("jobs").get(key(2))).isEqualTo(value(2));
  }

  @Test
  void aRefreshThatFailsAtAnyPointLeavesAWholeMomentAndTheNextGoesOn() {
    for (int at = 0; ; at++) {
      Rig run = new Rig();
      Varve db = run.open(Varve.builder());
      db.add(key(0), 1);
      Varve reader = readerOf(run, new SteppedScheduler());
      AtomicInteger left = new AtomicInteger(at);
      for (int round = 0; round < 4; round++) {
        db.write(new WriteBatch().add(key(0), 1).add(key(1), 1));
        if (round == 2) {
          db.flush();
        }
        run.disk.decideBy(
            operation ->
                left.getAndDecrement() == 0 ? Operation.Fate.IO_ERROR : Operation.Fate.SUCCEED);
        assertThat(catchThrowable(reader::refresh))
            .matches(e -> e == null || e instanceof VarveException);
        run.disk.observe(operation -> {});
        byte[] second = reader.get(key(1));
        assertThat(Codecs.LONG.decode(reader.get(key(0))))
            .isEqualTo(1 + (second == null ? 0 : Codecs.LONG.decode(second)));
      }
      reader.refresh();
      assertThat(Rig.entries(reader)).isEqualTo(Rig.entries(db));
      if (left.get() >= 0) {
        return;
      }
    }
  }

  @Test
  void anotherStoreInItsPlaceIsRefused() {
    try (Varve db = rig.open(Varve.builder())) {
      db.put(key(1), value(1));
    }
    Varve reader = readerOf(rig, new SteppedScheduler());
    rig.files("").forEach(rig.disk::delete);
    try (Varve db = new Rig(rig.disk).open(Varve.builder())) {
      db.put(key(2), value(2));
    }
    assertThatThrownBy(reader::refresh).hasMessageContaining("another store has taken the place");
  }

  @Test
  void readersSeeWholeBatchesWhileItIsRefreshedBesideABusyWriter(@TempDir Path dir) {
    int batches = Effort.of(10_000, 100_000, 1_000_000);
    try (Varve db =
            Varve.builder().durability(Durability.LOGGED).memtableBytes(128 << 10).open(dir);
        Varve reader = Varve.builder().readOnly().open(dir)) {
      CompletableFuture<Void> writing =
          Threads.start(
              () ->
                  IntStream.range(0, batches)
                      .forEach(
                          i ->
                              db.write(
                                  new WriteBatch()
                                      .add(key(0), 1)
                                      .put(key(1 + i % 500), value(i))
                                      .add(key(999), 1))));
      Threads.run(
          3,
          thread -> {
            long last = 0;
            while (!writing.isDone()) {
              if (thread > 0) {
                reader.refresh();
              }
              try (Snapshot snapshot = reader.snapshot()) {
                byte[] count = snapshot.get(key(0));
                assertThat(snapshot.get(key(999))).isEqualTo(count);
                long now = count == null ? 0 : Codecs.LONG.decode(count);
                assertThat(now).isGreaterThanOrEqualTo(last);
                last = now;
              }
            }
          });
      writing.join();
      reader.refresh();
      assertThat(Rig.entries(reader)).isEqualTo(Rig.entries(db));
    }
  }

  @Test
  void mustExistCreatesNothing(@TempDir Path dir) {
    Path mistyped = dir.resolve("dta");
    for (Path path : List.of(dir, mistyped)) {
      assertThatThrownBy(() -> Varve.builder().mustExist().open(path))
          .hasMessage("there is no store in " + path);
    }
    assertThat(dir).isEmptyDirectory();
    Varve.open(mistyped).close();
    try (Varve db = Varve.builder().mustExist().open(mistyped)) {
      db.put(key(1), value(1));
    }
  }
}
