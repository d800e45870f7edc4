package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.base.FormatStamp;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.UnsupportedFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    assertThat(store.dataFiles()).hasSize(4);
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
      assertRefused(
          store.with(file, bytes),
          UnsupportedFormatException.class,
          file + " has format version 99");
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
}
