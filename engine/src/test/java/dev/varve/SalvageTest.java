package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.SalvageReport;
import dev.varve.error.StoreLockedException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalvageTest {
  private static final Path COPY = Path.of("/data/copy");

  private static SalvageReport salvage(Rig rig) {
    Map<Path, String> before = rig.image();
    SalvageReport report = SmallStore.settings().salvage(Rig.DIR, COPY, rig.disk);
    assertThat(rig.image()).isEqualTo(before);
    assertThat(rig.disk.openHandles()).isZero();
    return report;
  }

  /** The copy must be durable by the time that salvage returns. */
  private static Varve openCopy(Rig rig) {
    return SmallStore.settings().open(COPY, rig.disk.afterPowerLoss(new Random(1)), rig.scheduler);
  }

  @Test
  void whateverTheDamageEveryWrongAnswerIsOneThatTheReportWarnsOf() {
    SmallStore store = new SmallStore(true);
    int stride = Effort.of(23, 5, 1);
    for (Path file : store.dataFiles()) {
      SmallStore.Damage.all(store.rig.disk.contents(file))
          // A live log that is cut between two records is a shorter log, and shows no damage.
          .filter(
              damage ->
                  damage.offset() % stride == 0
                      && !(damage.cut() && file.toString().endsWith(".log")))
          .forEach(
              damage -> checkCopy(store, store.with(file, damage.contents()), file + " " + damage));
      Rig without = new Rig(store.rig.disk.afterKill());
      without.disk.delete(file);
      assertThat(checkCopy(store, without, file + " missing").losses())
          .extracting(SalvageReport.Loss::file)
          .containsExactly(file.getFileName().toString());
    }
  }

  private static SalvageReport checkCopy(SmallStore store, Rig rig, String what) {
    SalvageReport report = salvage(rig);
    Varve copy = openCopy(rig);
    copy.verify();
    assertThat(Rig.entries(copy)).hasSize((int) report.entries());
    for (int i = 0; i < SmallStore.KEYS; i++) {
      byte[] key = key(i);
      byte[] found = copy.get(key);
      boolean ingested = i >= 30 && i < 34;
      if (!Arrays.equals(found, store.model.get(key))) {
        assertThat(report.losses())
            .as("%s, key %s", what, i)
            .anyMatch(
                loss ->
                    loss instanceof SalvageReport.LostRecords
                        || (loss instanceof SalvageReport.LostManifest && ingested)
                        || (loss instanceof SalvageReport.LostKeys lost
                            && lost.range().contains(key)
                            && (found == null || lost.mayBeStale())));
      }
    }
    return report;
  }

  @Test
  void oneBadBlockLosesOneBlockAndABadIndexOrFooterLosesNothing() {
    Rig intact = new Rig();
    try (Varve db =
        intact.open(Varve.builder().manualCompaction().durability(Durability.UNLOGGED))) {
      Rig.load(db, 20_000, 20_000);
    }
    Path table = intact.files(".sst").get(0);
    int size = intact.disk.contents(table).length;
    // In the footer, the filter, the last index part, the first index part, and the data.
    for (int fromEnd : new int[] {1, 2000, 26_000, 38_000, size / 2}) {
      Rig rig = new Rig(intact.disk.afterKill());
      byte[] bytes = rig.disk.contents(table);
      bytes[size - fromEnd] ^= 1;
      rig.disk.overwrite(table, bytes);
      SalvageReport report = salvage(rig);
      if (fromEnd < size / 2) {
        assertThat(report).hasToString("copied 20000 entries; nothing was lost");
      } else {
        assertThat(report.entries()).isBetween(19_980L, 19_999L);
        assertThat(report.toString())
            .containsPattern("000001.sst: keys in \\[\"key1002.*, \"key1002.*\\) may be missing$");
      }
    }
  }

  @Test
  void theRecordsAfterADamagedOneAreKept() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    IntStream.range(0, 3).forEach(i -> db.put(key(i), Rig.value(i)));
    Rig crashed = new Rig(rig.disk.afterKill());
    Path log = crashed.files(".log").get(0);
    byte[] bytes = crashed.disk.contents(log);
    bytes[16 + 95] ^= 1;
    crashed.disk.overwrite(log, bytes);

    assertThat(salvage(crashed).losses())
        .containsExactly(new SalvageReport.LostRecords("000001.log", 16 + 95, 95));
    assertThat(Rig.entries(openCopy(crashed)))
        .extracting(Entry::key)
        .containsExactly(key(0), key(2));
  }

  @Test
  void refusesAnOpenStoreAndATargetThatHoldsAnything(@TempDir Path dir) {
    Path store = dir.resolve("store");
    try (Varve db = Varve.open(store)) {
      db.put(key(1), key(1));
      assertThatThrownBy(() -> Varve.salvage(store, dir.resolve("copy")))
          .isInstanceOf(StoreLockedException.class);
    }
    assertThat(Varve.salvage(store, dir.resolve("copy")).entries()).isEqualTo(1);
    assertThatThrownBy(() -> Varve.salvage(store, dir.resolve("copy")))
        .hasMessageContaining("is not empty");
    assertThatThrownBy(() -> Varve.salvage(store, store.resolve("inner")))
        .hasMessageContaining("lies inside");
    assertThatThrownBy(() -> Varve.salvage(dir, dir.resolveSibling("unused")))
        .hasMessageContaining("no tables or logs");
  }
}
