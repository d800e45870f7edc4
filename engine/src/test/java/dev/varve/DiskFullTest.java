package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Event;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Snapshot;
import dev.varve.disk.Disk;
import dev.varve.error.DiskFullException;
import dev.varve.task.Events;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A disk that someone else fills, and one that the store fills itself. */
class DiskFullTest {
  private static final int STEPS = 60;
  private static final long CAPACITY = 1 << 20;

  @ParameterizedTest
  @EnumSource
  void whereverTheDiskFillsTheSameHandlesGoOnAndNothingAcknowledgedIsLost(Durability mode) {
    int runs = 0;
    int refusals = 0;
    for (int seed = 1; seed <= Effort.of(1, 6); seed++) {
      List<Operation> operations = new ArrayList<>();
      Workload healthy = new Workload(seed, mode);
      healthy.rig.disk.observe(operations::add);
      healthy.run(STEPS);
      for (int at = 0; at < operations.size(); at += Effort.of(11, 1, 1), runs++) {
        try {
          refusals += fillAt(new Workload(seed, mode), at);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError(
              "seed " + seed + ", operation " + at + ", " + operations.get(at) + ": " + e, e);
        }
      }
    }
    assertThat(refusals).isGreaterThan(runs / 2);
    Effort.report("%s: %d runs with a full disk", mode, runs);
  }

  /**
   * From that operation on the disk is full, until a call has been refused. Returns how many were.
   */
  private static int fillAt(Workload workload, int at) {
    SimulatedDisk disk = workload.rig.disk;
    Random random = new Random(at);
    AtomicInteger operations = new AtomicInteger();
    AtomicInteger refusals = new AtomicInteger();
    AtomicBoolean checkNextWrite = new AtomicBoolean();
    disk.decideBy(
        operation -> {
          boolean full =
              operations.getAndIncrement() >= at && refusals.get() == 0 && workload.isOpen;
          if (checkNextWrite.get()
              && workload.isOpen
              && workload.db.stats().failure().isEmpty()
              && checkNextWrite.getAndSet(false)) {
            assertSurvivesCrashes(workload, random);
          }
          // The free space falls only when an operation has failed, as when two programs race for
          // the last of it.
          boolean fails =
              full && operation.changesDisk() && operation.type() != Operation.Type.DELETE;
          if (fails || !full) {
            disk.setCapacity(fails ? 0 : Disk.UNLIMITED);
          }
          return !fails ? Operation.Fate.SUCCEED : Operation.Fate.NO_SPACE;
        });
    workload.onDiskFull =
        () -> {
          refusals.incrementAndGet();
          assertSurvivesCrashes(workload, random);
          disk.setCapacity(Disk.UNLIMITED);
          checkNextWrite.set(true);
        };
    try {
      workload.run(STEPS);
    } catch (AssertionError e) {
      // A range deletion that threw may have taken effect, and then its second try is not the write
      // that the model has.
      if (!workload.isOpen
          || !Rig.everything(workload.db).equals(workload.startedState())
          || !String.valueOf(e.getMessage()).contains("Expecting value to be true")) {
        throw e;
      }
      return refusals.get();
    }
    assertThat(disk.openHandles()).isZero();
    assertThat(workload.rig.files(".log")).isEmpty();
    List<Path> files = workload.rig.files(".sst");
    List<Path> blobFiles = workload.rig.files(".blob");
    try (Varve reopened =
        workload.recover(
            disk.afterPowerLoss(random),
            workload.promise().started(),
            workload.promise().started())) {
      assertThat(files).as("tables that nothing lists").hasSameSizeAs(reopened.tables());
      assertThat(blobFiles).hasSize(reopened.stats().blobFiles());
      reopened.verify();
    }
    return refusals.get();
  }

  private static void assertSurvivesCrashes(Workload workload, Random random) {
    Workload.Promise promise = workload.promise();
    workload.recover(
        workload.rig.disk.afterPowerLoss(random), promise.afterPowerLoss(), promise.started());
    workload.recover(workload.rig.disk.afterKill(), promise.afterKill(), promise.started());
  }

  private static VarveBuilder settings() {
    return Varve.builder().memtableBytes(64 << 10);
  }

  private static byte[] scattered(int number) {
    return key((int) (number * 7919L % 1_000_003));
  }

  /** Returns how many puts were taken. */
  private static int fill(Varve db, IntConsumer put) {
    AtomicInteger count = new AtomicInteger();
    assertThatThrownBy(
            () -> {
              while (count.get() < 1_000_000) {
                put.accept(count.get());
                count.incrementAndGet();
              }
            })
        .isInstanceOf(DiskFullException.class)
        .hasMessageContaining("no space left for the store");
    assertThat(db.stats().failure()).isPresent();
    return count.get();
  }

  enum WayOut {
    RANGE,
    EVERY_OTHER_KEY,
    EXPIRY
  }

  @ParameterizedTest
  @CsvSource({"RANGE,60", "EVERY_OTHER_KEY,60", "EXPIRY,60", "RANGE,9000", "EVERY_OTHER_KEY,9000"})
  void aStoreThatHasFilledItsDiskOpensAndDeletesItsWayOutWithoutAFailedOperation(
      WayOut way, int valueBytes) {
    Rig rig = new Rig();
    rig.disk.setCapacity(CAPACITY);
    List<Event> events = new ArrayList<>();
    int count;
    try (Varve db = rig.open(settings().listener(events::add))) {
      count =
          fill(db, i -> db.put(scattered(i), Rig.randomBytes(i, valueBytes), Duration.ofHours(1)));
      assertThat(rig.disk.freeBytes(Rig.DIR)).isBetween(16L << 10, CAPACITY / 4);
      rig.runTasks();
    }
    try (Varve db = rig.open(settings().listener(events::add))) {
      switch (way) {
        case RANGE -> db.deleteRange(KeyRange.until(key(500_000)));
        case EVERY_OTHER_KEY ->
            IntStream.range(0, count / 2).forEach(i -> db.delete(scattered(2 * i)));
        case EXPIRY -> rig.scheduler.advance(Duration.ofHours(2));
      }
      int more = fill(db, i -> db.put(scattered(count + i), Rig.randomBytes(i, valueBytes)));
      assertThat(more).isGreaterThan(count / 4);
      for (int i = 0; i < count - 1; i++) {
        boolean gone =
            way == WayOut.EXPIRY
                || (way == WayOut.RANGE
                    ? Arrays.compareUnsigned(scattered(i), key(500_000)) < 0
                    : i % 2 == 0);
        assertThat(db.get(scattered(i))).isEqualTo(gone ? null : Rig.randomBytes(i, valueBytes));
      }
      db.verify();
      rig.disk.setCapacity(2 * CAPACITY);
      rig.idle(2);
      assertThat(db.stats().failure()).isEmpty();
    }
    assertThat(events)
        .contains(new Events.Recovered())
        .noneMatch(
            event ->
                event instanceof Event.Failed failed
                    && failed.cause().getMessage().contains("(simulated)"));
  }

  @Test
  void aMergeWithNoRoomIsNotStartedAndTablesShrinkWhereTheyAreWithoutChangingASnapshot() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction().memtableBytes(1 << 20))) {
      Rig.load(db, 8000, 1000);
      IntStream.range(0, 8000).filter(i -> i % 4 != 0).forEach(i -> db.delete(key(2 * i)));
      try (Snapshot snapshot = db.snapshot()) {
        db.deleteRange(KeyRange.until(key(4000)));
        db.flush();
        List<Entry> before = Rig.entries(db);
        long bytes = rig.tableBytesOnDisk();
        rig.disk.setCapacity(bytes + 20_000);
        assertThatThrownBy(db::compact)
            .isInstanceOf(DiskFullException.class)
            .hasMessageContaining("to finish compacting");
        assertThat(db.stats().failure()).isEmpty();
        rig.disk.setCapacity(bytes + 130_000);
        db.compact();
        assertThat(rig.tableBytesOnDisk()).isLessThan(bytes / 3);
        assertThat(Rig.entries(db)).isEqualTo(before).hasSize(1500);
        assertThat(Rig.entries(snapshot)).hasSize(2000);
      }
    }
  }

  @Test
  void withNoRoomToFlushItsLogAStoreOpensReadsAndTakesARangeDeletion() {
    Rig crashed = new Rig();
    Rig.load(crashed.open(Varve.builder()), 5000, Integer.MAX_VALUE);
    Rig rig = new Rig(crashed.disk.afterKill());
    rig.disk.setCapacity(rig.disk.contents(rig.files(".log").get(0)).length + 50_000);
    try (Varve db = rig.open(Varve.builder())) {
      Snapshot before = db.snapshot();
      assertThat(db.stats().failure())
          .hasValueSatisfying(reason -> assertThat(reason).contains("No space"));
      assertThatThrownBy(() -> db.put(key(1), value(1)))
          .isInstanceOf(DiskFullException.class)
          .hasMessageContaining("until there is room");
      assertThatThrownBy(() -> db.deleteRange(KeyRange.until(key(2000))))
          .isInstanceOf(DiskFullException.class);
      assertThat(Rig.entries(before)).hasSize(5000);
      before.close();
      db.deleteRange(KeyRange.until(key(9800)));
      db.put(key(1), value(1));
      assertThat(Rig.entries(new Rig(rig.disk.afterPowerLoss(new Random(1))).open(Varve.builder())))
          .hasSize(101);
    }
  }

  @Test
  void aPassingLackOfSpaceRefusesNoLaterWrite() {
    Rig rig = new Rig();
    rig.disk.setCapacity(64 << 20);
    try (Varve db = rig.open(Varve.builder().memtableBytes(64 << 10))) {
      Rig.load(db, 200, 100);
      rig.disk.decideBy(
          operation ->
              operation.type() == Operation.Type.CREATE
                  ? Operation.Fate.NO_SPACE
                  : Operation.Fate.SUCCEED);
      assertThatThrownBy(db::compact).isInstanceOf(DiskFullException.class);
      rig.disk.decideBy(operation -> Operation.Fate.SUCCEED);
      rig.idle(2);

      Rig.load(db, 20_000, 20_000);

      assertThat(Rig.entries(db)).hasSize(20_000);
    }
  }

  @Test
  void theFilesOfAKilledIngestionGoEvenIfTheyLeftNoRoomForAManifest() {
    Rig crashed = new Rig();
    Varve db = crashed.open(settings());
    Rig.load(db, 100, 1000);
    Ingestion load = db.ingest();
    IntStream.range(0, 5000).forEach(i -> load.put(scattered(i), value(i)));
    Rig rig = new Rig(crashed.disk.afterKill());
    rig.disk.setCapacity(
        rig.files("").stream().mapToLong(file -> rig.disk.contents(file).length).sum());
    try (Varve reopened = rig.open(settings())) {
      reopened.put(key(1), value(1));
      assertThat(Rig.entries(reopened)).hasSize(101);
    }
  }

  /**
   * Mounts a small file system in a namespace of its own, which needs no privileges and vanishes
   * with the child.
   */
  @Test
  @EnabledOnOs(OS.LINUX)
  @Timeout(300)
  void onARealFileSystemWithSeveralThreads(@TempDir Path dir) throws Exception {
    List<String> mount =
        List.of(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=24m tmpfs \"$0\" && exec \"$@\"",
            dir.toString());
    Assumptions.assumeTrue(
        ChildJvm.start(Stream.concat(mount.stream(), Stream.of("true")).toList()).waitFor() == 0,
        "a file system cannot be mounted here");
    assertThat(
            ChildJvm.run(
                Stream.concat(
                        mount.stream(),
                        ChildJvm.command(List.of(), OnSmallVolume.class, dir).stream())
                    .toList()))
        .contains("all is there");
  }

  static final class OnSmallVolume {
    private OnSmallVolume() {}

    public static void main(String[] args) throws IOException {
      Rig.silenceLog();
      Path filler = Path.of(args[0], "filler");
      for (Durability mode : Durability.values()) {
        Path store = Path.of(args[0], mode.name());
        Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
        AtomicInteger next = new AtomicInteger();
        VarveBuilder settings = Varve.builder().durability(mode).memtableBytes(2 << 20);
        try (Varve db = settings.open(store)) {
          IntConsumer put =
              unused -> {
                int number = next.getAndIncrement();
                db.put(scattered(number), Rig.randomBytes(number, 500));
                acknowledged.add(number);
              };
          Runnable putUntilRefused =
              () ->
                  Threads.run(
                      3,
                      thread ->
                          assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(put))
                              .isInstanceOf(DiskFullException.class));
          IntStream.range(0, 5000).forEach(put);
          assertThatThrownBy(() -> Files.write(filler, new byte[25 << 20]))
              .isInstanceOf(IOException.class);
          putUntilRefused.run();
          assertThat(db.stats().failure()).isPresent();
          Files.delete(filler);
          putUntilRefused.run();
          assertThat(acknowledged).hasSizeGreaterThan(30_000);
        }
        try (Varve db = settings.open(store)) {
          acknowledged.forEach(
              number ->
                  assertThat(db.get(scattered(number))).isEqualTo(Rig.randomBytes(number, 500)));
          db.deleteRange(KeyRange.all());
          db.awaitIdle();
          assertThat(db.stats().tableBytes()).isLessThan(1 << 20);
        }
      }
      System.out.println("all is there");
    }
  }
}
