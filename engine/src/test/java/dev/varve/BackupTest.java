package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.api.BackupInfo;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.WriteBatch;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import dev.varve.tools.BackupRepository;
import dev.varve.util.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackupTest {
  static final Path REPOSITORY = Path.of("/other/backups");

  @TempDir Path dir;

  private static BackupRepository repository(SimulatedDisk disk) {
    return BackupRepository.open(
        new StoreDirectory(disk, REPOSITORY), false, new SteppedScheduler());
  }

  /** The newest backup of a simulated disk, checked and open. */
  static Varve restore(SimulatedDisk disk) {
    Path target = Path.of("/restored");
    try (BackupRepository backups = repository(disk)) {
      backups.verify();
      backups.restore(
          backups.newest(), new StoreDirectory(disk, target), Varve.builder().tableSettings());
    }
    Varve restored = Varve.builder().manualCompaction().open(target, disk, new SteppedScheduler());
    restored.verify();
    return restored;
  }

  @Test
  void onlyWhatIsNewIsCopiedAndAStoreThatGoesItsOwnWaySharesTheRepository() {
    Path repository = dir.resolve("repository");
    Map<Long, Map<String, List<Entry>>> expected = new HashMap<>();
    try (Varve db =
        Varve.builder().durability(Durability.LOGGED).manualCompaction().open(dir.resolve("a"))) {
      Rig.load(db, 5000, 1000);
      db.keyspace("large").put(key(1), Rig.randomBytes(1, 100_000));
      BackupInfo first = db.backup(repository);
      expected.put(first.id(), Rig.everything(db));
      assertThat(first.copiedBytes())
          .isEqualTo(first.bytes())
          .isEqualTo(db.stats().tableBytes() + db.stats().blobBytes());
      assertThat(db.backup(repository).copiedBytes()).isZero();

      // The same writes but for their values give files of the same names and sizes.
      Varve.restore(repository, dir.resolve("b"));
      Varve.restore(repository, dir.resolve("c"));
      for (String name : List.of("b", "c")) {
        try (Varve fork = Varve.builder().manualCompaction().open(dir.resolve(name))) {
          fork.put(key(1), Rig.randomBytes(name.hashCode(), 20_000));
          BackupInfo backup = fork.backup(repository);
          assertThat(backup.copiedBytes()).isBetween(20_000L, 21_000L);
          expected.put(backup.id(), Rig.everything(fork));
        }
      }
      db.compact();
      expected.put(db.backup(repository).id(), Rig.everything(db));
    }
    assertThat(Varve.verifyBackups(repository))
        .isEqualTo(Varve.listBackups(repository))
        .extracting(BackupInfo::id)
        .containsExactly(1L, 2L, 3L, 4L, 5L);
    expected.forEach(
        (id, contents) -> {
          Varve.restore(repository, dir.resolve("restored" + id), id);
          try (Varve restored = Varve.open(dir.resolve("restored" + id))) {
            assertThat(Rig.everything(restored)).isEqualTo(contents);
          }
        });

    assertThat(Varve.keepLastBackups(repository, 1)).containsExactly(1L, 2L);
    assertThat(Varve.verifyBackups(repository)).hasSize(3);
    assertThatThrownBy(() -> Varve.restore(repository, dir.resolve("d"), 2))
        .hasMessageContaining("there is no backup 2")
        .hasMessageEndingWith("[3, 4, 5]");
    assertThatThrownBy(() -> Varve.restore(repository, dir.resolve("a")))
        .hasMessageContaining("is not empty");
    assertThatThrownBy(() -> Varve.listBackups(dir.resolve("a")))
        .hasMessageContaining("there is no repository");
    try (Varve db = Varve.open(dir.resolve("a"))) {
      assertThatThrownBy(() -> db.backup(dir.resolve("b")))
          .hasMessageContaining("neither empty nor a repository");
    }
  }

  private static List<Long> keepLast(SimulatedDisk disk, int count) {
    try (BackupRepository backups = repository(disk)) {
      return backups.keepLast(count);
    }
  }

  @Test
  void pruningKeepsTheNewestBackupsOfEachStoreAndOnlyTheirFiles() {
    Rig rig = new Rig();
    try (Varve weekly = Varve.builder().open(Path.of("/weekly"), rig.disk, new SteppedScheduler());
        Varve daily = rig.open(Varve.builder())) {
      weekly.put(key(1), value(1));
      weekly.backup(REPOSITORY);
      for (int day = 0; day < 4; day++) {
        daily.put(key(1), value(day));
        daily.compact();
        daily.backup(REPOSITORY);
      }
    }
    assertThat(keepLast(rig.disk, 2)).containsExactly(2L, 3L);
    try (BackupRepository backups = repository(rig.disk)) {
      assertThat(backups.verify()).extracting(BackupInfo::id).containsExactly(1L, 4L, 5L);
    }
    assertThat(rig.disk.list(REPOSITORY.resolve("objects"))).hasSize(3);
  }

  @Test
  void aStoreThatIsCreatedAgainAtTheSamePathDoesNotPruneTheBackupsOfTheLostOne() {
    Rig rig = new Rig();
    for (int store = 0; store < 2; store++) {
      for (int opening = 0; opening < 2; opening++) {
        try (Varve db = rig.open(Varve.builder())) {
          db.put(key(store), value(opening));
          db.backup(REPOSITORY);
        }
      }
      rig.files("").forEach(rig.disk::delete);
    }
    assertThat(keepLast(rig.disk, 1)).containsExactly(1L, 3L);
  }

  @Test
  void aCopyOfAStoresFilesAtAnotherPathIsAnotherStore() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder())) {
      db.put(key(1), value(1));
      db.backup(REPOSITORY);
    }
    StoreDirectory copy = new StoreDirectory(rig.disk, Path.of("/copy"));
    copy.create();
    for (Path file : rig.files("")) {
      rig.disk.overwrite(copy.path().resolve(file.getFileName()), rig.disk.contents(file));
    }
    try (Varve db = Varve.builder().open(copy.path(), rig.disk, new SteppedScheduler())) {
      db.backup(REPOSITORY);
    }
    assertThat(keepLast(rig.disk, 1)).isEmpty();
  }

  @Test
  void aStoreThatIsRestoredInPlaceIsANewOneThatNeitherReadsNorCopiesItsFilesAgain() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      Rig.load(db, 5000, 5000);
      db.backup(REPOSITORY);
    }
    try (Varve other = Varve.builder().open(Path.of("/b"), rig.disk, new SteppedScheduler())) {
      other.backup(REPOSITORY);
    }
    rig.files("").forEach(rig.disk::delete);
    try (BackupRepository backups = repository(rig.disk)) {
      backups.restore(1, new StoreDirectory(rig.disk, Rig.DIR), Varve.builder().tableSettings());
    }
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      long before = rig.disk.bytesRead();
      BackupInfo backup = db.backup(REPOSITORY);
      assertThat(backup.copiedBytes()).isZero();
      assertThat(rig.disk.bytesRead() - before).isLessThan(backup.bytes() / 20);
    }
    assertThat(keepLast(rig.disk, 1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2"})
  void backupsFromBeforeAStoreHadAnIdentityAreKeptAndShareTheirFiles(String fixture)
      throws IOException {
    Path store = copyOfFixture(fixture);
    Path repository = dir.resolve("repository");
    try (Varve db = Varve.builder().readOnly().open(store)) {
      db.backup(repository);
      db.backup(repository);
    }
    for (int opening = 0; opening < 2; opening++) {
      try (Varve db = Varve.builder().manualCompaction().open(store)) {
        long before = objectBytes(repository);
        BackupInfo backup = db.backup(repository);
        assertThat(backup.copiedBytes())
            .isEqualTo(objectBytes(repository) - before)
            .isLessThan(backup.bytes());
      }
    }
    assertThat(Varve.keepLastBackups(repository, 1)).containsExactly(3L);
  }

  private static long objectBytes(Path repository) throws IOException {
    try (Stream<Path> objects = Files.list(repository.resolve("objects"))) {
      return objects.mapToLong(object -> object.toFile().length()).sum();
    }
  }

  private Path copyOfFixture(String name) throws IOException {
    Path fixture = Path.of("src/test/fixtures", name);
    Path copy = dir.resolve(name);
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(fixture.relativize(file)));
      }
    }
    return copy;
  }

  @Test
  void pruningGoesOnAroundADamagedDescriptorAndLeavesItsFiles() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder())) {
      for (int day = 0; day < 4; day++) {
        db.put(key(1), value(day));
        db.compact();
        db.backup(REPOSITORY);
      }
    }
    Path newest = REPOSITORY.resolve("backups/000004.backup");
    byte[] intact = rig.disk.contents(newest);
    rig.disk.overwrite(newest, Arrays.copyOf(intact, intact.length - 1));
    assertThat(keepLast(rig.disk, 1)).containsExactly(1L, 2L);
    assertThat(rig.disk.list(REPOSITORY.resolve("objects"))).hasSize(2);

    SimulatedDisk mended = rig.disk.afterKill();
    mended.overwrite(newest, intact);
    try (Varve restored = restore(mended)) {
      assertThat(restored.get(key(1))).isEqualTo(value(3));
    }
    rig.disk.delete(newest);
    assertThat(keepLast(rig.disk, 1)).isEmpty();
    assertThat(rig.disk.list(REPOSITORY.resolve("objects"))).hasSize(1);
  }

  @Test
  void blobFilesAreNotReadAgainWhenTheirTableHasBeenRewritten() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      IntStream.range(0, 40).forEach(i -> db.put(key(2 * i), Rig.randomBytes(i, 50_000)));
      BackupInfo first = db.backup(REPOSITORY);
      db.put(key(1), value(1));
      db.compact();
      long before = rig.disk.bytesRead();
      db.backup(REPOSITORY);
      assertThat(rig.disk.bytesRead() - before).isLessThan(first.bytes() / 20);
      try (Varve restored = restore(rig.disk)) {
        assertThat(Rig.entries(restored)).isEqualTo(Rig.entries(db));
      }
    }
  }

  /** Values of one length that end in their own CRC all have the same CRC. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBlobFileOfTheSameNameAndSizeIsNotTakenForTheOneBefore(boolean endsInItsCrc) {
    Rig rig = new Rig();
    for (int seed = 0; seed < 2; seed++) {
      byte[] value = Rig.randomBytes(seed, 20_000);
      if (endsInItsCrc) {
        int end = value.length - Integer.BYTES;
        Bytes.putInt(value, end, Bytes.crc32c(value, 0, end));
      }
      try (Varve db = rig.open(Varve.builder())) {
        db.put(key(1), value);
        db.backup(REPOSITORY);
      }
      try (Varve restored = restore(rig.disk.afterKill())) {
        assertThat(restored.get(key(1))).isEqualTo(value);
      }
      rig.files("").forEach(rig.disk::delete);
    }
  }

  @Test
  void aBackupReadsNoMoreWhenTheRepositoryHasALongHistory() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      long[] bytesRead = new long[30];
      for (int i = 0; i < bytesRead.length; i++) {
        db.put(key(1), value(i));
        db.compact();
        long before = rig.disk.bytesRead();
        db.backup(REPOSITORY);
        bytesRead[i] = rig.disk.bytesRead() - before;
      }
      assertThat(bytesRead[29]).isCloseTo(bytesRead[2], withinPercentage(10));
    }
  }

  /** Version 0.2.0 wrote it: one backup of a store with a blob file, and two of another store. */
  @Test
  void aRepositoryOfFormat1IsRestoredAddedToAndPruned() throws IOException {
    Path repository = copyOfFixture("backups-1");
    assertThat(Varve.verifyBackups(repository)).hasSize(3);
    Varve.restore(repository, dir.resolve("events"));
    try (Varve events = Varve.builder().manualCompaction().open(dir.resolve("events"))) {
      assertThat(Rig.entries(events)).extracting(Entry::value).containsExactly(value(2), value(3));
      assertThat(events.backup(repository).copiedBytes()).isZero();
      events.backup(repository);
    }
    assertThat(Varve.keepLastBackups(repository, 1)).containsExactly(4L);
    Varve.restore(repository, dir.resolve("accounts"), 1);
    try (Varve accounts = Varve.open(dir.resolve("accounts"))) {
      assertThat(accounts.get(key(1))).isEqualTo(Rig.randomBytes(1, 9000));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCrashAtAnyStepOfBackingUpOrPruningLeavesEveryListedBackupWhole(
      SimulatedDisk.FileSystem fileSystem) {
    Rig rig = new Rig(new SimulatedDisk(fileSystem));
    Random random = new Random(1);
    List<SimulatedDisk> crashes = new ArrayList<>();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      Rig.load(db, 100, 40);
      db.backup(REPOSITORY);
      db.put(key(1), Rig.randomBytes(1, 9000));
      db.compact();
      rig.disk.observe(
          operation -> {
            if (operation.changesDisk()) {
              crashes.addAll(
                  List.of(
                      rig.disk.afterKill(),
                      rig.disk.afterPowerLoss(random),
                      rig.disk.afterPowerLoss(random)));
            }
          });
      db.backup(REPOSITORY);
      try (Varve restored = restore(rig.disk.afterPowerLoss(random))) {
        assertThat(Rig.entries(restored)).hasSize(101);
      }
      keepLast(rig.disk, 1);
      rig.disk.observe(operation -> {});
    }
    for (SimulatedDisk crashed : crashes) {
      try (Varve restored = restore(crashed.afterKill())) {
        assertThat(Rig.entries(restored).size()).isIn(100, 101);
      }
      try (Varve db = new Rig(crashed).open(Varve.builder())) {
        db.backup(REPOSITORY);
      }
      try (Varve restored = restore(crashed.afterPowerLoss(random))) {
        assertThat(Rig.entries(restored)).hasSize(101);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IO_ERROR", "NO_SPACE"})
  void aStoreThatHasFailedIsBackedUpWithWhatOnlyItsMemtablesHave(Operation.Fate fate) {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED).memtableBytes(16 << 10));
    Rig.load(db, 100, 100);
    rig.disk.decideBy(
        operation ->
            operation.changesDisk() && operation.path().startsWith(Rig.DIR)
                ? fate
                : Operation.Fate.SUCCEED);
    db.deleteRange(KeyRange.until(key(50)));
    assertThatThrownBy(
            () ->
                IntStream.range(0, 1000)
                    .forEach(
                        i ->
                            db.write(
                                new WriteBatch().put(key(2 * i + 1), value(i)).add(key(0), 1))))
        .hasMessageContaining("(simulated)");
    db.backup(REPOSITORY);
    try (Varve restored = restore(rig.disk)) {
      assertThat(Rig.entries(restored)).isEqualTo(Rig.entries(db)).hasSizeGreaterThan(200);
    }
  }

  @Test
  void damageInTheStoreIsNotCopiedAndDamageInTheRepositoryIsNamedAndMended() {
    SmallStore store = new SmallStore(false);
    for (Path file :
        store.dataFiles().stream().filter(file -> !file.endsWith("MANIFEST")).toList()) {
      byte[] bytes = store.rig.disk.contents(file);
      bytes[bytes.length / 3] ^= 1;
      try (Varve db = store.with(file, bytes).open(SmallStore.settings())) {
        assertThatThrownBy(() -> db.backup(REPOSITORY))
            .isInstanceOf(CorruptionException.class)
            .hasMessageContaining(file.toString());
      }
    }
    try (Varve db = store.rig.open(SmallStore.settings())) {
      db.backup(REPOSITORY);
    }
    for (String part : List.of("objects", "backups")) {
      for (String name : store.rig.disk.list(REPOSITORY.resolve(part))) {
        Path file = REPOSITORY.resolve(part).resolve(name);
        byte[] bytes = store.rig.disk.contents(file);
        bytes[bytes.length / 2] ^= 1;
        Rig damaged = store.with(file, bytes);
        try (BackupRepository backups = repository(damaged.disk)) {
          assertThatThrownBy(backups::verify)
              .isInstanceOf(CorruptionException.class)
              .hasMessageContaining(name);
          assertThatThrownBy(
                  () ->
                      backups.restore(
                          1,
                          new StoreDirectory(damaged.disk, Path.of("/restored")),
                          Varve.builder().tableSettings()))
              .hasMessageContaining(name);
        }
        damaged.disk.delete(file);
        try (Varve db = damaged.open(SmallStore.settings())) {
          db.backup(REPOSITORY);
        }
        try (Varve restored = restore(damaged.disk)) {
          assertThat(Rig.entries(restored)).isEqualTo(store.model.entries());
        }
      }
    }
  }

  @Test
  @Timeout(120)
  void backupsOfSeveralThreadsTakeTurnsBesideWritesAndPruning() {
    Path repository = dir.resolve("repository");
    try (Varve db =
        Varve.builder()
            .durability(Durability.UNLOGGED)
            .memtableBytes(32 << 10)
            .open(dir.resolve("store"))) {
      Threads.run(
          3,
          thread -> {
            for (int round = 1; round <= 4; round++) {
              IntStream.range(0, 500 * round).forEach(i -> db.put(key(3 * i + thread), value(i)));
              db.backup(repository);
              Varve.keepLastBackups(repository, 2);
            }
          });
    }
    assertThat(Varve.restore(repository, dir.resolve("restored")).id()).isEqualTo(12);
    try (Varve restored = Varve.open(dir.resolve("restored"))) {
      assertThat(Rig.entries(restored)).hasSize(6000);
    }
  }
}
