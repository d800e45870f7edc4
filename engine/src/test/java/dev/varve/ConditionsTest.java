package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Codecs;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import dev.varve.task.ThreadScheduler;
import dev.varve.testkit.SimulatedDisk;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Conditional writes from real threads. */
@Timeout(120)
class ConditionsTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  private final AtomicInteger syncs = new AtomicInteger();
  private final Varve db =
      Varve.builder().memtableBytes(64 << 10).open(Rig.DIR, disk, new ThreadScheduler());

  /** Slow syncs make writers queue, so that conditions meet earlier writes of their own group. */
  @BeforeEach
  void slowDownSyncs() {
    disk.observe(
        operation -> {
          if (operation.isSync()) {
            syncs.incrementAndGet();
            LockSupport.parkNanos(2_000_000);
          }
        });
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void noIncrementIsLostAndExactlyOneClaimWins() {
    Keyspace claims = db.keyspace("claims");
    AtomicInteger wins = new AtomicInteger();
    Threads.run(
        6,
        thread -> {
          for (int i = 0; i < 100; i++) {
            db.asMap(Codecs.STRING, Codecs.LONG).merge("count", 1L, Long::sum);
            wins.addAndGet(
                db.write(
                        new WriteBatch()
                            .ifAbsent(claims, key(i))
                            .put(claims, key(i), value(thread)))
                    ? 1
                    : 0);
          }
        });
    assertThat(db.asMap(Codecs.STRING, Codecs.LONG)).containsExactly(Map.entry("count", 600L));
    assertThat(wins).hasValue(100);
  }

  @Test
  void thoseOnDifferentKeysShareSyncs() {
    Threads.run(
        8,
        thread ->
            IntStream.range(0, 100)
                .forEach(
                    i -> assertThat(db.putIfAbsent(key(100 * thread + i), value(i))).isTrue()));
    assertThat(syncs.get()).isLessThan(500);
  }

  @Test
  void otherWritersGoOnWhileAFunctionRunsAndItRunsAgainAfterThem() {
    db.put(key(1), value(1));
    AtomicInteger runs = new AtomicInteger();
    db.compute(
        key(1),
        old -> {
          if (runs.incrementAndGet() == 1) {
            Threads.start(() -> db.put(key(1), value(1), Duration.ofHours(1))).join();
          }
          old[0]++;
          return old;
        });
    assertThat(runs).hasValue(2);
    assertThat(db.expiresAt(key(1))).isPresent();
  }
}
