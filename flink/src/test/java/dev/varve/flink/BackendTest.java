package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Varve;
import dev.varve.api.Metric;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Flink's suites do not ask: space, memory, metrics and unusual sizes. */
class BackendTest {
  private static final int KEYS = 3000;

  private final ValueStateDescriptor<String> value =
      new ValueStateDescriptor<>("value", String.class);
  private final ListStateDescriptor<String> list = new ListStateDescriptor<>("list", String.class);
  private final MapStateDescriptor<Integer, String> map =
      new MapStateDescriptor<>("map", Integer.class, String.class);
  private Subtask.TaskManager host;

  @BeforeEach
  void start(@TempDir Path temp) throws IOException {
    host = new Subtask.TaskManager(temp);
  }

  @AfterEach
  void stop() throws IOException {
    host.close();
  }

  private void expireAfter(long millis) {
    for (StateDescriptor<?, ?> descriptor : List.of(value, list, map)) {
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofMillis(millis)).build());
    }
  }

  private void write(Subtask task, int key, String text) throws Exception {
    task.state(key, value).update(text);
    task.state(key, list).add(text);
    task.state(key, map).put(text.length(), text);
  }

  @Test
  void expiredStateLeavesTheDiskUnread() throws Exception {
    expireAfter(100);
    try (Subtask task = new Subtask(host)) {
      for (int key = 0; key < KEYS; key++) {
        write(task, key, UUID.randomUUID().toString());
      }
      Varve db = task.backend.store().db();
      db.flush();
      long before = db.stats().tableBytes();
      host.clock.set(1);
      write(task, 0, "late");
      host.clock.set(100);
      RunningJob.await(() -> task.backend.numKeyValueStateEntries() == 3);
      db.flush();
      db.awaitIdle();
      assertThat(db.stats().tableBytes()).isLessThan(before / 10);

      // With the clock set back, whatever is still stored shows.
      host.clock.set(0);
      assertThat(task.state(0, value).value()).isEqualTo("late");
      assertThat(task.state(0, list).get()).containsExactly("late");
      assertThat(task.state(0, map).values()).containsExactly("late");
    }
  }

  @Test
  void cleaningLosesNoWriteThatRacesWithIt() throws Exception {
    expireAfter(100);
    try (Subtask task = new Subtask(host)) {
      for (int key = 0; key < KEYS; key++) {
        write(task, key, "expires");
      }
      host.clock.set(100);
      // The cleaner has to shorten the lists while they grow.
      int rounds = 0;
      for (; task.backend.numKeyValueStateEntries() != 3 * KEYS || rounds == 0; rounds++) {
        for (int key = 0; key < KEYS; key++) {
          write(task, key, "stays");
        }
      }
      for (int key = 0; key < KEYS; key++) {
        assertThat(task.state(key, value).value()).isEqualTo("stays");
        assertThat(task.state(key, list).get()).hasSize(rounds);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTaskCannotOutrunTheCleanerButCanBeCancelled(boolean cancelled) throws Exception {
    CompletableFuture<Void> walking = new CompletableFuture<>();
    CompletableFuture<Void> goOn = new CompletableFuture<>();
    host.time =
        () -> {
          if (Thread.currentThread().getName().startsWith("varve-ttl")) {
            walking.complete(null);
            goOn.join();
          }
          return 0;
        };
    expireAfter(100);
    String text = "x".repeat(10_000);
    long allowed = TtlCleaner.FREE_BYTES_PER_WALK / (3L * text.length());
    try (Subtask task = new Subtask(host)) {
      write(task, 0, text);
      walking.get();
      AtomicInteger written = new AtomicInteger();
      FutureTask<Void> writes =
          new FutureTask<>(
              () -> {
                while (written.get() < 2 * allowed) {
                  write(task, written.incrementAndGet(), text);
                }
                return null;
              });
      Thread writer = new Thread(writes);
      writer.start();
      RunningJob.await(() -> writes.isDone() || written.get() >= allowed - 5);
      assertThatThrownBy(() -> writes.get(200, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      assertThat(written.longValue()).isBetween(allowed - 5, allowed + 1);
      if (cancelled) {
        writer.interrupt();
      } else {
        goOn.complete(null);
      }
      writes.get();
    } finally {
      goOn.complete(null);
    }
  }

  @Test
  void aRestoreWithALongerTtlKeepsWhatTheShorterWouldHaveEnded() throws Exception {
    expireAfter(100);
    KeyedStateHandle checkpoint;
    try (Subtask task = new Subtask(host)) {
      write(task, 1, "kept");
      checkpoint = task.checkpoint(1, host.storage());
    }
    host.clock.set(500);
    expireAfter(1000);
    try (Subtask task = new Subtask(host, checkpoint)) {
      task.backend.store().db().compact();
      assertThat(task.state(1, value).value()).isEqualTo("kept");
      assertThat(task.state(1, list).get()).containsExactly("kept");
      assertThat(task.state(1, map).values()).containsExactly("kept");
    }
  }

  @Test
  void theStoresOfATaskManagerShareOneBudgetAndShowTheirMetrics() throws Exception {
    List<Subtask> tasks = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      tasks.add(new Subtask(host));
    }
    String text = "x".repeat(1000);
    for (int key = 0; key < KEYS; key++) {
      for (Subtask task : tasks) {
        task.state(key, value).update(text);
      }
    }
    assertThat(
            tasks.stream()
                .mapToDouble(task -> (Double) task.gauges.get("memtable_bytes").getValue())
                .sum())
        .isPositive()
        .isLessThan(host.settings.get(VarveOptions.MEMORY).getBytes() * 0.6);
    assertThat(tasks.get(0).gauges).hasSameSizeAs(Metric.ALL);
    tasks.forEach(Subtask::close);
    assertThat((Double) tasks.get(0).gauges.get("writes").getValue()).isNaN();
  }

  @Test
  void aBudgetBeyondTheHeapIsRefusedByItsName() {
    host.settings.set(VarveOptions.MEMORY, MemorySize.parse("1t"));
    assertThatThrownBy(() -> new Subtask(host))
        .hasMessageContainingAll("state.backend.varve.memory", "heap");
  }

  @Test
  void aLargeMapCanBeChangedWhileItIsWalked() throws Exception {
    try (Subtask task = new Subtask(host)) {
      Map<Integer, String> model = new TreeMap<>();
      IntStream.range(0, 1000).forEach(i -> model.put(i, i % 7 == 0 ? null : "v" + i));
      for (int key = 0; key < 50; key++) {
        task.state(key, map).putAll(key == 7 ? model : Map.of(1, "of a neighbour"));
      }
      for (Iterator<Map.Entry<Integer, String>> entries :
          List.of(model.entrySet().iterator(), task.state(7, map).iterator())) {
        while (entries.hasNext()) {
          Map.Entry<Integer, String> entry = entries.next();
          entry.setValue(entry.getValue() + "!");
          if (entry.getKey() % 3 != 0) {
            entries.remove();
          }
        }
      }
      assertThat(task.state(7, map).entries()).containsExactlyElementsOf(model.entrySet());
    }
  }

  @Test
  @Tag("full")
  void aListMayBeLongerThanOneWrite() throws Exception {
    ListStateDescriptor<byte[]> blocks = new ListStateDescriptor<>("blocks", byte[].class);
    List<byte[]> all = Collections.nCopies(70, new byte[1 << 20]);
    try (Subtask task = new Subtask(host)) {
      task.state(1, blocks).update(all);
      task.state(2, blocks).addAll(all);
      assertThat(task.state(1, blocks).get()).hasSize(70);
      assertThat(task.state(2, blocks).get()).hasSize(70);
    }
  }

  @Test
  void aMapThatIsWalkedSkipsTheRunsThatLackItsKey() throws Exception {
    try (Subtask task = new Subtask(host)) {
      Varve db = task.backend.store().db();
      for (int key = 0; key < KEYS; key += 2) {
        assertThat(task.state(key, map).isEmpty()).isTrue();
        task.state(key, map).put(key, "v");
      }
      db.flush();
      long before = db.stats().prefixSkips();
      for (int key = 0; key < KEYS; key++) {
        assertThat(task.state(key, map).keys()).hasSize(1 - key % 2);
      }
      assertThat(db.stats().prefixSkips() - before).isGreaterThan(KEYS / 3);
    }
  }

  @Test
  void aStateMayHaveAnyName() throws Exception {
    List<String> names = List.of("", "n".repeat(300), "n".repeat(301), "\u00e9/..");
    KeyedStateHandle checkpoint;
    try (Subtask task = new Subtask(host)) {
      for (String name : names) {
        task.state(1, new ValueStateDescriptor<>(name, String.class)).update(name);
      }
      checkpoint = task.checkpoint(1, host.storage());
    }
    try (Subtask task = new Subtask(host, checkpoint)) {
      for (String name : names) {
        assertThat(task.state(1, new ValueStateDescriptor<>(name, String.class)).value())
            .isEqualTo(name);
      }
    }
  }
}
