package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a commit to the manifest costs, and how its end is read after a crash. */
class ManifestTest {
  private static final Path MANIFEST = Rig.DIR.resolve("MANIFEST");

  @Test
  void aCommitCostsWhatChangedHoweverManyTablesThereAreAndHoweverLongTheirKeys() {
    Rig rig = new Rig();
    VarveBuilder settings = Varve.builder().durability(Durability.UNLOGGED).manualCompaction();
    try (Varve db = rig.open(settings)) {
      for (int i = 0; i < 300; i++) {
        db.put(Arrays.copyOf(key(i), 2000), value(i));
        db.flush();
      }
      int before = rig.disk.contents(MANIFEST).length;
      rig.disk.observe(
          operation -> assertThat(operation.type()).isNotEqualTo(Operation.Type.RENAME));
      Rig.load(db, 100, 1);
      assertThat(before).isGreaterThan(1_000_000);
      assertThat(rig.disk.contents(MANIFEST).length - before).isBetween(100 * 50, 100 * 200);
    }
  }

  @ParameterizedTest
  @EnumSource
  void itsHistoryDoesNotGrowWithoutBound(SimulatedDisk.FileSystem fileSystem) {
    Rig rig = new Rig(new SimulatedDisk(fileSystem));
    try (Varve db = rig.open(Varve.builder())) {
      for (int i = 0; i < 500; i++) {
        db.put(key(1), value(i));
        db.compact();
        assertThat(rig.disk.contents(MANIFEST).length).isLessThan(12_000);
      }
      assertThat(rig.files(".tmp")).isEmpty();
    }
  }

  private static UUID storeId(Rig rig, Path directory) {
    return Manifest.read(new StoreDirectory(rig.disk, directory)).files().storeId();
  }

  @Test
  void theIdentityOutlastsAppendsReplacementsAndCrashesAndACheckpointHasItsOwn() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    UUID id = storeId(rig, Rig.DIR);
    assertThat(id).isNotNull();
    for (int i = 0; i < 50; i++) {
      db.put(key(1), value(i));
      db.compact();
      assertThat(storeId(rig, Rig.DIR)).isEqualTo(id);
    }
    db.checkpoint(Path.of("/copy"));
    assertThat(storeId(rig, Path.of("/copy"))).isNotNull().isNotEqualTo(id);

    Rig crashed = new Rig(rig.disk.afterPowerLoss(new Random(1)));
    crashed.open(Varve.builder()).close();
    assertThat(storeId(crashed, Rig.DIR)).isEqualTo(id);
  }

  @Test
  void commitsGoOnWhileEveryRenameIsRefused() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    AtomicInteger refused = new AtomicInteger();
    rig.disk.decideBy(
        operation ->
            operation.type() == Operation.Type.RENAME && refused.incrementAndGet() > 0
                ? Operation.Fate.IO_ERROR
                : Operation.Fate.SUCCEED);
    Rig.load(db, 200, 1);
    db.compact();

    assertThat(refused.get()).isBetween(1, 8);
    assertThat(Rig.entries(new Rig(rig.disk.afterPowerLoss(new Random(1))).open(Varve.builder())))
        .hasSize(200);
  }

  /** With no log, nothing but the manifest says that the last table belongs to the store. */
  @Test
  void inACrashedStoreAnyCutOrFlipIsDamageAndExtraBytesAreATornTail() {
    Rig rig = new Rig();
    VarveBuilder settings = Varve.builder().durability(Durability.UNLOGGED).manualCompaction();
    Rig.load(rig.open(settings), 3, 1);
    byte[] intact = rig.disk.contents(MANIFEST);

    for (SmallStore.Damage damage : SmallStore.Damage.all(intact).toList()) {
      Rig damaged = new Rig(rig.disk.afterKill());
      damaged.disk.overwrite(MANIFEST, damage.contents());
      assertThatThrownBy(() -> damaged.open(settings), "%s", damage)
          .isInstanceOf(CorruptionException.class);
      assertThat(damaged.files(".sst")).hasSize(3);
    }
    Rig torn = new Rig(rig.disk.afterKill());
    torn.disk.overwrite(MANIFEST, Arrays.copyOf(intact, intact.length + 40));
    assertThat(Rig.entries(torn.open(settings))).hasSize(3);
  }
}
