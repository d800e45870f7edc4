package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.Snapshot;
import dev.varve.api.Transaction;
import dev.varve.api.WriteBatch;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.Operation;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call allocates and reads must follow from the size of its answer, not from history. */
class CostTest {
  /** For what a read needs whatever it finds: a block of each run, and the tables that it opens. */
  private static final int OVERHEAD_BYTES = 100_000;

  private static final byte[] KEY = Rig.key(1);

  private final Rig rig = new Rig();
  private final VarveBuilder settings =
      Varve.builder().durability(Durability.UNLOGGED).withoutRowCache().memtableBytes(4 << 20);

  /** The first call loads classes, indexes and filters, so the second is measured. */
  private static void assertCost(Rig rig, String what, long answerBytes, Runnable call) {
    call.run();
    long readBefore = rig.disk.bytesRead();
    long allocated = Usage.allocatedBy(call);
    assertThat(allocated)
        .as("allocated by %s of %s bytes", what, answerBytes)
        .isLessThan(OVERHEAD_BYTES + 4 * answerBytes);
    assertThat(rig.disk.bytesRead() - readBefore)
        .as("read by %s of %s bytes", what, answerBytes)
        .isLessThan(OVERHEAD_BYTES + 2 * answerBytes);
  }

  @Property(tries = 10, seed = "1")
  void readsCostWhatTheModelSaysIsAlive(@ForAll long seed) {
    Rig own = new Rig();
    Random random = new Random(seed);
    Model model = new Model(own.scheduler::currentTimeMillis);
    Map<Snapshot, Model> snapshots = new LinkedHashMap<>();
    long memtableBytes = random.nextBoolean() ? 256 << 10 : 4 << 20;
    try (Varve db = own.open(settings.memtableBytes(memtableBytes))) {
      for (int step = 0; step < Effort.of(60, 150, 2000); step++) {
        byte[] key = Rig.key(random.nextInt(2));
        long life = random.nextInt(4) == 0 ? 1_000_000 : random.nextInt(1, 3000);
        switch (random.nextInt(20)) {
          case 0 -> own.idle(1);
          case 1 -> db.flush();
          case 2 -> db.compact();
          case 3 -> {
            snapshots.keySet().stream()
                .skip(1)
                .toList()
                .forEach(
                    old -> {
                      snapshots.remove(old);
                      old.close();
                    });
            snapshots.put(db.snapshot(), model.copy());
          }
          case 4, 5 -> {
            model.deleteIf("", KeyRange.prefix(key)::contains);
            db.deleteRange(KeyRange.prefix(key));
          }
          case 6 -> {
            byte[] value = Rig.randomBytes(step, random.nextBoolean() ? 8 : 300_000);
            model.set("", key, value, model.now() + life);
            db.put(key, value, Duration.ofMillis(life));
          }
          case 7, 8 -> {
            model.add("", key, step, life);
            db.add(key, step, Duration.ofMillis(life));
          }
          default -> {
            int longest = new int[] {5, 1000, 200_000}[random.nextInt(3)];
            for (int i = random.nextInt(longest > 1000 ? 3 : 300); i >= 0; i--) {
              byte[] piece = Rig.randomBytes(i, random.nextInt(longest));
              own.scheduler.advance(Duration.ofMillis(random.nextInt(20)));
              model.append("", key, piece, life);
              db.append(key, piece, Duration.ofMillis(life));
            }
          }
        }
        byte[] expected = model.get(key);
        assertThat(Arrays.equals(db.get(key), expected)).isTrue();
        assertThat(db.contains(key)).isEqualTo(expected != null);
        snapshots.forEach(
            (snapshot, then) ->
                assertThat(Arrays.equals(snapshot.get(key), then.get(key))).isTrue());
        assertCost(own, "a get", expected == null ? 0 : expected.length, () -> db.get(key));
        assertCost(own, "contains", 0, () -> db.contains(key));
      }
      db.verify();
    }
  }

  @Test
  void tinyPiecesCostTheirBytesToReadAndToMerge() {
    int count = 200_000;
    try (Varve db = rig.open(settings.manualCompaction())) {
      for (int i = 0; i < count; i++) {
        rig.scheduler.advance(Duration.ofMillis(1));
        db.append(KEY, Codecs.INTEGER.encode(i));
      }
      assertCost(rig, "a get", 4L * count, () -> assertThat(db.get(KEY)).hasSize(4 * count));
      db.flush();
      assertThat(db.stats().tableBytes() + db.stats().blobBytes()).isLessThan(5L * count);
      assertThat(Usage.allocatedBy(db::compact)).isLessThan(40L * count);
      assertThat(ByteBuffer.wrap(db.get(KEY)).asIntBuffer().get(count - 1))
          .isEqualTo(Integer.MIN_VALUE + count - 1);
    }
  }

  /** The heap that a write is said to need rests on this count. */
  @Test
  void aLargeValueIsCopiedOnlyIntoItsBatchAndTheMemtable() {
    byte[] large = new byte[3 << 20];
    Duration hour = Duration.ofHours(1);
    try (Varve db = rig.open(settings.manualCompaction())) {
      List<Consumer<byte[]>> writes =
          List.of(
              key -> db.put(key, large),
              key -> db.put(key, large, hour),
              key -> db.put(key, large, Instant.MAX),
              key -> db.append(key, large),
              key -> db.append(key, large, hour),
              key -> db.compareAndSet(key, null, large, hour),
              key -> db.compute(key, absent -> large, hour));
      for (int i = 0; i < writes.size(); i++) {
        byte[] key = Rig.key(10 + i);
        Consumer<byte[]> write = writes.get(i);
        assertThat(Usage.allocatedBy(() -> write.accept(key)) / large.length)
            .as("copies by write %s", i)
            .isEqualTo(2);
        assertThat(Arrays.equals(db.get(key), large)).isTrue();
        db.flush(); // Or the next write would pay for it.
      }
    }
  }

  /** A value's length takes one byte or more to write, and its header can tip it over. */
  @Test
  void singleWritesOfEveryLengthAreEncodedWhole() {
    try (Varve db = rig.open(settings)) {
      for (int length = 0; length < 140; length++) {
        byte[] bytes = Rig.randomBytes(length, length);
        db.put(bytes, bytes, Duration.ofHours(1));
        db.append(bytes, bytes);
        assertThat(db.get(bytes))
            .isEqualTo(ByteBuffer.allocate(2 * length).put(bytes).put(bytes).array());
        db.deleteRange(KeyRange.prefix(bytes));
        assertThat(db.get(bytes)).isNull();
      }
    }
  }

  /** The memory budget has no room for a memtable that outlives its flush. */
  @ParameterizedTest
  @ValueSource(strings = {"verify", "backup", "sample", "compact"})
  void longWorkOnTablesHoldsNoFlushedMemtable(String work) {
    try (Varve db = rig.open(work.equals("sample") ? settings : settings.manualCompaction())) {
      Rig.load(db, 4000, 1500);
      AtomicBoolean started = new AtomicBoolean();
      AtomicBoolean collected = new AtomicBoolean();
      rig.disk.observe(
          operation -> {
            if (operation.type() == Operation.Type.READ
                && operation.path().toString().endsWith(".sst")
                && db.db.versions().current().frozen() == null
                && !started.getAndSet(true)) {
              db.put(KEY, KEY);
              Reference<?> memtable = new WeakReference<>(db.db.versions().current().active());
              db.flush();
              for (int i = 0; i < 10 && !memtable.refersTo(null); i++) {
                System.gc();
              }
              collected.set(memtable.refersTo(null));
            }
          });

      switch (work) {
        case "verify" -> db.verify();
        case "backup" -> db.backup(Path.of("/data/backups"));
        case "sample" -> new Inspector(db).nextCompaction();
        default -> db.compact();
      }

      assertThat(started).isTrue();
      assertThat(collected).isTrue();
    }
  }

  @Test
  void whatNeedsOnlyKeysReadsNoLargeValue() {
    try (Varve db = rig.open(settings)) {
      IntStream.range(0, 10).forEach(i -> db.put(Rig.key(i), Rig.randomBytes(i, 200_000)));
      db.compact();
      db.append(KEY, KEY);
      ConcurrentNavigableMap<byte[], byte[]> map = db.asMap(Codecs.BYTES, Codecs.BYTES);
      Map<String, Runnable> calls =
          Map.of(
              "putIfAbsent", () -> assertThat(db.putIfAbsent(KEY, KEY)).isFalse(),
              "ifAbsent", () -> assertThat(db.write(new WriteBatch().ifAbsent(KEY))).isFalse(),
              "expiresAt", () -> assertThat(db.expiresAt(KEY)).isEmpty(),
              "containsKey", () -> assertThat(map.containsKey(KEY)).isTrue(),
              "size", () -> assertThat(map.size()).isEqualTo(10),
              "isEmpty", () -> assertThat(map.isEmpty()).isFalse(),
              "keys", () -> assertThat(map.descendingKeySet().stream().count()).isEqualTo(10),
              "higherKey", () -> assertThat(map.higherKey(Rig.key(0))).isEqualTo(KEY));
      calls.forEach((what, call) -> assertCost(rig, what, 0, call));
      assertCost(rig, "pollLast", 0, () -> assertThat(map.keySet().pollLast()).isNotNull());
      Iterator<byte[]> present = List.of(Rig.key(0), KEY).iterator();
      assertCost(rig, "remove", 0, () -> assertThat(map.keySet().remove(present.next())).isTrue());
      assertThat(map.size()).isEqualTo(6);
    }
  }

  @Test
  void aCommitChecksItsReadsTwiceAtMostWhileFlushesGoOn() {
    try (Varve db =
            Varve.builder().manualCompaction().open(Rig.DIR, rig.disk, new ThreadScheduler());
        Transaction tx = db.begin()) {
      IntStream.range(0, 100).forEach(i -> tx.get(Rig.key(2 * i)));
      tx.put(Rig.key(-1), KEY);
      Runnable writeBetweenTheReads =
          () -> {
            db.put(KEY, KEY);
            db.flush();
          };
      writeBetweenTheReads.run();
      // Whenever the commit reads a table, two more are flushed if the write lock is free.
      Thread committer = Thread.currentThread();
      AtomicInteger rounds = new AtomicInteger();
      List<CompletableFuture<Void>> writers = new ArrayList<>();
      rig.disk.beforeEachOperation(
          () -> {
            if (Thread.currentThread().equals(committer) && rounds.incrementAndGet() < 100) {
              writers.add(Threads.start(writeBetweenTheReads).thenRun(writeBetweenTheReads));
              writers
                  .get(writers.size() - 1)
                  .copy()
                  .completeOnTimeout(null, 20, TimeUnit.MILLISECONDS)
                  .join();
            }
          });
      tx.commit();
      rig.disk.beforeEachOperation(() -> {});
      writers.forEach(CompletableFuture::join);
      assertThat(rounds.get()).isBetween(1, 99);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"compute", "transact", "map"})
  void aBurstOnOneKeyCostsEachCallerAFewAttempts(String way) {
    int callers = 150;
    AtomicInteger attempts = new AtomicInteger();
    Phaser allHaveRead = new Phaser(callers);
    UnaryOperator<byte[]> afterRead =
        old -> {
          if (attempts.incrementAndGet() <= callers) {
            allHaveRead.arriveAndAwaitAdvance();
          }
          return old;
        };
    UnaryOperator<byte[]> plusOne =
        old -> Codecs.LONG.encode(Codecs.LONG.decode(afterRead.apply(old)) + 1);
    try (Varve db = Varve.builder().openInMemory()) {
      db.add(KEY, 0);
      Map<byte[], byte[]> map = db.asMap(Codecs.BYTES, Codecs.of(value -> value, afterRead));
      Threads.run(
          callers,
          caller -> {
            switch (way) {
              case "compute" -> db.compute(KEY, plusOne::apply);
              case "map" -> map.put(KEY, Codecs.LONG.encode(caller + 1L));
              default ->
                  db.transact(
                      tx -> {
                        tx.put(KEY, plusOne.apply(tx.get(KEY)));
                        return null;
                      });
            }
          });
      assertThat(Codecs.LONG.decode(db.get(KEY)))
          .isBetween(way.equals("map") ? 1L : callers, (long) callers);
      assertThat(attempts.get()).isLessThan(8 * callers);
    }
  }

  @Test
  void aComputeThatChangesItsOwnKeyEndsWithAnError() {
    try (Varve db = rig.open(settings)) {
      assertThatThrownBy(
              () ->
                  db.compute(
                      KEY,
                      old -> {
                        db.add(KEY, 1);
                        return KEY;
                      }))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("writes it too");
    }
  }
}
