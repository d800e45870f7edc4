package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.KeyRange;
import dev.varve.api.WriteBatch;
import dev.varve.base.Keys;
import dev.varve.base.StoredEntry;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.layout.FileKind;
import dev.varve.cli.layout.Section;
import dev.varve.cli.store.Labels;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.TableDump;
import dev.varve.sstable.TableSection;
import dev.varve.testkit.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InspectTest {
  @TempDir Path temp;
  Path data;

  /** Leaves a table of several blocks, a log of three records, and a manifest that lists both. */
  @BeforeEach
  void build() throws IOException {
    data = Files.createDirectory(temp.resolve("data"));
    try (Varve db = Varve.open(temp.resolve("live"))) {
      WriteBatch batch = new WriteBatch();
      IntStream.range(0, 200)
          .forEach(i -> batch.put(KeyGenerator.key(i).repeat(2).getBytes(UTF_8), new byte[3]));
      db.write(batch);
      db.flush();
      db.put("a".getBytes(UTF_8), "1".getBytes(UTF_8), Duration.ofDays(1));
      db.deleteRange(KeyRange.prefix("b".getBytes(UTF_8)));
      db.write(new WriteBatch().delete("c".getBytes(UTF_8)).put("d".getBytes(UTF_8), new byte[0]));
      for (String name : List.of("000002.sst", "000003.log", "MANIFEST")) {
        Files.copy(temp.resolve("live").resolve(name), data.resolve(name));
      }
    }
  }

  private static List<Section> sections(Path path) {
    List<Section> sections = new ArrayList<>();
    try (ReadableFile file = new LocalDisk().open(path, false)) {
      FileKind.of(file).describe(file, Labels.NAMELESS, sections::add);
      long end = 0;
      for (Section section : sections) {
        assertThat(section.offset()).as("%s", section).isEqualTo(end);
        end += section.length();
      }
      assertThat(end).isEqualTo(file.size());
    }
    return sections;
  }

  @Test
  void namesWhatIsInEachFile() {
    assertThat(Result.of("inspect", data.resolve("000002.sst")).ok())
        .containsSubsequence(
            "a table of",
            "data block",
            "index partition",
            "top index",
            "Bloom",
            "200 keys",
            "VarveSST");
    assertThat(Result.of("inspect", data.resolve("000003.log"), "--entries").ok())
        .containsSubsequence(
            "VarveLog",
            "\"a\" = \"1\" until",
            "\"b\" up to \"c\" deleted",
            "a batch of 2",
            "\"d\" = \"\"");
    assertThat(Result.of("inspect", data.resolve("MANIFEST")).ok())
        .containsSubsequence(
            "header",
            "an empty store",
            "adds L0 000002.sst",
            "#200",
            "removes 000001.log",
            "new writes go to 000003.log");
  }

  @Test
  void showsRangeTombstonesWithAndWithoutEntries() {
    Path store = temp.resolve("ranges");
    List<Path> tables;
    try (Varve db = Varve.builder().manualCompaction().open(store)) {
      Stream.of("a1", "m1").forEach(key -> db.put(key.getBytes(UTF_8), new byte[0]));
      db.flush();
      db.deleteRange(KeyRange.prefix("a".getBytes(UTF_8)));
      db.put("d".getBytes(UTF_8), new byte[0]);
      db.flush();
      db.deleteRange(KeyRange.prefix("m".getBytes(UTF_8)));
      db.flush();
      tables = db.tables().stream().map(table -> store.resolve(table.name())).toList();
    }
    assertThat(sections(tables.get(0)))
        .extracting(Section::name)
        .containsExactly(
            "stamp", "range tombstones", "index partition", "top index", "properties", "footer");
    assertThat(Result.of("inspect", tables.get(1), "--entries").ok())
        .containsSubsequence(
            "points to 1 block\n",
            "1 deleted range",
            "#3 \"a\" up to \"b\" deleted",
            "points to 1 block of range tombstones",
            "1 key, 0 tombstones, 1 range tombstone");
  }

  @Test
  void sumsUpALargeEditAndListsItOnRequest() {
    Path store = temp.resolve("merged");
    try (Varve db = Varve.open(store)) {
      for (String key : List.of("a", "b")) {
        db.put(key.getBytes(UTF_8), new byte[0]);
        db.flush();
      }
      db.compact();
    }
    assertThat(Result.of("inspect", store.resolve("MANIFEST")).ok())
        .contains("removes 2 tables; adds L6")
        .doesNotContain("removes 000002.sst");
    assertThat(Result.of("inspect", store.resolve("MANIFEST"), "--entries").ok())
        .contains("removes 000002.sst", "removes 000004.sst");
  }

  @Test
  void readsTheFilesOfFormat1() {
    Path old = Path.of("../engine/src/test/fixtures/format-1");
    for (String name : List.of("000003.sst", "000008.log", "MANIFEST")) {
      assertThat(sections(old.resolve(name))).noneMatch(Section::damaged);
    }
    assertThat(Result.of("inspect", old.resolve("000003.sst")).ok())
        .contains("VarveSST, format 1")
        .doesNotContain("stamp");
    assertThat(Result.of("inspect", old.resolve("MANIFEST"), "--entries").ok())
        .containsSubsequence(
            "format 1", "3 tables", "range tombstones", "000008.log", "L6 000003.sst", " deleted");
  }

  @Test
  void theIndexShownIsTheOneThatLeadsToTheBlocks() {
    List<TableSection> pieces = new ArrayList<>();
    try (ReadableFile file = new LocalDisk().open(data.resolve("000002.sst"), false)) {
      TableDump.run(file, (offset, length, piece) -> pieces.add(piece));
    }
    List<TableSection.Block> blocks =
        pieces.stream()
            .filter(TableSection.Block.class::isInstance)
            .map(TableSection.Block.class::cast)
            .toList();
    List<TableSection.Pointer> pointers =
        ((TableSection.Index) pieces.get(1 + blocks.size())).pointers();
    assertThat(pointers).hasSameSizeAs(blocks).hasSizeGreaterThan(2);
    byte[] previous = {};
    for (int i = 0; i < blocks.size(); i++) {
      List<StoredEntry> entries = blocks.get(i).entries();
      assertThat(Keys.compare(previous, entries.get(0).key())).isNegative();
      previous = pointers.get(i).boundary();
      assertThat(Keys.compare(entries.get(entries.size() - 1).key(), previous)).isNotPositive();
    }
    assertThat(blocks.stream().mapToInt(block -> block.entries().size()).sum()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"000002.sst", "000003.log", "MANIFEST"})
  void everyByteIsAccountedForAndEveryFlipIsShown(String name) throws IOException {
    Path file = data.resolve(name);
    byte[] whole = Files.readAllBytes(file);
    assertThat(sections(file)).noneMatch(Section::damaged);
    for (int at = 0; at < whole.length; at += at < whole.length - 400 ? 7 : 1) {
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << (at % 8));
      Files.write(file, flipped);
      assertThat(sections(file)).as("a flip at %d", at).anyMatch(Section::damaged);
      Files.write(file, Arrays.copyOf(whole, at));
      assertThat(name.endsWith("log") || sections(file).stream().anyMatch(Section::damaged))
          .as("cut at %d", at)
          .isTrue();
    }
  }

  @Test
  void goesOnAfterDamageAndTellsItFromATornTail() throws IOException {
    Path log = data.resolve("000003.log");
    byte[] bytes = Files.readAllBytes(log);
    bytes[40] ^= 1;
    Files.write(log, Arrays.copyOf(bytes, bytes.length - 1));
    assertThat(Result.of("inspect", log).ok())
        .containsSubsequence(
            "DAMAGED", "was synced", "not replayed", "torn tail", "2 sections could not be read");

    Path table = data.resolve("000002.sst");
    bytes = Files.readAllBytes(table);
    Files.write(table, Arrays.copyOf(bytes, bytes.length - 10));
    assertThat(Result.of("inspect", table).ok())
        .containsSubsequence("data block", "\"ant-", "other block", "DAMAGED");
  }

  @Test
  void refusesWhatIsNoFileOfAStore() throws IOException {
    Result.of("inspect", data).assertRefused("is not a file");
    Result.of("inspect", data.resolve("x.sst")).assertRefused("there is no file");
    Result.of("inspect", Files.writeString(temp.resolve("server.log"), "hello, this is some text"))
        .assertRefused("not a Varve table");
    Result.of("inspect", Files.copy(data.resolve("000003.log"), temp.resolve("copy")))
        .assertRefused("number");
  }

  @Test
  void aBlobFileItsReferenceAndADictionaryAreShownAndTheCommandKeepsAStoresCompression()
      throws IOException {
    Path store = temp.resolve("large");
    Random random = new Random(1);
    Path rows =
        Files.write(
            temp.resolve("rows.tsv"),
            IntStream.range(0, 5000)
                .mapToObj(
                    i ->
                        (10_000 + i)
                            + "\t"
                            + (i == 7
                                ? "x".repeat(9000)
                                : new String(Samples.record(random), UTF_8).replace('"', '_')))
                .toList());
    Result.of("load", store, rows, "--no-header", "--compression", "zstd").ok();
    Result.of("compact", store).ok();

    Path table =
        store.resolve(
            Result.of("explain", store, "10007", "--json").json().at("/steps/1/place").asText());
    Path blobs =
        store.resolve(
            Result.of("explain", store, "10007", "--json").json().at("/steps/1/blobFile").asText());
    assertThat(Result.of("inspect", table, "--entries").ok())
        .contains(
            "for ZSTD",
            "\"10007\" = 9,000 bytes at 16 in " + blobs.getFileName(),
            "in 1 blob file");
    assertThat(Result.of("inspect", blobs).ok())
        .contains("a blob file of", "a value of 9,000 bytes");
    assertThat(Result.of("stats", store).ok()).contains("large values");

    byte[] bytes = Files.readAllBytes(blobs);
    bytes[bytes.length - 1] ^= 1;
    Files.write(blobs, bytes);
    assertThat(Result.of("inspect", blobs).ok()).contains("DAMAGED: the checksum does not match");
    Result.of("verify", store).assertRefused(blobs + " is damaged at offset 16");
  }
}
