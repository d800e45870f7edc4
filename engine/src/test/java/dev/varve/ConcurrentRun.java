package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Change;
import dev.varve.api.ChangeFeed;
import dev.varve.api.Codecs;
import dev.varve.api.Commit;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Event;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.PendingCheckpoint;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.api.WriteBatch;
import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run of several writers, readers and maintenance calls that a {@code close()} cuts
 * short. It checks that nothing acknowledged is lost, that only documented exceptions escape, and
 * that every call returns.
 */
final class ConcurrentRun {
  /** What goes wrong now and then. */
  enum Fault {
    NONE,
    DISK,
    /** In the disk, the scheduler, the locks and the listener. */
    OUT_OF_MEMORY
  }

  private static final int WRITERS = 4;
  private static final byte[] COUNTER = Samples.utf8("counter");

  private final Random random;
  private final Durability mode;
  private final Fault fault;
  private final SimulatedDisk disk;
  private final SimulatedThreads threads;
  private final int[] acknowledged = new int[WRITERS];
  private long increments;
  private int[] backedUp;
  private int checkpointsBegun;
  private final Map<Path, int[]> checkpoints = new TreeMap<>();
  private boolean faultsOn;
  private boolean closing;
  private boolean closedCleanly;
  private Varve db;

  /** Half of the runs that have a log have a feed too. */
  private ChangeFeed feed;

  private long lastCommit;
  private final Set<Entry> fed = new HashSet<>();
  private final List<CompletableFuture<Void>> futures = new ArrayList<>();

  /** What had been acknowledged before a sync that has ended. */
  private int[] synced = new int[WRITERS];

  final List<Operation> trace = new ArrayList<>();
  final List<Event> events = new ArrayList<>();

  ConcurrentRun(long seed, Durability mode, Fault fault) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.mode = mode;
    this.fault = fault;
    this.disk =
        new SimulatedDisk(List.of(SimulatedDisk.FileSystem.values()).get(random.nextInt(3)));
    this.threads = new SimulatedThreads(random.nextLong());
  }

  ConcurrentRun run() {
    Rig.silenceLog();
    disk.beforeEachOperation(threads::yieldTurn);
    disk.decideBy(this::fateOf);
    threads.heapIsFull = () -> strikes(Fault.OUT_OF_MEMORY, 150);
    threads.run(this::openUseAndClose);

    assertThat(disk.openHandles()).isZero();
    try (Varve reopened = new Rig(disk.afterPowerLoss(random)).open(Varve.builder())) {
      assertHolds(reopened, synced);
      if (feed != null) {
        assertFeedHasAllOf(reopened);
      }
    }
    checkpoints.forEach(
        (path, before) -> {
          try (Varve copy =
              Varve.builder().open(path, disk.afterPowerLoss(random), new SteppedScheduler())) {
            assertHolds(copy, before);
          }
        });
    if (backedUp != null) {
      try (Varve restored = BackupTest.restore(disk.afterPowerLoss(random))) {
        assertHolds(restored, backedUp);
      }
    }
    if (closedCleanly || mode != Durability.UNLOGGED) {
      assertKeeps(disk.afterKill());
    }
    if (closedCleanly || mode == Durability.SYNCED) {
      assertKeeps(disk.afterPowerLoss(random));
    }
    return this;
  }

  private boolean strikes(Fault kind, int oneIn) {
    return fault == kind && faultsOn && random.nextInt(oneIn) == 0;
  }

  private Operation.Fate fateOf(Operation operation) {
    trace.add(operation);
    if (strikes(Fault.DISK, 500)) {
      return List.of(Operation.Fate.IO_ERROR, Operation.Fate.NO_SPACE, Operation.Fate.LATE_ERROR)
          .get(random.nextInt(3));
    }
    return strikes(Fault.OUT_OF_MEMORY, 700)
        ? Operation.Fate.OUT_OF_MEMORY
        : Operation.Fate.SUCCEED;
  }

  private void listen(Event event) {
    events.add(event);
    threads.yieldTurn();
    if (strikes(Fault.OUT_OF_MEMORY, 5)) {
      throw new OutOfMemoryError("Java heap space (simulated)");
    }
  }

  private void openUseAndClose() {
    db =
        Varve.builder()
            .durability(mode)
            .memtableBytes(2000)
            .listener(this::listen)
            .open(Rig.DIR, disk, threads);
    if (mode != Durability.UNLOGGED && random.nextBoolean()) {
      feed = db.changeFeed("f");
      repeat(this::follow);
    }
    faultsOn = true;
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      repeat(() -> write(writer));
    }
    repeat(this::read);
    repeat(this::read);
    repeat(this::maintain);
    repeat(this::sync);
    for (int turn = random.nextInt(900); turn > 0; turn--) {
      threads.yieldTurn();
    }

    faultsOn = random.nextBoolean();
    closing = true;
    try {
      db.close();
      closedCleanly = true;
    } catch (RuntimeException | OutOfMemoryError e) {
      assertThat(faultsOn && fault != Fault.NONE)
          .as("close() threw %s with no fault left", e)
          .isTrue();
      assertDocumented(e);
      faultsOn = false;
      db.close();
    }
    assertThat(futures).allMatch(CompletableFuture::isDone);
  }

  private void repeat(Runnable call) {
    threads.start(
        () -> {
          // One call more once the store is closing, which must be refused cleanly.
          for (boolean last = false; !last; threads.yieldTurn()) {
            last = closing;
            try {
              call.run();
            } catch (RuntimeException | OutOfMemoryError e) {
              assertDocumented(e);
            }
          }
        });
  }

  private void assertDocumented(Throwable e) {
    String message = String.valueOf(e.getMessage());
    boolean documented =
        e instanceof IllegalStateException
            ? closing && message.equals("the store in " + Rig.DIR + " is closed")
            : (e instanceof VarveException || e instanceof OutOfMemoryError)
                && fault != Fault.NONE
                && (message.contains("(simulated)") || e instanceof DiskFullException);
    if (!documented) {
      throw new AssertionError("an undocumented exception: " + e, e);
    }
  }

  /** The numbers are scattered over the key range, so that the tables of all levels overlap. */
  private static byte[] keyOf(int writer, int number) {
    return key(number * 7919 % 10_007 * WRITERS + writer);
  }

  private static byte[] value(int number) {
    return number % 11 == 3 ? Rig.randomBytes(number, 1900) : Rig.value(number);
  }

  private void write(int writer) {
    int number = acknowledged[writer];
    switch (random.nextInt(12)) {
      case 0 -> {
        db.compute(COUNTER, old -> Codecs.LONG.encode(count(old) + 1));
        increments++;
        return;
      }
      case 1 ->
          db.write(
              new WriteBatch()
                  .deleteRange(KeyRange.prefix(keyOf(writer, number)))
                  .put(keyOf(writer, number), value(number)));
      case 2 -> {
        db.add(COUNTER, 1);
        increments++;
        return;
      }
      case 3 -> {
        db.transact(
            tx -> {
              long count = count(tx.get(COUNTER));
              threads.yieldTurn();
              tx.put(COUNTER, Codecs.LONG.encode(count + 1));
              tx.put(keyOf(writer, number), value(number));
              return count;
            });
        increments++;
      }
      case 4 -> {
        try (Ingestion load = db.ingest()) {
          // With earlier keys again, so that it has tables to merge, or to write on two threads.
          Stream<Integer> numbers = IntStream.rangeClosed(Math.max(0, number - 40), number).boxed();
          (random.nextBoolean()
                  ? numbers
                  : numbers.sorted(
                      Comparator.comparing(i -> keyOf(writer, i), Arrays::compareUnsigned)))
              .forEachOrdered(i -> load.put(keyOf(writer, i), value(i)));
          load.commit();
        }
      }
      default -> db.put(keyOf(writer, number), value(number));
    }
    acknowledged[writer]++;
  }

  private static long count(byte[] counter) {
    return counter == null ? 0 : Codecs.LONG.decode(counter);
  }

  private void read() {
    int[] before = acknowledged.clone();
    int writer = random.nextInt(WRITERS);
    int choice = random.nextInt(20);
    if (choice == 0) {
      assertHolds(db, before);
    } else if (choice == 1) {
      try (Snapshot snapshot = db.snapshot()) {
        assertThat(Rig.entries(snapshot)).isEqualTo(assertHolds(snapshot, before));
      }
    } else if (before[writer] > 0) {
      int number = random.nextInt(before[writer]);
      assertThat(db.get(keyOf(writer, number))).isEqualTo(value(number));
    }
  }

  private void maintain() {
    List<Runnable> calls =
        List.of(
            db::sync,
            db::flush,
            db::compact,
            db::awaitIdle,
            db::verify,
            db::stats,
            db::tables,
            this::checkpoint,
            this::backUp);
    calls.get(random.nextInt(calls.size())).run();
    for (int turn = random.nextInt(60); turn > 0 && !closing; turn--) {
      threads.yieldTurn();
    }
  }

  private void sync() {
    int[] before = acknowledged.clone();
    if (random.nextBoolean()) {
      db.sync();
      synced = before;
    } else {
      CompletableFuture<Void> durable = db.syncAsync();
      futures.add(durable);
      futures.add(durable.thenRun(() -> synced = before));
    }
    for (int turn = random.nextInt(100); turn > 0 && !closing; turn--) {
      threads.yieldTurn();
    }
  }

  /** It waits with no limit, so a missing signal shows as a hang. */
  private void follow() {
    Commit commit = feed.poll(Duration.ofDays(1));
    assertThat(commit.sequence()).isGreaterThan(lastCommit);
    lastCommit = commit.sequence();
    note(commit);
    if (random.nextInt(4) == 0) {
      feed.acknowledge(commit);
    }
  }

  private void note(Commit commit) {
    for (Change change : commit.changes()) {
      if (change.kind() == Change.Kind.PUT && !Arrays.equals(change.key(), COUNTER)) {
        fed.add(new Entry(change.key(), change.value()));
      }
    }
  }

  /** The feed has given, or still gives, exactly the puts that have survived. */
  private void assertFeedHasAllOf(Varve reopened) {
    ChangeFeed rest = reopened.changeFeed("f");
    Stream.generate(() -> rest.poll(Duration.ZERO)).takeWhile(Objects::nonNull).forEach(this::note);
    assertThat(fed)
        .isEqualTo(
            Rig.entries(reopened).stream()
                .filter(entry -> !Arrays.equals(entry.key(), COUNTER))
                .collect(Collectors.toSet()));
  }

  private void checkpoint() {
    int[] before = acknowledged.clone();
    try (PendingCheckpoint pending = db.beginCheckpoint()) {
      threads.yieldTurn();
      Path target = Path.of("/data/checkpoint" + checkpointsBegun++);
      pending.writeTo(target);
      checkpoints.put(target, before);
    }
  }

  private void backUp() {
    int[] before = acknowledged.clone();
    db.backup(BackupTest.REPOSITORY);
    backedUp = before;
  }

  private static List<Entry> assertHolds(StoreReader reader, int[] written) {
    List<Entry> entries = Rig.entries(reader);
    Set<Entry> found = Set.copyOf(entries);
    for (int writer = 0; writer < WRITERS; writer++) {
      for (int number = 0; number < written[writer]; number++) {
        if (!found.contains(new Entry(keyOf(writer, number), value(number)))) {
          throw new AssertionError(
              "acknowledged write " + number + " of writer " + writer + " is lost");
        }
      }
    }
    return entries;
  }

  private void assertKeeps(SimulatedDisk after) {
    try (Varve reopened = new Rig(after).open(Varve.builder())) {
      assertHolds(reopened, acknowledged);
      assertThat(count(reopened.get(COUNTER))).isGreaterThanOrEqualTo(increments);
      reopened.verify();
    }
  }
}
