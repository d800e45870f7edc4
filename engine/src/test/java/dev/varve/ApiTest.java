package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.WriteBatch;
import dev.varve.error.StoreLockedException;
import dev.varve.task.ThreadScheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Settings, limits and the edges of the public types. */
class ApiTest {
  private final Rig rig = new Rig();

  @Test
  void aBadSettingIsRefusedByTheCallThatMakesIt() {
    assertThatThrownBy(() -> Varve.builder().memtableBytes(0))
        .hasMessage("memtableBytes must be at least 256 B, but is 0");
    assertThatThrownBy(() -> Varve.builder().memtableBytes(1L << 31))
        .hasMessageContaining("at most 1.0 GiB");
    assertThatThrownBy(() -> Varve.builder().memoryBudget(1 << 20).memtableBytes(1 << 19))
        .hasMessageContaining("more than a quarter of the memoryBudget");
    assertThatThrownBy(() -> Varve.builder().memtableBytes(1 << 19).memoryBudget(1 << 20))
        .hasMessageContaining("more than a quarter of the memoryBudget");
    assertThatThrownBy(() -> Varve.builder().memoryBudget(Long.MAX_VALUE))
        .hasMessageContaining("-Xmx");
    assertThatThrownBy(() -> Varve.builder().lockTimeout(Duration.ofSeconds(-1)))
        .hasMessageContaining("negative");
    assertThatThrownBy(() -> FilterPolicy.bloom(Double.NaN)).hasMessageContaining("from 1 to 64");
    assertThatThrownBy(() -> KeyRange.between(key(2), key(1))).hasMessageContaining("sorts after");
  }

  @Test
  void whatIsOverALimitIsRefusedBeforeAnythingIsLogged() {
    try (Varve db = rig.open(Varve.builder())) {
      Map<Path, String> before = rig.image();
      assertThatThrownBy(() -> db.put(new byte[(64 << 10) + 1], value(1)))
          .hasMessage("a key of 65537 bytes is over the limit of 64 KiB");
      assertThatThrownBy(() -> db.put(key(1), new byte[(64 << 20) + 1]))
          .hasMessageContaining("over the limit of 64 MiB");
      assertThatThrownBy(() -> db.put(key(1), null))
          .isInstanceOf(NullPointerException.class)
          .hasMessage("value");
      assertThat(rig.image()).isEqualTo(before);
      db.put(key(1), value(1));
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }

  @Test
  @Tag("slow")
  void aFullBatchRefusesMoreAndStaysAsItWas() {
    byte[] large = new byte[64 << 20];
    WriteBatch batch = new WriteBatch().put(key(1), large).put(key(2), large).put(key(3), large);
    int bytes = batch.bytes();
    assertThatThrownBy(() -> batch.put(key(4), large))
        .hasMessageContaining("over the limit of 256 MiB");
    assertThat(batch.size()).isEqualTo(3);
    assertThat(batch.bytes()).isEqualTo(bytes);
  }

  @Test
  void aScanIsWalkedOnceAndLetsGoAtItsEnd() {
    try (Varve db = rig.open(Varve.builder())) {
      db.put(key(1), value(1));
      Scan scan = db.scan(KeyRange.all());
      assertThat(db.stats().openScans()).isEqualTo(1);
      assertThat(scan.stream().toList()).containsExactly(new Entry(key(1), value(1)));
      assertThat(db.stats().openScans()).isZero();
      assertThatThrownBy(scan::iterator).hasMessageContaining("only once");
    }
  }

  @Test
  void lockTimeoutWaitsForThePreviousOwner(@TempDir Path dir) {
    Varve first = Varve.open(dir);
    first.put(key(1), value(1));
    assertThatThrownBy(() -> Varve.builder().lockTimeout(Duration.ofMillis(50)).open(dir))
        .isInstanceOf(StoreLockedException.class);
    var second =
        CompletableFuture.supplyAsync(
            () -> Varve.builder().lockTimeout(Duration.ofMinutes(1)).open(dir));
    first.close();
    try (Varve db = second.join()) {
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }

  @Test
  void concurrentWritersShareSyncs() {
    AtomicInteger syncs = new AtomicInteger();
    try (Varve db = Varve.builder().open(Rig.DIR, rig.disk, new ThreadScheduler())) {
      rig.disk.observe(
          operation -> {
            if (operation.isSync()) {
              syncs.incrementAndGet();
              LockSupport.parkNanos(4_000_000);
            }
          });
      Threads.run(
          8,
          thread -> IntStream.range(0, 100).forEach(i -> db.put(key(100 * thread + i), value(i))));
      assertThat(syncs.get()).isLessThan(400);
      assertThat(Rig.entries(db)).hasSize(800);
    }
  }

  @Test
  void aSyncedWriteIsNotVisibleBeforeItsSync() {
    try (Varve db = rig.open(Varve.builder())) {
      db.put(key(1), value(1));
      List<byte[]> seenDuringSync = new ArrayList<>();
      rig.disk.observe(
          operation -> {
            if (operation.isSync()) {
              seenDuringSync.add(db.get(key(1)));
            }
          });
      db.put(key(1), value(2));
      rig.disk.observe(operation -> {});
      assertThat(seenDuringSync).containsExactly(value(1));
    }
  }
}
