package dev.varve;

import static dev.varve.Rig.key;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Compression;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.testkit.Samples;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
  private static final int RECORDS = 3000;

  private static VarveBuilder settings(Compression compression) {
    return Varve.builder().manualCompaction().compression(compression);
  }

  private static List<Entry> records() {
    Random random = new Random(1);
    return IntStream.range(0, RECORDS)
        .mapToObj(i -> new Entry(key(i), Samples.record(random)))
        .toList();
  }

  private static Rig storeOfRecords(Compression compression) {
    Rig rig = new Rig();
    try (Varve db = rig.open(settings(compression).durability(Durability.UNLOGGED))) {
      records().forEach(entry -> db.put(entry.key(), entry.value()));
    }
    return rig;
  }

  /** Without a dictionary, a block of three records cannot be smaller than one of them. */
  @ParameterizedTest
  @CsvSource({"NONE, 1, 1.1", "LZ4, 0.05, 0.22", "ZSTD, 0.03, 0.11"})
  void similarRecordsShrinkByADictionaryAndCompactChangesTheKind(
      Compression compression, double least, double most) {
    Rig rig = storeOfRecords(compression);
    double plain = records().stream().mapToInt(entry -> entry.value().length).sum();
    assertThat(rig.tableBytesOnDisk() / plain).isBetween(least, most);
    // No dictionary fits in this budget.
    try (Varve db = rig.open(settings(Compression.NONE).memoryBudget(32 << 10))) {
      assertThat(Rig.entries(db)).isEqualTo(records());
      assertThat(db.get(key(77))).isEqualTo(records().get(77).value());
      db.verify();
      db.compact();
      assertThat(rig.tableBytesOnDisk() / plain).isGreaterThan(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LZ4", "ZSTD"})
  void damageToADictionaryOrToThePropertiesLosesNoRecordAndVerifyFindsIt(Compression compression) {
    Rig intact = storeOfRecords(compression);
    Path table = intact.files(".sst").get(0);
    int size = intact.disk.contents(table).length;
    for (int at : new int[] {16, 100, size - 600, size - 30}) {
      Rig rig = new Rig(intact.disk.afterKill());
      byte[] bytes = rig.disk.contents(table);
      bytes[at] ^= 1;
      rig.disk.overwrite(table, bytes);

      try (Varve db = rig.open(settings(compression))) {
        assertThatThrownBy(db::verify).hasMessageContaining(table + " is damaged");
        if (at < size - 30) {
          assertThat(Rig.entries(db)).isEqualTo(records());
        }
      }
      Varve.builder().salvage(Rig.DIR, Path.of("/copy"), rig.disk);
      assertThat(Rig.entries(Varve.builder().open(Path.of("/copy"), rig.disk, rig.scheduler)))
          .isEqualTo(records());
    }
  }

  /** A class path on which zstd-jni loads but lacks a method, as its old versions do. */
  private static String withOldZstd(String classPath, Path dir) throws IOException {
    String name = "com/github/luben/zstd/ZstdCompressCtx.class";
    Path patched = dir.resolve(name);
    Files.createDirectories(patched.getParent());
    try (InputStream in = ClassLoader.getSystemResourceAsStream(name)) {
      String bytes = new String(in.readAllBytes(), ISO_8859_1);
      Files.writeString(patched, bytes.replace("setMagicless", "notYetThere_"), ISO_8859_1);
    }
    return dir + File.pathSeparator + classPath;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withoutAWorkingLibraryZstdIsRefusedByNameAndNothingIsChanged(boolean old, @TempDir Path dir)
      throws Exception {
    byte[] large = new byte[50_000];
    try (Varve db = settings(Compression.ZSTD).open(dir.resolve("table"))) {
      db.put(key(1), key(1));
    }
    try (Varve db = settings(Compression.ZSTD).open(dir.resolve("live"))) {
      db.put(key(1), large);
      Files.createDirectory(dir.resolve("log"));
      for (String name : List.of("MANIFEST", "000001.log")) {
        Files.copy(dir.resolve("live").resolve(name), dir.resolve("log").resolve(name));
      }
    }
    try (Varve db = settings(Compression.ZSTD).open(dir.resolve("plain"))) {
      db.put(key(0), Arrays.copyOf(Rig.randomBytes(1, 2 << 20), 3 << 20));
    }
    try (Varve db = settings(Compression.LZ4).open(dir.resolve("plain"))) {
      db.compact(); // It no longer needs Zstd.
    }
    settings(Compression.ZSTD).open(dir.resolve("empty")).close();
    List<String> options = List.of("--enable-native-access=ALL-UNNAMED");
    List<String> command = new ArrayList<>(ChildJvm.command(options, WithoutZstd.class, dir));
    command.set(
        2,
        old
            ? withOldZstd(command.get(2), dir.resolve("classes"))
            : Arrays.stream(command.get(2).split(File.pathSeparator, -1))
                .filter(jar -> !jar.contains("zstd-jni"))
                .collect(Collectors.joining(File.pathSeparator)));

    assertThat(ChildJvm.run(command).lines())
        .hasSize(7)
        .allMatch(line -> line.contains("com.github.luben:zstd-jni"));
    assertThat(dir.resolve("copy")).doesNotExist();
    try (Varve db = Varve.open(dir.resolve("log"))) {
      assertThat(db.get(key(1))).isEqualTo(large);
    }
  }

  static final class WithoutZstd {
    private WithoutZstd() {}

    public static void main(String[] args) {
      Path dir = Path.of(args[0]);
      System.out.println(catchThrowable(() -> Varve.builder().compression(Compression.ZSTD)));
      for (String store : List.of("table", "log", "empty")) {
        System.out.println(catchThrowable(() -> Varve.open(dir.resolve(store))));
        System.out.println(
            catchThrowable(() -> Varve.salvage(dir.resolve(store), dir.resolve("copy"))));
      }
      Varve.builder().compression(Compression.NONE).open(dir.resolve("empty")).close();
      try (Varve db = Varve.open(dir.resolve("plain"))) {
        assertThat(db.get(key(0))).hasSize(3 << 20);
        records().forEach(entry -> db.put(entry.key(), entry.value()));
        db.put(key(1), new byte[50_000]);
      }
    }
  }
}
