package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.SalvageReport;
import dev.varve.base.FormatStamp;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import dev.varve.testkit.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Directories that must be refused, and left as they are. */
class OpeningFaultsTest {
  @TempDir Path dir;

  private static void assertRefused(Rig rig, Class<?> error, String message) {
    Map<Path, String> before = rig.image();
    assertThatThrownBy(() -> rig.open(SmallStore.settings()))
        .isInstanceOf(error)
        .hasMessageContaining(message);
    assertThat(rig.image()).isEqualTo(before);
    assertThat(rig.disk.openHandles()).isZero();
  }

  @Test
  void aMissingOrEmptyManifestTableOrLogIsNamedAndNothingChanges() {
    SmallStore store = new SmallStore(true);
    assertThat(store.dataFiles()).hasSize(10);
    for (Path file : store.dataFiles()) {
      assertRefused(store.with(file, new byte[0]), CorruptionException.class, file + " is damaged");
      Rig without = new Rig(store.rig.disk.afterKill());
      without.disk.delete(file);
      assertRefused(without, CorruptionException.class, file + " is missing");
    }
  }

  @Test
  void aFileOfANewerVersionIsRefusedByName() {
    SmallStore store = new SmallStore(true);
    for (Path file : store.dataFiles()) {
      byte[] bytes = store.rig.disk.contents(file);
      int at = file.toString().endsWith(".sst") ? bytes.length - FormatStamp.BYTES : 0;
      System.arraycopy(
          new FormatStamp(new String(bytes, at, 8, UTF_8), 99).encode(),
          0,
          bytes,
          at,
          FormatStamp.BYTES);
      if (at == 0 && !file.toString().endsWith(".blob")) {
        assertRefused(
            store.with(file, bytes),
            UnsupportedFormatException.class,
            file + " has format version 99");
      } else {
        // Opening reads no table.
        Varve db = store.with(file, bytes).open(SmallStore.settings());
        assertThatThrownBy(() -> Rig.entries(db))
            .isInstanceOf(UnsupportedFormatException.class)
            .hasMessageContaining(file + " has format version 99");
      }
    }
  }

  @Test
  void anOldManifestDoesNotMakeNewerWritesLookLikeLeftovers() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    Path manifest = Rig.DIR.resolve("MANIFEST");
    byte[] old = rig.disk.contents(manifest);
    db.put(key(1), value(1));
    Rig restored = new Rig(rig.disk.afterKill());
    restored.disk.overwrite(manifest, old);
    assertRefused(restored, CorruptionException.class, "older than the writes in 000001.log");
  }

  @Test
  void someoneElsesFolderIsLeftAloneButAFreshVolumeIsUsed() throws IOException {
    Files.createDirectory(dir.resolve("lost+found"));
    Path notes = Files.writeString(dir.resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> Varve.open(dir))
        .hasMessageContainingAll(dir.toString(), "notes.txt", "nor a Varve store");
    assertThatThrownBy(() -> Varve.open(notes)).hasMessageContaining("not a directory");
    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("lost+found", "notes.txt");
    Files.delete(notes);
    Varve.open(dir).close();
    assertThat(dir.resolve("MANIFEST")).exists();
  }

  @Test
  @Tag("slow")
  void aRefusedSecondOpenLeavesTheLockHeldAndAKillFreesIt() throws Exception {
    List<String> holder = ChildJvm.command(List.of(), Holder.class, dir);
    try (Varve db = Varve.open(dir)) {
      db.put(key(1), value(1));
      assertThatThrownBy(() -> Varve.open(dir))
          .hasMessageContaining("already open in this process");
      assertThat(ChildJvm.run(holder)).contains("already open in another process");
    }
    Process child = ChildJvm.start(holder);
    try {
      assertThat(child.inputReader(UTF_8).readLine()).isEqualTo("holding");
      assertThatThrownBy(() -> Varve.open(dir)).isInstanceOf(StoreLockedException.class);
    } finally {
      child.destroyForcibly().waitFor();
    }
    try (Varve db = Varve.open(dir)) {
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }

  static final class Holder {
    private Holder() {}

    public static void main(String[] args) throws InterruptedException {
      try {
        Varve db = Varve.open(Path.of(args[0]));
        System.out.println("holding");
        Thread.sleep(30_000);
        db.close();
      } catch (StoreLockedException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  @Test
  void aReaderVerifiesAStoreWhoseUnsyncedLogWasCutByACrash() {
    Rig crashed = new Rig();
    Varve db = crashed.open(Varve.builder().durability(Durability.LOGGED).memtableBytes(4096));
    for (int i = 0; crashed.files(".log").size() < 2; i++) {
      db.put(Rig.key(i), Rig.value(i));
    }
    Rig after = new Rig(crashed.disk.afterKill());
    Path sealed = after.files(".log").get(0);
    after.disk.overwrite(sealed, Arrays.copyOf(after.disk.contents(sealed), 500));
    try (Varve reader = after.open(Varve.builder().readOnly())) {
      assertThat(reader.stats().droppedLogBytes()).isPositive();
      reader.verify();
    }
  }

  @Test
  void aTableOfASiblingStoreIsNotTakenForTheStoresOwn() {
    Rig ours = new Rig();
    Rig sibling = new Rig();
    for (Rig rig : List.of(ours, sibling)) {
      try (Varve db = rig.open(Varve.builder())) {
        db.put(key(1), value(rig.equals(ours) ? 1 : 2));
      }
    }
    Path table = ours.files(".sst").get(0);
    assertThat(sibling.disk.contents(table)).hasSameSizeAs(ours.disk.contents(table));
    ours.disk.overwrite(table, sibling.disk.contents(table));

    try (Varve db = ours.open(Varve.builder().manualCompaction())) {
      for (Runnable read :
          List.<Runnable>of(() -> db.get(key(1)), () -> Rig.entries(db), db::verify)) {
        assertThatThrownBy(read::run)
            .isInstanceOf(CorruptionException.class)
            .hasMessageContaining(table + " is damaged")
            .hasMessageContaining("another store");
      }
    }
    SalvageReport report = Varve.builder().salvage(Rig.DIR, Path.of("/copy"), ours.disk);
    assertThat(report.entries()).isZero();
    assertThat(report.losses()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {".DS_Store", ".gitkeep", "Thumbs.db", "desktop.ini"})
  void whatSystemsLeaveInAFolderDoesNotMakeItSomeoneElses(String name) throws IOException {
    Path backup = Files.createDirectories(dir.resolve("store/backup"));
    Files.writeString(backup.resolve(name), "theirs");
    Path store = Files.createDirectories(dir.resolve("other"));
    Files.writeString(store.resolve(name), "theirs");
    try (Varve db = Varve.open(store)) {
      db.checkpoint(backup);
    }
    assertThat(List.of(store.resolve(name), backup.resolve(name)))
        .allSatisfy(file -> assertThat(file).hasContent("theirs"));
  }

  /** Some have the names that the store's next files would get. */
  @Test
  void strayFilesInAStoreAreNeverDeletedOrOverwritten() throws IOException {
    Varve.open(dir).close();
    List<String> strays =
        List.of(
            "20261231.log", "000001.log", "000002.sst", "000005.log", "999999.sst", "notes.txt");
    for (String name : strays) {
      Files.writeString(dir.resolve(name), "a line that someone else wrote\n");
    }
    Files.createFile(dir.resolve("20270101.log"));
    Path empty = Files.createFile(dir.resolve("010125.log"));
    Path zeros = Files.write(dir.resolve("000777.sst"), new byte[100]);
    Files.createDirectory(dir.resolve("000003.sst"));

    for (int round = 0; round < 3; round++) {
      try (Varve db = Varve.open(dir)) {
        db.put(key(round), value(round));
        db.compact();
        db.verify();
        assertThat(List.of(empty, zeros)).allSatisfy(file -> assertThat(file).exists());
        assertThat(Rig.entries(db)).hasSize(round + 1);
      }
    }
    assertThat(strays)
        .allSatisfy(
            name -> assertThat(dir.resolve(name)).hasContent("a line that someone else wrote"));
    assertThat(dir.resolve("20270101.log")).exists();
    assertThat(dir.resolve("000003.sst")).isDirectory();
  }

  @Test
  void whatAKillLeavesUnfinishedIsDeleted() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED));
    Rig.load(db, 3000, Integer.MAX_VALUE);
    List<SimulatedDisk> moments = new ArrayList<>();
    rig.disk.observe(operation -> moments.add(rig.disk.afterKill()));
    db.flush();

    assertThat(moments).hasSizeGreaterThan(5);
    for (SimulatedDisk disk : moments) {
      Rig after = new Rig(disk);
      assertThat(after.open(Varve.builder()).tables()).hasSameSizeAs(after.files(".sst"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "RocksDB, 000004.log 000008.sst CURRENT IDENTITY LOCK LOG MANIFEST-000005 OPTIONS-000007",
    "LevelDB, 000003.log 000005.ldb CURRENT LOCK MANIFEST-000002",
    "Pebble, 000002.log LOCK MANIFEST-000001 OPTIONS-000003 marker.manifest.000001.MANIFEST-000001",
    "Badger, 000001.sst 000001.vlog KEYREGISTRY LOCK MANIFEST",
    "LMDB, data.mdb lock.mdb"
  })
  void anotherEnginesStoreIsNamedAndLeftAlone(String engine, String files, @TempDir Path copy)
      throws IOException {
    for (String name : files.split(" ", -1)) {
      Files.writeString(dir.resolve(name), "bytes in the format of another engine");
    }
    for (Runnable call :
        List.<Runnable>of(
            () -> Varve.open(dir),
            () -> Varve.builder().readOnly().open(dir),
            () -> Varve.salvage(dir, copy))) {
      assertThatThrownBy(call::run)
          .isExactlyInstanceOf(VarveException.class)
          .hasMessageContaining("holds a " + engine);
    }
    assertThat(dir.toFile().list()).containsExactlyInAnyOrder(files.split(" ", -1));
  }
}
