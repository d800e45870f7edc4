package dev.varve.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.KeyShape;
import dev.varve.bench.data.Mix;
import dev.varve.cli.io.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;

/** The commands, on tiny data. Nothing here asserts a time. */
class BenchTest {
  @TempDir Path dir;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(String words, Object... more) {
    String[] args =
        Stream.concat(Stream.of(words.split(" ")), Stream.of(more).map(String::valueOf))
            .toArray(String[]::new);
    return Program.run(
        new CommandLine(new BenchMain()), new PrintWriter(out), new PrintWriter(err), args);
  }

  private List<CSVRecord> measure(String command, String options, Object... more)
      throws IOException {
    Object[] rest =
        Stream.concat(Stream.of(more), Stream.of("--out", dir, "--dir", "target")).toArray();
    assertThat(run(command + " --iterations 3 --iteration-ms 10 " + options, rest))
        .as("%s", err)
        .isZero();
    try (var parser =
        CSVFormat.DEFAULT
            .builder()
            .setHeader()
            .get()
            .parse(Files.newBufferedReader(dir.resolve(command + ".csv")))) {
      return parser.getRecords();
    }
  }

  private static double number(CSVRecord row, String column) {
    return Double.parseDouble(row.get(column));
  }

  @Test
  void filtersReportsWhatTheProbesDid() throws IOException {
    Path keys =
        Files.write(
            dir.resolve("<b>keys"), IntStream.range(0, 30_000).mapToObj(i -> "k" + i).toList());
    List<CSVRecord> rows =
        measure("filters", "--bits 6 --kinds bloom --runs 4 --absent 75 --keys", keys);

    assertThat(rows).extracting(row -> row.get("filter")).containsExactly("off", "bloom 6");
    assertThat(number(rows.get(0), "blocks/get")).isCloseTo(0.75 * 4 + 0.25 * 2.5, within(0.05));
    CSVRecord bloom = rows.get(1);
    assertThat(number(bloom, "hit %")).isCloseTo(25, within(0.5));
    assertThat(number(bloom, "false positive %"))
        .isCloseTo(number(bloom, "predicted %"), withinPercentage(10));
    assertThat(number(bloom, "filter KiB")).isCloseTo(30_000 * 6 / 8 / 1024.0, withinPercentage(3));
    assertThat(Files.readString(dir.resolve("filters.html")))
        .contains("<svg", "JDK: ", "Hardware: ", "&lt;b&gt;keys")
        .doesNotContain("<b>", "src=", "href=");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void filtersMeasuresAColdCopyOfAClosedStore() throws IOException {
    Path store = dir.resolve("store");
    try (Varve db = Varve.builder().durability(Durability.LOGGED).open(store)) {
      IntStream.range(0, 5000).forEach(i -> db.put(("k" + i).getBytes(UTF_8), new byte[i % 50]));
      assertThat(run("filters --out", dir, "--store", store)).isEqualTo(2);
      assertThat(err.toString()).contains("already open");
    }
    byte[] manifest = Files.readAllBytes(store.resolve("MANIFEST"));
    assertThat(measure("filters", "--cold --absent 0 --store", store))
        .extracting(row -> row.get("filter") + " " + row.get("hit %"))
        .containsExactly("off 100.0", "as stored 100.0");
    assertThat(store.resolve("MANIFEST")).hasBinaryContent(manifest);
  }

  @Test
  void peersRunsEveryEngineAndGivesRatios() throws IOException {
    List<CSVRecord> rows =
        measure(
            "peers",
            "--entries 3000 --keys url --loads 1 --work seek --peers rocks_point,rocks_mmap,lmdb");
    CSVRecord seek = rows.get(rows.size() - 1);
    assertThat(seek.get("work")).isEqualTo("seek and read 10");
    assertThat(number(seek, "LMDB")).isPositive();
    assertThat(number(seek, "best RocksDB / Varve"))
        .isEqualTo(
            Math.min(number(seek, "RocksDB point"), number(seek, "RocksDB mmap"))
                / number(seek, "Varve"));
    assertThat(number(seek, "best RocksDB / Varve error")).isPositive();
  }

  @Test
  void peersMeasuresAUsersRecordsAndNamesALineWithoutATab() throws IOException {
    Path file =
        Files.write(
            dir.resolve("records"),
            IntStream.range(0, 2000).mapToObj(i -> i + "\tcaf\u00e9 " + i % 7).toList());
    assertThat(measure("peers", "--loads 1 --peers varve --records", file))
        .extracting(row -> row.get("work"))
        .contains("records 1: disk", "records 1: get", "records 1, Zstd: scan");

    Files.writeString(file, "a\t1\nb 2\n");
    assertThat(run("peers --out", dir, "--records", file)).isEqualTo(2);
    assertThat(err.toString()).contains("line 2: there is no tab");
  }

  @Test
  void libraryMeasuresEveryFilterAtAboutTheRateAskedFor() throws IOException {
    assertThat(measure("library", "--keys 20000 --rate 0.1"))
        .hasSize(10)
        .allSatisfy(
            row ->
                assertThat(number(row, "false positive %"))
                    .as(row.get("filter"))
                    .isBetween(0.2, 13.0));
  }

  @Test
  void theStockYcsbClientVerifiesEveryWorkload() {
    assertThat(run("ycsb --records 500 --operations 1000 --threads 2")).as("%s", err).isZero();
    assertThat(out.toString())
        .hasLineCount(7)
        .containsPattern("workload C.*VERIFY OK 1000")
        .containsPattern("workload E.*SCAN OK");
  }

  @ParameterizedTest
  @EnumSource
  void absentKeysLieBetweenPresentOnes(KeyShape shape) {
    Dataset data = new Dataset(shape, 30_000, 100);
    List<byte[]> keys =
        IntStream.range(0, data.entries())
            .boxed()
            .flatMap(i -> Stream.of(data.key(i, shape.blank()), data.absentKey(i, shape.blank())))
            .toList();
    assertThat(IntStream.range(1, keys.size()))
        .allMatch(i -> Arrays.compareUnsigned(keys.get(i - 1), keys.get(i)) < 0);
  }

  @Test
  void theShuffleHasEachNumberOnceAndAWrongValueIsNoticed() {
    assertThat(
            IntStream.range(0, 1000)
                .map(i -> Mix.shuffled(i, 1000))
                .distinct()
                .filter(i -> i < 1000))
        .hasSize(1000);
    Dataset data = new Dataset(KeyShape.DIGITS, 10, 100);
    assertThatThrownBy(() -> data.checked(1, Dataset.value(2, new byte[100])))
        .hasMessageContaining("wrong value");
  }
}
