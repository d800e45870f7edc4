package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

    assertThat(Varve.keepLastBackups(repository, 1)).containsExactly(1L, 2L, 3L, 4L);
    assertThat(repository.resolve("objects").toFile().list())
        .hasSize(Varve.verifyBackups(repository).get(0).files());
    assertThatThrownBy(() -> Varve.restore(repository, dir.resolve("d"), 2))
        .hasMessageContaining("there is no backup 2")
        .hasMessageEndingWith("[5]");
    assertThatThrownBy(() -> Varve.restore(repository, dir.resolve("a")))
        .hasMessageContaining("is not empty");
    assertThatThrownBy(() -> Varve.listBackups(dir.resolve("a")))
        .hasMessageContaining("there is no repository");
    try (Varve db = Varve.open(dir.resolve("a"))) {
      assertThatThrownBy(() -> db.backup(dir.resolve("b")))
          .hasMessageContaining("neither empty nor a repository");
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
      try (BackupRepository backups = repository(rig.disk)) {
        backups.keepLast(1);
      }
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
