package dev.varve;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.api.WriteBatch;
import dev.varve.error.DiskFullException;
import dev.varve.testkit.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * A seeded history of writes, syncs, flushes, compactions and reopenings, which keeps track of what
 * a crash at any moment may leave. The seed also decides when each background task runs.
 */
final class Workload {
  /** A recovered store must equal one of the states from a floor up to {@code started}. */
  record Promise(int afterPowerLoss, int afterKill, int started) {}

  private final Random random;
  private final Durability mode;
  private final Model model;
  private final RandomWrites writes;
  private final List<Model> states = new ArrayList<>();
  private List<Map<String, List<Entry>>> contents;
  private int acknowledged;
  private int durable;

  final Rig rig;
  Varve db;
  boolean isOpen;

  /**
   * If it is set, it is told of a call that a full disk has refused, and that call is then made
   * again.
   */
  Runnable onDiskFull;

  /** Runs before each step. */
  Runnable beforeStep = () -> {};

  Workload(long seed, Durability mode) {
    this(seed, mode, SimulatedDisk.FileSystem.POSIX);
  }

  Workload(long seed, Durability mode, SimulatedDisk.FileSystem fileSystem) {
    this.rig = new Rig(new SimulatedDisk(fileSystem));
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.mode = mode;
    this.model = new Model(rig.scheduler::currentTimeMillis);
    this.writes =
        new RandomWrites(
            model,
            random,
            () -> Rig.key(random.nextInt(60)),
            () ->
                random.nextInt(10) == 0
                    ? largeValue()
                    : Arrays.copyOf(Rig.value(random.nextInt()), random.nextInt(4, 60)),
            1);
    states.add(model.copy());
  }

  /** One that does not compress fills its log, which then becomes a blob file. */
  private byte[] largeValue() {
    return Arrays.copyOf(
        Rig.randomBytes(random.nextInt(), random.nextInt(3) == 0 ? 60 : 1500), 1500);
  }

  VarveBuilder settings() {
    return Varve.builder()
        .durability(mode)
        .memtableBytes(700)
        .filter(FilterPolicy.bloom(10).withPrefixes(Prefixes.ofLength(10)).withRanges(10));
  }

  boolean failedInIngestion() {
    return writes.ingesting;
  }

  Promise promise() {
    return new Promise(
        durable, mode == Durability.UNLOGGED ? durable : acknowledged, states.size() - 1);
  }

  Map<String, List<Entry>> startedState() {
    return states.get(states.size() - 1).everything();
  }

  Map<String, List<Entry>> acknowledgedState() {
    return states.get(acknowledged).everything();
  }

  /** Runs to a clean close, or throws the first failure. */
  void run(int steps) {
    open();
    for (int i = 0; i < steps; i++) {
      beforeStep.run();
      step(random.nextInt(100));
    }
    close();
  }

  private void open() {
    db = rig.open(settings());
    isOpen = true;
  }

  /** The last call before it reports any failure of background work. */
  private void close() {
    retrying(() -> db.write(new WriteBatch()));
    isOpen = false;
    durably(db::close);
  }

  private void step(int choice) {
    if (choice < 66) {
      write();
    } else if (choice < 88) {
      if (rig.scheduler.readyTasks() > 0) {
        rig.scheduler.step(random.nextInt(rig.scheduler.readyTasks()));
      }
    } else if (choice < 94) {
      durably(db::sync);
    } else if (choice < 96) {
      durably(db::flush);
    } else if (choice < 97) {
      durably(db::compact);
    } else if (choice < 98) {
      rig.idle(3);
    } else {
      close();
      open();
    }
  }

  private void write() {
    Consumer<Varve> write = writes.next();
    states.add(model.copy());
    retrying(() -> write.accept(db));
    acknowledged = states.size() - 1;
    durable = mode == Durability.SYNCED ? acknowledged : durable;
  }

  void retrying(Runnable call) {
    try {
      call.run();
    } catch (DiskFullException e) {
      if (onDiskFull == null) {
        throw e;
      }
      onDiskFull.run();
      call.run();
    }
  }

  private void durably(Runnable call) {
    retrying(call);
    durable = acknowledged;
  }

  /**
   * Opens the disk's store at the time at which the run ended, so that the same keys have expired.
   */
  Varve openOn(SimulatedDisk disk) {
    Rig later = new Rig(disk);
    later.scheduler.advance(Duration.ofNanos(rig.scheduler.nanoTime()));
    return later.open(settings());
  }

  /** Whether the store has held exactly this, at some point up to the given one. */
  boolean hasHeld(Map<String, List<Entry>> found, int ceiling) {
    return contents().subList(0, ceiling + 1).contains(found);
  }

  private List<Map<String, List<Entry>>> contents() {
    if (contents == null || contents.size() != states.size()) {
      contents = states.stream().map(Model::everything).toList();
    }
    return contents;
  }

  /** Opens the disk's store, checks it against the history, and returns it open. */
  Varve recover(SimulatedDisk disk, int floor, int ceiling) {
    Varve recovered = openOn(disk);
    Map<String, List<Entry>> found = Rig.everything(recovered);
    if (!contents().subList(floor, ceiling + 1).contains(found)) {
      throw new AssertionError(
          "recovered state %s (-1: none), but promised %s to %s"
              .formatted(contents.lastIndexOf(found), floor, ceiling));
    }
    return recovered;
  }
}
