package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Linearizability.Call;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.SimulatedDisk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real threads on a few keys, while tiny memtables keep flush and compaction busy. */
class LinearizabilityTest {
  private static final int KEYS = 5;
  private static final int THREADS = 4;

  private final AtomicLong clock = new AtomicLong();
  private final AtomicInteger values = new AtomicInteger();

  @ParameterizedTest
  @EnumSource
  void concurrentHistoriesAreLinearizable(Durability mode, @TempDir Path dir) {
    int rounds = Effort.of(2, 12);
    int calls = Effort.of(500, 2000, 2000);
    for (int round = 0; round < rounds; round++) {
      VarveBuilder settings = Varve.builder().durability(mode).memtableBytes(1024);
      // The simulated disk is fast enough for flushes to race with single calls.
      try (Varve db =
          round % 2 == 0
              ? settings.open(Rig.DIR, new SimulatedDisk(), new ThreadScheduler())
              : settings.open(dir.resolve("round" + round))) {
        List<List<Call>> history = new CopyOnWriteArrayList<>();
        long seed = round;
        Threads.run(
            THREADS,
            thread -> {
              Random random = new Random(seed * THREADS + thread);
              history.add(Stream.generate(() -> call(db, random)).limit(calls).toList());
            });
        assertThat(db.stats().compactions()).isPositive();
        assertThat(Linearizability.holds(history, KEYS)).as("round %s", round).isTrue();
      }
    }
    Effort.report("%s: %d calls checked for linearizability", mode, rounds * THREADS * calls);
  }

  private Call call(Varve db, Random random) {
    int key = random.nextInt(KEYS);
    int other = (key + 1 + random.nextInt(KEYS - 1)) % KEYS;
    int value = values.incrementAndGet();
    long start = clock.incrementAndGet();
    switch (random.nextInt(14)) {
      case 0 -> {
        db.put(Rig.key(key), encode(value));
        return new Call(start, clock.incrementAndGet(), Map.of(), Map.of(key, value));
      }
      case 1 -> {
        db.write(new WriteBatch().put(Rig.key(key), encode(value)).delete(Rig.key(other)));
        return new Call(start, clock.incrementAndGet(), Map.of(), Map.of(key, value, other, 0));
      }
      case 2 -> {
        Scan scan = random.nextBoolean() ? db.scan(KeyRange.all()) : db.scanReverse(KeyRange.all());
        long end = clock.incrementAndGet();
        Map<Integer, Integer> seen = everyKey(unused -> 0);
        Rig.entries(scan).forEach(entry -> seen.put(numberOf(entry), decode(entry.value())));
        return new Call(start, end, seen, Map.of());
      }
      case 3 -> {
        try (Snapshot snapshot = db.snapshot()) {
          long end = clock.incrementAndGet();
          LockSupport.parkNanos(random.nextInt(10) == 0 ? 500_000 : 0);
          return new Call(start, end, everyKey(k -> decode(snapshot.get(Rig.key(k)))), Map.of());
        }
      }
      case 4 -> {
        db.write(
            new WriteBatch()
                .deleteRange(KeyRange.from(Rig.key(key)))
                .put(Rig.key(other), encode(value)));
        Map<Integer, Integer> written = everyKey(unused -> 0);
        written.keySet().removeIf(each -> each < key);
        written.put(other, value);
        return new Call(start, clock.incrementAndGet(), Map.of(), written);
      }
      case 5 -> {
        int[] old = new int[1];
        db.compute(
            Rig.key(key),
            found -> {
              old[0] = decode(found);
              return encode(value);
            });
        return new Call(start, clock.incrementAndGet(), Map.of(key, old[0]), Map.of(key, value));
      }
      case 6, 7 -> {
        Map<Integer, Integer> seen =
            db.transact(
                tx -> {
                  Map<Integer, Integer> read = everyKey(k -> 0);
                  read.keySet().removeIf(each -> each < key);
                  Rig.entries(tx.scan(KeyRange.from(Rig.key(key))))
                      .forEach(entry -> read.put(numberOf(entry), decode(entry.value())));
                  tx.put(Rig.key(other), encode(value));
                  return read;
                });
        return new Call(start, clock.incrementAndGet(), seen, Map.of(other, value));
      }
      case 8 -> {
        List<byte[]> found = db.getAll(List.of(Rig.key(key), Rig.key(other)));
        return new Call(
            start,
            clock.incrementAndGet(),
            Map.of(key, decode(found.get(0)), other, decode(found.get(1))),
            Map.of());
      }
      case 9 -> {
        if (random.nextInt(10) > 0) {
          // Deleting and appending is a put by way of a merge operand.
          db.write(
              new WriteBatch()
                  .delete(Rig.key(key))
                  .append(Rig.key(key), encode(value))
                  .add(Rig.key(key), 1));
          return new Call(start, clock.incrementAndGet(), Map.of(), Map.of(key, value));
        }
        try (Ingestion load = db.ingest()) {
          load.put(Rig.key(key), encode(value));
          load.put(Rig.key(other), encode(value));
          load.commit();
        }
        return new Call(start, clock.incrementAndGet(), Map.of(), Map.of(key, value, other, value));
      }
      default -> {
        int found = decode(db.get(Rig.key(key)));
        return new Call(start, clock.incrementAndGet(), Map.of(key, found), Map.of());
      }
    }
  }

  private static Map<Integer, Integer> everyKey(UnaryOperator<Integer> value) {
    return IntStream.range(0, KEYS).boxed().collect(Collectors.toMap(key -> key, value));
  }

  private static int numberOf(Entry entry) {
    return entry.key()[entry.key().length - 1] - '0';
  }

  private static byte[] encode(int value) {
    return ByteBuffer.allocate(60).putInt(value).array();
  }

  private static int decode(byte[] value) {
    return value == null ? 0 : ByteBuffer.wrap(value).getInt();
  }

  @Test
  void theCheckerRefusesAStaleReadAndHalfABatch() {
    List<Call> batch = List.of(new Call(1, 4, Map.of(), Map.of(0, 7, 1, 7)));
    Predicate<Call> allows = read -> Linearizability.holds(List.of(batch, List.of(read)), 2);
    assertThat(allows.test(new Call(2, 3, Map.of(0, 0), Map.of()))).isTrue();
    assertThat(allows.test(new Call(5, 6, Map.of(0, 0), Map.of()))).isFalse();
    assertThat(allows.test(new Call(2, 3, Map.of(0, 7, 1, 0), Map.of()))).isFalse();
  }
}
