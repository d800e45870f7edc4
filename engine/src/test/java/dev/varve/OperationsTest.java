package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.FlushReason;
import dev.varve.api.StallReason;
import dev.varve.api.Stats;
import dev.varve.api.TableInfo;
import dev.varve.api.Transaction;
import dev.varve.error.ConflictException;
import dev.varve.error.VarveException;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.testkit.Operation;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The listener, JMX, and stores that share resources. */
class OperationsTest {
  @TempDir Path dir;

  @Test
  void theListenerHearsOfEverythingEvenIfItThrows() {
    Rig rig = new Rig();
    List<Event> events = new ArrayList<>();
    Consumer<Event> listener =
        event -> {
          events.add(event);
          throw new IllegalStateException("a bug in the listener");
        };
    Varve db = rig.open(Varve.builder().memtableBytes(4096).listener(listener));
    Rig.load(db, 500, 500);
    db.awaitIdle();
    rig.disk.decideBy(operation -> Operation.Fate.NO_SPACE);
    assertThatThrownBy(() -> db.put(key(1), value(1))).isInstanceOf(VarveException.class);
    rig.runTasks();

    assertThat(events)
        .hasAtLeastOneElementOfType(Event.Stalled.class)
        .hasAtLeastOneElementOfType(Event.Resumed.class);
    assertThat(
            events.stream()
                .mapToLong(event -> event instanceof Event.Flushed flush ? flush.bytesWritten() : 0)
                .sum())
        .isEqualTo(db.stats().bytesFlushed());
    assertThat(events.stream().filter(Event.Compacted.class::isInstance))
        .hasSize((int) db.stats().compactions())
        .isNotEmpty();
    assertThat(((Event.Failed) events.get(events.size() - 1)).cause())
        .hasMessageContaining("No space");

    // Each table that is left was the output of an event, and no input since.
    Set<String> tables = new HashSet<>();
    for (Event event : events) {
      if (event instanceof Event.Flushed flush) {
        assertThat(flush.reason())
            .isIn(FlushReason.FULL, FlushReason.REQUESTED, FlushReason.BACKGROUND);
        tables.addAll(flush.outputs());
      } else if (event instanceof Event.Compacted compaction) {
        assertThat(tables).containsAll(compaction.inputs());
        compaction.inputs().forEach(tables::remove);
        tables.addAll(compaction.outputs());
      }
    }
    assertThat(db.tables()).extracting(TableInfo::name).containsExactlyInAnyOrderElementsOf(tables);
    assertThat(events).contains(new Events.Stalled(StallReason.FLUSH));
  }

  @Test
  void theStatisticsCountWritesSyncsConflictsAndTheBacklog() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction().memtableBytes(1 << 20))) {
      Rig.load(db, 1000, 100);
      try (Transaction tx = db.begin()) {
        tx.put(key(3), tx.get(key(2)));
        db.put(key(2), value(1));
        assertThatThrownBy(tx::commit).isInstanceOf(ConflictException.class);
      }
      Stats stats = db.stats();
      assertThat(List.of(stats.writes(), stats.syncs(), stats.conflicts()))
          .containsExactly(1001L, 1001L, 1L);
      assertThat(stats.syncTime()).isPositive();
      assertThat(stats.logBytes()).isEqualTo(rig.disk.contents(rig.files(".log").get(0)).length);
      assertThat(stats.compactionBacklogBytes()).isEqualTo(stats.tableBytes());
      assertThat(stats.writeAmplification()).isBetween(2.1, 2.5);
      assertThat(stats.spaceAmplification()).isEqualTo(1);
      assertThat(stats.failure()).isEmpty();
      db.compact();
      assertThat(List.of(db.stats().compactionBacklogBytes(), db.stats().logBytes()))
          .containsOnly(0L);
      Rig.load(db, 500, 500);
      assertThat(db.stats().spaceAmplification()).isBetween(1.45, 1.55);
    }
  }

  @Test
  void jmxShowsAStallWhileItLastsAndAFailureWithItsCause() throws Exception {
    var server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("dev.varve:type=Store,name=failing");
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().memtableBytes(4096).jmx("failing"))) {
      Set<StallReason> reasons = new HashSet<>();
      rig.disk.observe(operation -> db.stats().stallReason().ifPresent(reasons::add));
      Rig.load(db, 200, 200);
      assertThat(reasons).contains(StallReason.FLUSH);
      assertThat(server.getAttribute(name, "Failed")).isEqualTo(false);
      rig.disk.decideBy(operation -> Operation.Fate.IO_ERROR);
      assertThatThrownBy(() -> db.put(key(1), value(1))).isInstanceOf(VarveException.class);
      assertThat(server.getAttribute(name, "Failed")).isEqualTo(true);
      assertThat((String) server.getAttribute(name, "Failure")).contains("Input/output error");
      rig.disk.observe(operation -> {});
    }
  }

  @Test
  void jmxShowsTheStatisticsWhileTheStoreIsOpen() throws Exception {
    var server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("dev.varve:type=Store,name=orders");
    try (Varve db = Varve.builder().jmx("orders").open(dir.resolve("a"))) {
      db.get(key(1));
      assertThat(server.getAttribute(name, "Lookups")).isEqualTo(1L);
      assertThat(server.getMBeanInfo(name).getAttributes()).hasSizeGreaterThan(20);
      assertThatThrownBy(() -> Varve.builder().jmx("orders").open(dir.resolve("b")))
          .hasMessageContaining("JMX name orders");
      Varve.builder().jmx("a:b,c=*").open(dir.resolve("b")).close();
    }
    assertThat(server.isRegistered(name)).isFalse();
  }

  @Test
  @Timeout(120)
  void manyStoresShareOneBudgetAndOnePoolOfThreads() {
    int budget = 2 << 20;
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (SharedResources shared = SharedResources.create(budget, 2)) {
      List<Varve> stores = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        stores.add(
            Varve.builder()
                .durability(Durability.UNLOGGED)
                .sharing(shared)
                .open(dir.resolve("store" + i)));
        Rig.load(stores.get(i), 3000, Integer.MAX_VALUE);
        long memtables = stores.stream().mapToLong(db -> db.stats().memtableBytes()).sum();
        assertThat(memtables + stores.get(0).stats().cacheBytes()).isLessThan(budget);
      }
      assertThat(
              Thread.getAllStackTraces().keySet().stream()
                  .filter(
                      thread -> !before.contains(thread) && thread.getName().startsWith("varve")))
          .as("two workers, and the thread that renews the locks")
          .hasSize(3);
      assertThatThrownBy(shared::close).hasMessageContaining("close the 20 stores");
      for (Varve db : stores) {
        db.compact();
        assertThat(Rig.entries(db)).hasSize(3000);
        db.close();
      }
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> !before.contains(thread) && thread.getName().startsWith("varve"));
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aListenerMayCloseTheStoreWhileItsOwnerDoes() {
    CompletableFuture<Varve> store = new CompletableFuture<>();
    CompletableFuture<Boolean> closedByListener = new CompletableFuture<>();
    Consumer<Event> closer =
        event -> {
          store.join().close();
          closedByListener.complete(true);
        };
    store.complete(Varve.builder().listener(closer).open(dir));
    store.join().put(key(1), value(1));
    store.join().close(); // Its flush is the event.
    assertThat(closedByListener).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aStoreFlushesAndClosesWhileOthersCompactionsHoldTheirThreads() {
    try (SharedResources shared = SharedResources.create(1 << 20, 2)) {
      CompletableFuture<Void> longMerge = new CompletableFuture<>();
      try (Scheduler others = shared.lendScheduler()) {
        IntStream.range(0, 2)
            .forEach(i -> others.execute(Scheduler.Lane.COMPACTION, longMerge::join));
      }
      try (Varve db = Varve.builder().sharing(shared).open(dir)) {
        Rig.load(db, 100, 10);
        assertThat(db.stats().flushes()).isEqualTo(10);
      } finally {
        longMerge.complete(null);
      }
    }
  }
}
