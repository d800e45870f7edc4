package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Compression;
import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Prefixes;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import dev.varve.disk.WritableFile;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import dev.varve.util.Printable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A store of each format version, as bytes in the repository. Every later Varve must open it whole.
 */
class FixtureTest {
  /**
   * Two levels, each kind of filter, a snapshot's old versions, tombstones, keyspaces, range
   * deletions, blob files of both kinds, each compression with a dictionary, far deadlines, merge
   * operands, an ingested table and a live log.
   */
  private static Model history(Rig rig) {
    Model model = new Model();
    Random random = new Random(1);
    RandomWrites writes =
        new RandomWrites(
            model,
            random,
            () -> Rig.key(random.nextInt(150)),
            () -> Arrays.copyOf(Rig.value(random.nextInt()), random.nextInt(120)),
            Integer.MAX_VALUE);
    BiConsumer<Varve, Integer> write =
        (db, count) -> IntStream.range(0, count).forEach(i -> writes.next().accept(db));
    try (Varve db = rig.open(SmallStore.settings().filter(FilterPolicy.ribbon(10)))) {
      write.accept(db, 150);
      db.compact();
    }
    try (Varve db = rig.open(SmallStore.settings().filter(FilterPolicy.none()))) {
      write.accept(db, 20);
    }
    for (Compression compression : Compression.values()) {
      try (Varve db =
          rig.open(
              Varve.builder()
                  .manualCompaction()
                  .compression(compression)
                  .filter(FilterPolicy.ribbon(10).withPrefixes(Prefixes.upTo((byte) '/'))))) {
        for (int i = 0; i < (compression == Compression.ZSTD ? 600 : 50); i++) {
          byte[] key = Samples.utf8("a record/" + compression + i);
          byte[] value = i > 0 ? Samples.record(random) : Arrays.copyOf(key, 9000);
          model.set("", key, value, Deadlines.NEVER);
          db.put(key, value);
        }
      }
    }
    Varve db = rig.open(SmallStore.settings());
    try (Snapshot snapshot = db.snapshot()) {
      write.accept(db, 80);
      db.flush();
      assertThat(Rig.entries(snapshot)).isNotEqualTo(model.entries());
    }
    write.accept(db, 40);
    byte[] large = new byte[70_000];
    model.set("", Rig.key(500), large, Deadlines.NEVER);
    db.put(Rig.key(500), large);
    model.add("", Rig.key(501), 1, 0);
    db.add(Rig.key(501), 1);
    db.flush();
    try (Ingestion load = db.ingest()) {
      model.set("", Rig.key(500), Arrays.copyOf(large, 69_000), Deadlines.NEVER);
      load.put(Rig.key(500), Arrays.copyOf(large, 69_000));
      load.commit();
    }
    for (int number = 502; number <= 503; number++) {
      db.flush();
      model.set("", Rig.key(number), Rig.randomBytes(number, 8200), Deadlines.NEVER);
      db.put(Rig.key(number), Rig.randomBytes(number, 8200));
    }
    write.accept(db, 40);
    model.add("", Rig.key(501), 2, 0);
    model.append("", Rig.key(500), Rig.key(1), 0);
    db.write(new WriteBatch().add(Rig.key(501), 2).append(Rig.key(500), Rig.key(1)));
    return model;
  }

  /** Writes the fixture of a new format version, with its contents as text, into a directory. */
  public static void main(String[] args) throws IOException {
    Rig rig = new Rig();
    Model model = history(rig);
    Path target = Files.createDirectories(Path.of(args[0]));
    for (Path file : rig.files("")) {
      Files.write(target.resolve(file.getFileName()), rig.disk.contents(file));
    }
    Files.write(target.resolve("expected.txt"), asText(model.everything()));
  }

  private static List<String> asText(Map<String, List<Entry>> keyspaces) {
    List<String> lines = new ArrayList<>();
    new TreeMap<>(keyspaces)
        .forEach(
            (name, entries) -> {
              lines.add("[" + name + "]");
              entries.forEach(
                  entry ->
                      lines.add(
                          Printable.of(entry.key())
                              + " "
                              + (entry.value().length < 300
                                  ? HexFormat.of().formatHex(entry.value())
                                  : entry.value().length
                                      + " bytes with the hash "
                                      + Arrays.hashCode(entry.value()))));
            });
    return lines;
  }

  @ParameterizedTest
  @CsvSource({"format-1, false", "format-1, true", "format-2, false", "format-2, true"})
  void opensWhole(String fixture, boolean readOnly, @TempDir Path dir) throws IOException {
    for (File file : Path.of("src/test/fixtures", fixture).toFile().listFiles()) {
      Files.copy(file.toPath(), dir.resolve(file.getName()));
    }
    assertThat(dir).isDirectoryContaining("glob:**.log").isDirectoryContaining("glob:**.sst");
    try (Varve db =
        (readOnly ? SmallStore.settings().readOnly() : SmallStore.settings()).open(dir)) {
      db.verify();
      assertThat(db.stats().droppedLogBytes()).isZero();
      List<Entry> entries = Rig.entries(db);
      assertThat(asText(Rig.everything(db))).isEqualTo(expected(fixture));
      assertThat(entries)
          .allSatisfy(entry -> assertThat(db.get(entry.key())).isEqualTo(entry.value()));
      KeyRange prefix = KeyRange.prefix(Samples.utf8("a record/"));
      assertThat(Rig.entries(db.scan(prefix)))
          .isEqualTo(entries.stream().filter(entry -> prefix.contains(entry.key())).toList());
      db.checkpoint(dir.resolve("copy"));
      db.backup(dir.resolve("backups"));
      assertThat(db.backup(dir.resolve("backups")).files()).isPositive();
      Varve.restore(dir.resolve("backups"), dir.resolve("restored"));
      try (Varve restored = Varve.open(dir.resolve("restored"))) {
        assertThat(Rig.entries(restored)).isEqualTo(entries);
      }
    }
    try (Varve copy = Varve.open(dir.resolve("copy"))) {
      copy.compact();
      assertThat(asText(Rig.everything(copy))).isEqualTo(expected(fixture));
    }
  }

  private static List<String> expected(String fixture) throws IOException {
    return Files.readAllLines(Path.of("src/test/fixtures", fixture, "expected.txt"));
  }

  private static SimulatedDisk diskWith(String fixture, SimulatedDisk.FileSystem fileSystem)
      throws IOException {
    SimulatedDisk disk = new SimulatedDisk(fileSystem);
    new StoreDirectory(disk, Rig.DIR).create();
    for (File file : Path.of("src/test/fixtures", fixture).toFile().listFiles()) {
      disk.overwrite(Rig.DIR.resolve(file.getName()), Files.readAllBytes(file.toPath()));
    }
    return disk;
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  @Tag("full")
  void theUpgradeFromFormat1SurvivesACrashAtEveryStep(SimulatedDisk.FileSystem fileSystem)
      throws IOException {
    SimulatedDisk disk = diskWith("format-1", fileSystem);
    StoreDirectory directory = new StoreDirectory(disk, Rig.DIR);
    assertThat(Manifest.read(directory).rangeDeletions()).isNotEmpty();
    assertThat(Manifest.read(directory).files().logs()).isNotEmpty();
    List<SimulatedDisk> moments = new ArrayList<>();
    disk.observe(operation -> moments.add(disk.afterKill()));
    try (Varve db = new Rig(disk).open(Varve.builder().memtableBytes(2000))) {
      db.awaitIdle();
      db.compact();
    }
    disk.observe(operation -> {});
    assertThat(Manifest.read(directory).format()).isEqualTo(2);

    Random random = new Random(1);
    for (SimulatedDisk moment : moments) {
      for (SimulatedDisk crashed :
          List.of(moment.afterPowerLoss(random), moment.afterPowerLoss(random), moment)) {
        Varve db = new Rig(crashed).open(Varve.builder());
        db.verify();
        assertThat(asText(Rig.everything(db))).isEqualTo(expected("format-1"));
      }
    }
    Effort.report("%s: %d crashes during the upgrade", fileSystem, 3 * moments.size());
  }

  /**
   * Small tables and compactions of one level at a time take its range deletions down past newer
   * entries.
   */
  @Test
  void anUpgradedStoreStaysRightThroughFurtherCompactions() throws IOException {
    for (int first = 0; first < 150; first += 10) {
      Rig rig = new Rig(diskWith("format-1", SimulatedDisk.FileSystem.POSIX));
      try (Varve db = rig.open(Varve.builder().memtableBytes(256))) {
        db.compact(KeyRange.between(Rig.key(first), Rig.key(first + 20)));
        assertThat(asText(Rig.everything(db))).isEqualTo(expected("format-1"));
        db.awaitIdle();
        assertThat(asText(Rig.everything(db))).isEqualTo(expected("format-1"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2"})
  void salvageCopiesItWhole(String fixture) throws IOException {
    SimulatedDisk disk = diskWith(fixture, SimulatedDisk.FileSystem.POSIX);
    assertThat(Varve.builder().salvage(Rig.DIR, Path.of("/copy"), disk).losses()).isEmpty();
    assertThat(
            asText(
                Rig.everything(
                    Varve.builder().open(Path.of("/copy"), disk, new SteppedScheduler()))))
        .isEqualTo(expected(fixture));
  }

  /** Such a table has no stamp until its end, so only its number shows whose it is. */
  @Test
  void aTableThatFormat1LeftUnfinishedIsDeleted() throws IOException {
    Rig rig = new Rig(diskWith("format-1", SimulatedDisk.FileSystem.POSIX));
    Path unfinished = Rig.DIR.resolve("000050.sst");
    Path foreign = Rig.DIR.resolve("005000.sst");
    for (Path file : List.of(unfinished, foreign)) {
      try (WritableFile out = rig.disk.create(file)) {
        out.append(Rig.value(1), 0, 60);
      }
    }
    rig.open(SmallStore.settings()).close();
    assertThat(rig.files(".sst")).doesNotContain(unfinished).contains(foreign);
  }

  /**
   * Format 2 has no summaries. Here 1,600 bytes were appended to two keys, one each millisecond: to
   * a put, and to a counter whose value lives for 700 ms and then starts afresh.
   */
  @Test
  void longChainsOfAppendsAreReadAndThenJoined(@TempDir Path dir) throws IOException {
    for (File file : Path.of("src/test/fixtures/format-2-appends").toFile().listFiles()) {
      Files.copy(file.toPath(), dir.resolve(file.getName()));
    }
    byte[] pieces = new byte[1600];
    IntStream.range(0, pieces.length).forEach(i -> pieces[i] = (byte) i);
    List<Entry> expected =
        List.of(
            new Entry(
                Samples.utf8("list"),
                ByteBuffer.allocate(1604).put(Samples.utf8("head")).put(pieces).array()),
            new Entry(Samples.utf8("recent"), Arrays.copyOfRange(pieces, 1399, 1600)));
    try (Varve db = Varve.builder().clock(() -> Instant.parse("2030-01-01T00:00:02Z")).open(dir)) {
      assertThat(Rig.entries(db)).isEqualTo(expected);
      db.compact();
      db.verify();
      assertThat(Rig.entries(db)).isEqualTo(expected);
      assertThat(db.expiresAt(Samples.utf8("recent")))
          .contains(Instant.parse("2030-01-01T00:00:02.100Z"));
      assertThat(new Inspector(db).tables())
          .singleElement()
          .matches(table -> table.properties().entries() == 2);
    }
  }
}
