package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.error.StoreLockedException;
import dev.varve.error.VarveException;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing, interrupts and stalls, with real threads. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadFaultsTest {
  private static final int KEYS = 1000;

  @TempDir Path dir;

  private static List<Runnable> everyCall(Varve db, Snapshot snapshot) {
    return List.of(
        () -> assertThat(db.get(key(2))).isEqualTo(value(2)),
        () -> assertThat(snapshot.explain(key(4)).value()).isEqualTo(value(4)),
        () -> assertThat(Rig.entries(db)).hasSize(KEYS),
        () ->
            assertThat(Rig.entries(snapshot.withoutFilters().scanReverse(KeyRange.all())))
                .hasSize(KEYS),
        () -> db.put(key(6), value(6)),
        () -> db.write(new WriteBatch().delete(key(1))),
        () -> db.snapshot().close(),
        () -> db.keyspace("other").compute(key(1), old -> value(1)),
        () -> db.deleteRange(KeyRange.prefix(key(3))),
        () -> db.estimate(KeyRange.all()),
        db::sync,
        db::flush,
        db::compact,
        db::awaitIdle,
        db::verify,
        db::stats,
        db::tables);
  }

  @Test
  void everyCallThatRacesWithCloseWorksOrSaysThatTheStoreIsClosed() {
    Random random = new Random(1);
    for (int round = 0; round < Effort.of(8, 25, 200); round++) {
      Varve db =
          Varve.builder()
              .durability(Durability.LOGGED)
              .fileAccess(FileAccess.MAPPED)
              .memtableBytes(32 << 10)
              .open(dir);
      Rig.load(db, KEYS, KEYS);
      List<Runnable> calls = everyCall(db, db.snapshot());
      List<CompletableFuture<Void>> callers =
          calls.stream()
              .map(
                  call ->
                      Threads.start(
                          () ->
                              assertThatThrownBy(
                                      () -> Stream.generate(() -> call).forEach(Runnable::run))
                                  .isInstanceOf(IllegalStateException.class)
                                  .hasMessage("the store in " + dir + " is closed")))
              .toList();
      LockSupport.parkNanos(random.nextInt(20_000_000));
      Threads.run(2, closer -> db.close());
      callers.forEach(CompletableFuture::join);
      db.close();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MAPPED", "POSITIONAL"})
  void interruptsHarmNobodyAndTheFlagIsKept(FileAccess access) {
    try (Varve db = Varve.builder().fileAccess(access).memtableBytes(32 << 10).open(dir)) {
      Rig.load(db, KEYS, KEYS);
      List<Runnable> calls = everyCall(db, db.snapshot());
      Set<Thread> victims = ConcurrentHashMap.newKeySet();
      CompletableFuture<Void> work =
          Threads.start(
              () ->
                  Threads.run(
                      3,
                      thread -> {
                        if (thread > 0) {
                          victims.add(Thread.currentThread());
                        }
                        IntStream.range(0, 8).forEach(round -> calls.forEach(Runnable::run));
                      }));
      while (!work.isDone()) {
        victims.forEach(Thread::interrupt);
        LockSupport.parkNanos(50_000);
      }
      work.join();

      Thread.currentThread().interrupt();
      calls.forEach(Runnable::run);
    }
    Varve.builder().fileAccess(access).open(dir).close();
    assertThat(Thread.interrupted()).isTrue();
  }

  /** Holds back every task, as when compaction cannot get the disk, until it is let go. */
  private static final class StuckDisk {
    final CompletableFuture<Operation.Fate> outcome = new CompletableFuture<>();
    final Varve db;
    final CompletableFuture<Void> writer;

    StuckDisk() throws InterruptedException {
      SimulatedDisk disk = new SimulatedDisk();
      db =
          Varve.builder()
              .durability(Durability.UNLOGGED)
              .memtableBytes(1024)
              .open(Rig.DIR, disk, new ThreadScheduler());
      // A decider waits under the disk's lock, which the writer needs to ask for free space.
      disk.beforeEachOperation(outcome::join);
      disk.decideBy(operation -> outcome.join());
      writer =
          Threads.start(() -> IntStream.range(0, 1_000_000).forEach(i -> db.put(key(i), value(i))));
      while (db.stats().stallTime().toMillis() < 20) {
        assertThat(writer).isNotDone();
        Thread.sleep(1);
      }
      assertThat(writer).isNotDone();
      assertThat(db.get(key(0))).isEqualTo(value(0));
    }
  }

  @Test
  void aStalledWriterShowsInTheStatisticsAndGetsTheCause() throws InterruptedException {
    StuckDisk stuck = new StuckDisk();
    stuck.outcome.complete(Operation.Fate.NO_SPACE);
    assertThatThrownBy(stuck.writer::join).hasMessageContaining("No space left on device");
    assertThatThrownBy(stuck.db::close).hasMessageContaining("No space left on device");
  }

  @Test
  void closeWakesAStalledWriter() throws InterruptedException {
    StuckDisk stuck = new StuckDisk();
    CompletableFuture<Void> closing = Threads.start(stuck.db::close);
    assertThatThrownBy(stuck.writer::join).hasMessageContaining("is closed");
    stuck.outcome.complete(Operation.Fate.SUCCEED);
    closing.join();
  }

  @Test
  void closeDoesNotWaitForAListenerThatWantsTheClosersLock() {
    Object service = new Object();
    CompletableFuture<Event> heard = new CompletableFuture<>();
    Consumer<Event> listener =
        event -> {
          synchronized (service) {
            heard.complete(event);
          }
        };
    Varve db = Varve.builder().listener(listener).open(dir);
    db.put(key(1), value(1));
    synchronized (service) {
      db.close();
      assertThat(heard).isNotDone();
    }
    assertThat(heard.join()).isInstanceOf(Event.Flushed.class);
  }

  @Test
  void sharedResourcesRefuseToCloseUnderAStoreThatIsBeingOpened() throws InterruptedException {
    SharedResources shared = SharedResources.create(8 << 20, 2);
    CompletableFuture<Varve> opened = new CompletableFuture<>();
    Thread opener =
        new Thread(
            () ->
                opened.complete(
                    Varve.builder().sharing(shared).lockTimeout(Duration.ofMinutes(1)).open(dir)));
    try (Varve owner = Varve.open(dir)) {
      owner.put(key(1), value(1));
      assertThatThrownBy(() -> Varve.builder().sharing(shared).open(dir))
          .isInstanceOf(StoreLockedException.class);
      opener.start();
      while (opener.getState() != Thread.State.TIMED_WAITING) {
        Thread.sleep(1);
      }
      assertThatThrownBy(shared::close).hasMessageContaining("close the 1 stores");
    }
    try (Varve db = opened.join()) {
      db.put(key(2), value(2));
      db.flush();
    }
    shared.close();
    assertThatThrownBy(() -> Varve.builder().sharing(shared).open(dir))
        .hasMessageContaining("are closed");
  }

  @Test
  void closeSavesUnloggedWritesAfterAFailureThatHasPassed() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED));
    db.put(key(1), value(1));
    rig.disk.decideBy(
        operation ->
            operation.type() == Operation.Type.OVERWRITE
                ? Operation.Fate.LATE_ERROR
                : Operation.Fate.SUCCEED);
    assertThatThrownBy(db::flush).isInstanceOf(VarveException.class);
    db.close();
    assertThat(new Rig(rig.disk.afterPowerLoss(new Random(1))).open(Varve.builder()).get(key(1)))
        .isEqualTo(value(1));
  }

  @Test
  void closeEndsWithAnErrorWhileAWriteDoesNotAndCanBeCalledAgain() {
    Rig rig = new Rig();
    AtomicBoolean stuck = new AtomicBoolean();
    Mutex writeLock =
        new Mutex() {
          @Override
          public void lock() {}

          @Override
          public boolean tryLock() {
            return true;
          }

          @Override
          public boolean tryLock(Duration limit) {
            return !stuck.get();
          }

          @Override
          public void unlock() {}
        };
    Scheduler scheduler =
        (Scheduler)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Scheduler.class},
                (proxy, method, args) ->
                    method.getName().equals("newMutex")
                        ? writeLock
                        : method.invoke(rig.scheduler, args));
    Varve db = Varve.builder().durability(Durability.UNLOGGED).open(Rig.DIR, rig.disk, scheduler);
    db.put(Rig.key(1), Rig.key(2));
    stuck.set(true);
    assertThatThrownBy(db::close)
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("a write has not ended");
    assertThatThrownBy(() -> new Rig(rig.disk).open(Varve.builder()))
        .isInstanceOf(StoreLockedException.class);

    stuck.set(false);
    db.close();
    try (Varve reopened = new Rig(rig.disk).open(Varve.builder())) {
      assertThat(reopened.get(Rig.key(1))).isEqualTo(Rig.key(2));
    }
  }
}
