package dev.varve;

import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreReader;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A store on a simulated disk, whose background work runs only when it is waited for or stepped.
 */
final class Rig {
  static final Path DIR = Path.of("/data/store");

  /**
   * Tests cause thousands of failures on purpose. The field keeps the setting from being collected.
   */
  private static final java.util.logging.Logger LOG =
      java.util.logging.Logger.getLogger("dev.varve");

  static {
    silenceLog();
  }

  static void silenceLog() {
    LOG.setLevel(java.util.logging.Level.OFF);
  }

  final SimulatedDisk disk;
  final SteppedScheduler scheduler = new SteppedScheduler();

  Rig() {
    this(new SimulatedDisk());
  }

  Rig(SimulatedDisk disk) {
    this.disk = disk;
  }

  Varve open(VarveBuilder settings) {
    return settings.open(DIR, disk, scheduler);
  }

  /** Lets time pass with no call to the store. */
  void idle(int seconds) {
    for (int i = 0; i < seconds; i++) {
      scheduler.advance(Duration.ofSeconds(1));
      runTasks();
    }
  }

  void runTasks() {
    scheduler.awaitUntil(() -> scheduler.readyTasks() == 0);
  }

  List<Path> files(String suffix) {
    return disk.list(DIR).stream().filter(name -> name.endsWith(suffix)).map(DIR::resolve).toList();
  }

  /** Every file's contents by name. */
  Map<Path, String> image() {
    return files("").stream()
        .collect(
            Collectors.toMap(file -> file, file -> HexFormat.of().formatHex(disk.contents(file))));
  }

  static byte[] key(int number) {
    return Samples.utf8("key" + (10_000_000 + number));
  }

  /** 60 bytes that do not compress. */
  static byte[] value(int number) {
    return randomBytes(number, 60);
  }

  /** Puts the even keys below {@code 2 * count}, in an order that makes runs overlap. */
  static void load(Varve db, int count, int flushEvery) {
    for (int i = 0; i < count; i++) {
      int number = 2 * (int) (i * 7919L % count);
      db.put(key(number), value(number));
      if ((i + 1) % flushEvery == 0) {
        db.flush();
      }
    }
  }

  static List<Entry> entries(Scan scan) {
    try (scan) {
      return scan.stream().toList();
    }
  }

  static List<Entry> entries(StoreReader reader) {
    return entries(reader.scan(KeyRange.all()));
  }

  /** The entries of each keyspace, by its name; the store's own has the empty name. */
  static Map<String, List<Entry>> everything(Varve db) {
    Map<String, List<Entry>> all = new HashMap<>(Map.of("", entries(db)));
    db.keyspaces().forEach(name -> all.put(name, entries(db.keyspace(name))));
    return all;
  }

  /** Bytes that do not compress. */
  static byte[] randomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** With their blob files. */
  long tableBytesOnDisk() {
    return Stream.of(".sst", ".blob")
        .flatMap(kind -> files(kind).stream())
        .mapToLong(file -> disk.contents(file).length)
        .sum();
  }
}
