package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Cursor;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.Transaction;
import dev.varve.api.Tuple;
import dev.varve.api.TupleCodec;
import dev.varve.api.TypedKeyspace;
import dev.varve.api.WriteBatch;
import dev.varve.error.ConflictException;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TransactionTest {
  private static final byte[] A = utf8("a");
  private static final byte[] B = utf8("b");

  private final AtomicLong millis = new AtomicLong(1000);
  private final Varve db =
      Varve.builder()
          .memtableBytes(64 << 10)
          .clock(() -> Instant.ofEpochMilli(millis.get()))
          .openInMemory();

  @AfterEach
  void close() {
    db.close();
  }

  private static void assertConflict(Transaction tx, String keyspace, String key) {
    assertThatThrownBy(tx::commit)
        .isInstanceOfSatisfying(
            ConflictException.class,
            e -> {
              assertThat(e.key()).isEqualTo(utf8(key));
              assertThat(e.keyspace()).isEqualTo(keyspace);
              assertThat(e).hasMessageContaining('"' + key + '"');
            });
  }

  @Test
  void writeSkewIsRefused() {
    db.write(new WriteBatch().put(A, A).put(B, B));
    try (Transaction one = db.begin();
        Transaction other = db.begin()) {
      assertThat(one.getAll(List.of(A, B))).doesNotContainNull();
      assertThat(other.getAll(List.of(A, B))).doesNotContainNull();
      one.delete(A);
      other.delete(B);
      one.commit();
      assertConflict(other, "", "a");
    }
    assertThat(db.get(B)).isEqualTo(B);
  }

  static Stream<Arguments> changesAndWhereTheyLie() {
    Map<String, BiConsumer<Varve, Keyspace>> changes =
        Map.of(
            "put", (db, holds) -> holds.put(utf8("ann/2"), A),
            "add", (db, holds) -> holds.add(utf8("ann/2"), 1),
            "delete", (db, holds) -> holds.delete(utf8("ann/2")),
            "range", (db, holds) -> holds.deleteRange(KeyRange.from(utf8("ann/2"))),
            "ingest",
                (db, holds) -> {
                  try (Ingestion load = db.ingest()) {
                    load.keyspace(holds).put(utf8("ann/2"), A);
                    load.commit();
                  }
                });
    List<Named<Consumer<Varve>>> places =
        List.of(
            Named.of("memtable", db -> {}),
            Named.of("level 0", Varve::flush),
            Named.of("last level", Varve::compact));
    return changes.entrySet().stream()
        .flatMap(
            change ->
                places.stream()
                    .map(
                        place ->
                            Arguments.of(Named.of(change.getKey(), change.getValue()), place)));
  }

  @ParameterizedTest
  @MethodSource("changesAndWhereTheyLie")
  void aChangeInAScannedRangeIsAConflictAndOneBesideItIsNot(
      BiConsumer<Varve, Keyspace> change, Consumer<Varve> settle) {
    Keyspace holds = db.keyspace("holds");
    holds.put(utf8("ann/2"), B);
    holds.put(utf8("ann/1"), B);
    try (Transaction whole = db.begin();
        Transaction backward = db.begin();
        Transaction firstOnly = db.begin();
        Transaction reader = db.begin()) {
      KeyRange ann = KeyRange.prefix(utf8("ann/"));
      assertThat(Rig.entries(whole.keyspace(holds).scan(ann))).hasSize(2);
      assertThat(backward.keyspace(holds).floor(utf8("ann/9")).key()).isEqualTo(utf8("ann/2"));
      assertThat(firstOnly.keyspace(holds).ceiling(utf8("ann/")).key()).isEqualTo(utf8("ann/1"));
      assertThat(Rig.entries(reader.keyspace(holds).scan(ann))).hasSize(2);
      List.of(whole, backward, firstOnly).forEach(tx -> tx.add(A, 1));

      change.accept(db, holds);
      settle.accept(db);

      assertConflict(whole, "holds", "ann/2");
      assertConflict(backward, "holds", "ann/2");
      firstOnly.commit();
      assertThat(reader.keyspace(holds).get(utf8("ann/2"))).isEqualTo(B);
      reader.commit();
    }
    assertThat(Codecs.LONG.decode(db.get(A))).isEqualTo(1);
  }

  @Test
  void aPhantomInAnEmptyRangeIsAConflict() {
    try (Transaction tx = db.begin()) {
      assertThat(Rig.entries(tx.scanReverse(KeyRange.prefix(utf8("hold/"))))).isEmpty();
      tx.put(A, A);
      db.put(utf8("hold/1"), B);
      assertConflict(tx, "", "hold/1");
    }
    assertThat(db.get(A)).isNull();
  }

  @Test
  void writesAndReadsOfItsOwnWritesConflictWithNothing() {
    try (Transaction tx = db.begin()) {
      tx.put(A, A);
      tx.add(B, 1);
      assertThat(tx.get(A)).isEqualTo(A);
      db.put(A, B);
      db.add(B, 10);
      tx.commit();
    }
    assertThat(db.getAll(List.of(A, B))).containsExactly(A, Codecs.LONG.encode(11L));
  }

  @Test
  void aKeyThatExpiresMeanwhileCanStillBeReadAndIsAConflict() {
    db.put(A, A, Duration.ofSeconds(1));
    try (Transaction got = db.begin();
        Transaction scanned = db.begin()) {
      millis.addAndGet(1000);
      db.compact();
      assertThat(db.get(A)).isNull();
      got.put(B, got.get(A));
      scanned.put(B, scanned.ceiling(A).value());
      assertConflict(got, "", "a");
      assertConflict(scanned, "", "a");
    }
    db.awaitIdle();
    assertThat(db.tables()).isEmpty();
  }

  @Test
  void aCounterThatItKeepsAddingToAndReadingStaysShortAndStillConflicts() {
    db.add(A, 100);
    try (Transaction tx = db.begin()) {
      for (long i = 1; i <= 1000; i++) {
        tx.add(A, 1);
        assertThat(Codecs.LONG.decode(tx.get(A))).isEqualTo(100 + i);
      }
      assertThat(tx.explain(A).steps()).hasSize(1);
      db.add(A, 1);
      assertConflict(tx, "", "a");
    }
  }

  @Test
  void aTransactionThatBecomesSlowerIsGivenMoreTime() {
    AtomicInteger attempts = new AtomicInteger();
    List<CompletableFuture<Void>> writers = new ArrayList<>();
    db.transact(
        tx -> {
          tx.put(B, Objects.requireNonNullElse(tx.get(A), B));
          writers.add(Threads.start(() -> db.add(A, 1)));
          // The first attempts lose at once. The later ones outlast the first lease.
          writers
              .get(writers.size() - 1)
              .copy()
              .completeOnTimeout(
                  null, attempts.incrementAndGet() <= 3 ? 20_000 : 600, TimeUnit.MILLISECONDS)
              .join();
          return null;
        });
    writers.forEach(CompletableFuture::join);
    assertThat(attempts.get()).isBetween(4, 10);
  }

  @Test
  void aScanDoesNotMeetWhatIsWrittenWhileItRuns() {
    db.put(A, A);
    int seen =
        db.transact(
            tx -> {
              tx.put(B, B);
              try (Scan scan = tx.scan(KeyRange.all())) {
                return scan.stream()
                    .mapToInt(
                        entry -> {
                          tx.put(Arrays.copyOf(entry.key(), 2), A);
                          return 1;
                        })
                    .sum();
              }
            });
    assertThat(seen).isEqualTo(2);
  }

  @Test
  void anEndedTransactionRefusesEverythingAndHoldsNothing() {
    Keyspace gone = db.keyspace("gone");
    Transaction tx = db.begin();
    tx.keyspace(gone).put(A, A);
    try (Cursor cursor = tx.cursor(KeyRange.all())) {
      db.dropKeyspace("gone");
      assertThatThrownBy(tx::commit).hasMessage("the keyspace \"gone\" has been dropped");
      for (ThrowingCallable call :
          List.<ThrowingCallable>of(
              tx::commit, () -> tx.get(A), () -> tx.put(A, A), cursor::seekFirst)) {
        assertThatThrownBy(call)
            .isInstanceOf(IllegalStateException.class)
            .hasMessage("the transaction has ended");
      }
    }
    assertThatThrownBy(
            () ->
                db.transact(
                    failing -> {
                      failing.put(A, A);
                      failing.commit();
                      return null;
                    }))
        .hasMessageContaining("transact commits when its function returns");
    assertThat(db.get(A)).isNull();
    assertThat(db.stats().openSnapshots()).isZero();
  }

  @Test
  void itsMemoryIsBounded() {
    byte[] large = new byte[60_000];
    try (Transaction reader = db.begin();
        Transaction writer = db.begin()) {
      for (Consumer<byte[]> call :
          List.<Consumer<byte[]>>of(reader::get, key -> writer.put(key, large))) {
        assertThatThrownBy(
                () ->
                    IntStream.range(0, 5000)
                        .forEach(i -> call.accept(Rig.randomBytes(i, large.length))))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("more than its limit");
      }
    }
  }

  @Test
  void aLongTransactionIsNotStarvedByBusyWriters() {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> writers =
        Threads.start(
            () ->
                Threads.run(
                    3,
                    thread -> {
                      for (int i = 0; !done.get(); i++) {
                        db.add(key(i % 50), 1);
                      }
                    }));
    AtomicInteger attempts = new AtomicInteger();
    try {
      for (int round = 0; round < 5; round++) {
        attempts.set(0);
        db.transact(
            tx -> {
              // Each attempt reads another key, so reserving the last one's reads is not enough.
              tx.put(
                  A, Objects.requireNonNullElse(tx.get(key(attempts.incrementAndGet() % 50)), A));
              LockSupport.parkNanos(5_000_000);
              return null;
            });
        assertThat(attempts.get()).isLessThan(30);
      }
    } finally {
      done.set(true);
      writers.join();
    }
  }

  @Test
  void aReservedTransactionThatWaitsForAWriterDoesNotDeadlock() {
    AtomicInteger attempts = new AtomicInteger();
    db.transact(
        tx -> {
          tx.put(B, Objects.requireNonNullElse(tx.get(A), B));
          if (attempts.incrementAndGet() <= 5) {
            Threads.start(() -> db.add(A, 1)).join();
          }
          return null;
        });
    assertThat(attempts).hasValue(6);
    assertThatThrownBy(
            () ->
                db.transact(
                    tx -> {
                      db.add(A, 1);
                      return tx.compute(A, old -> old);
                    }))
        .hasMessageEndingWith("writes it outside the transaction; it has run 4 times");
  }

  @Test
  void closingTheStoreEndsTransactionsThatWait() {
    CountDownLatch running = new CountDownLatch(2000);
    CompletableFuture<Void> all =
        Threads.start(
            () ->
                Threads.run(
                    8,
                    thread ->
                        assertThatThrownBy(
                                () -> {
                                  while (true) {
                                    db.transact(
                                        tx -> tx.compute(A, old -> utf8("thread " + thread)));
                                    running.countDown();
                                  }
                                })
                            .hasMessageEndingWith("is closed")));
    assertThatCode(running::await).doesNotThrowAnyException();
    db.close();
    all.join();
  }

  /** No money may move from an account while there is a hold on it, and none may be lost. */
  @Test
  void aBankKeepsItsRulesAndItsCommitsShareSyncs() {
    SimulatedDisk disk = new SimulatedDisk();
    AtomicInteger syncs = new AtomicInteger();
    disk.decideBy(
        operation -> {
          if (operation.type() == Operation.Type.SYNC
              && operation.path().toString().endsWith(".log")) {
            syncs.incrementAndGet();
            LockSupport.parkNanos(200_000);
          }
          return Operation.Fate.SUCCEED;
        });
    try (Varve bank =
        Varve.builder().memtableBytes(32 << 10).open(Rig.DIR, disk, new ThreadScheduler())) {
      TupleCodec holdKeys = Codecs.tuple(Codecs.INTEGER, Codecs.INTEGER);
      TypedKeyspace<Integer, Long> accounts =
          bank.keyspace("accounts").typed(Codecs.INTEGER, Codecs.LONG);
      TypedKeyspace<Tuple, Long> holds = bank.keyspace("holds").typed(holdKeys, Codecs.LONG);
      IntStream.range(0, 20).forEach(account -> accounts.put(account, 100L));
      AtomicInteger commits = new AtomicInteger();
      Threads.run(
          8,
          thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 300; i++) {
              int from = random.nextInt(20);
              int to = random.nextInt(20);
              if (thread == 0) {
                holds.put(Tuple.of(from, i), 1L);
                long before = accounts.get(from);
                LockSupport.parkNanos(500_000);
                assertThat(accounts.get(from)).isGreaterThanOrEqualTo(before);
                holds.delete(Tuple.of(from, i));
                commits.addAndGet(2);
              } else if (bank.transact(
                  tx -> {
                    try (var open = holds.in(tx).scan(holdKeys.prefix(from))) {
                      if (open.findAny().isPresent() || accounts.in(tx).get(from) < 30) {
                        return false;
                      }
                    }
                    accounts.in(tx).add(from, -30);
                    accounts.in(tx).add(to, 30);
                    return true;
                  })) {
                commits.incrementAndGet();
              }
            }
          });
      List<Long> balances = accounts.getAll(IntStream.range(0, 20).boxed().toList());
      assertThat(balances).allMatch(balance -> balance >= 0);
      assertThat(balances.stream().mapToLong(Long::longValue).sum()).isEqualTo(2000);
      assertThat(syncs.get()).isLessThan(commits.get());
    }
  }

  @Test
  void checkingACommitReadsNoTableUnderTheWriteLock() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Varve store =
            Varve.builder().manualCompaction().open(Rig.DIR, disk, new ThreadScheduler());
        Transaction tx = store.begin()) {
      tx.put(A, Objects.requireNonNullElse(tx.get(key(3)), A));
      Rig.load(store, 100, 100);
      AtomicInteger reads = new AtomicInteger();
      Thread committer = Thread.currentThread();
      // Another writer gets through during each read, which it could not if the lock were held.
      disk.beforeEachOperation(
          () -> {
            if (Thread.currentThread().equals(committer) && isInTableRead()) {
              reads.incrementAndGet();
              Threads.start(() -> store.put(B, B)).orTimeout(20, TimeUnit.SECONDS).join();
            }
          });
      tx.commit();
      disk.beforeEachOperation(() -> {});
      assertThat(reads.get()).isPositive();
    }
  }

  private static boolean isInTableRead() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith("BlockReader")));
  }

  @Test
  void aReadOnlyStoreRunsTransactionsThatOnlyRead(@TempDir Path dir) {
    db.put(A, B);
    assertThat(db.stats().bytesWritten()).isEqualTo(6);
    db.checkpoint(dir);
    try (Varve reader = Varve.builder().readOnly().open(dir);
        Transaction tx = reader.begin()) {
      assertThatThrownBy(() -> tx.put(A, A)).isInstanceOf(UnsupportedOperationException.class);
      assertThatThrownBy(reader::ingest).isInstanceOf(UnsupportedOperationException.class);
      assertThat(tx.get(A)).isEqualTo(B);
      tx.commit();
    }
  }

  @Test
  void aTransactionIsNotStarvedByIngestions() {
    AtomicInteger attempts = new AtomicInteger();
    List<CompletableFuture<Void>> loads = new ArrayList<>();
    db.transact(
        tx -> {
          tx.put(B, Objects.requireNonNullElse(tx.get(A), B));
          attempts.incrementAndGet();
          loads.add(
              Threads.start(
                  () -> {
                    try (Ingestion load = db.ingest()) {
                      load.put(A, A);
                      load.commit();
                    }
                  }));
          loads
              .get(loads.size() - 1)
              .copy()
              .completeOnTimeout(null, 100, TimeUnit.MILLISECONDS)
              .join();
          return null;
        });
    loads.forEach(CompletableFuture::join);
    assertThat(attempts.get()).isLessThan(12);
  }
}
