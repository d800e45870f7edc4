package dev.varve.bench;

import static java.nio.charset.StandardCharsets.UTF_16;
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
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.harness.Proportion;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import dev.varve.bench.report.ResultDirectory;
import dev.varve.cli.io.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Tag;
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
            .parse(Files.newBufferedReader(results().resolve(command + ".csv")))) {
      return parser.getRecords();
    }
  }

  /** The directory that the last run named. */
  private Path results() {
    return Path.of(
        err.toString().replaceAll("(?s).*(results are|finished is) in ([^\\n]*)\\n.*", "$2"));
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
    assertThat(number(rows.get(0), "blocks read") / 40_000)
        .isCloseTo(0.75 * 4 + 0.25 * 2.5, within(0.05));
    CSVRecord bloom = rows.get(1);
    assertThat(List.of(bloom.get("lookups"), bloom.get("found"))).containsExactly("40000", "10000");
    assertThat(number(bloom, "blocks read")).isEqualTo(10_000 + number(bloom, "false positives"));
    assertThat(number(bloom, "rate %"))
        .isCloseTo(
            100 * number(bloom, "false positives") / number(bloom, "of checks"), within(1e-9))
        .isStrictlyBetween(number(bloom, "from"), number(bloom, "to"))
        .isCloseTo(number(bloom, "predicted %"), withinPercentage(10));
    assertThat(number(bloom, "bits/key")).isCloseTo(6, withinPercentage(3));
    Path first = results();
    assertThat(Files.readString(first.resolve("filters.html")))
        .containsSubsequence(
            "<svg", " ± ", "times fewer", "<table>", "Commit: ", "Hardware: ", "&lt;b&gt;keys")
        .doesNotContain("<b>", "src=", "href=");
    assertThat(Files.readAllLines(first.resolve("samples.csv"))).hasSize(1 + 2 * 3);
    assertThat(first.resolve("wasted-reads-4-runs.svg"))
        .content()
        .contains(
            "the bound", "commit " + bloom.get("Commit"), "Varve " + bloom.get("Varve version"));

    // The same seed gives the same counts, in another directory.
    assertThat(
            measure("filters", "--bits 6 --kinds bloom --runs 4 --absent 75 --forks 2 --keys", keys)
                .get(1)
                .get("false positives"))
        .isEqualTo(bloom.get("false positives"));
    assertThat(results()).isNotEqualTo(first);
    assertThat(Files.readAllLines(results().resolve("samples.csv"))).hasSize(1 + 2 * 2 * 3);
  }

  @Test
  @Tag("full")
  void bothEnginesSkipTheirRunsInAnEmptyPrefixScan() throws IOException {
    List<CSVRecord> rows =
        measure(
            "filters",
            "--entries 20000 --bits 10 --kinds ribbon,rocksdb_ribbon --runs 3 --prefix-bytes 14");
    assertThat(rows)
        .extracting(row -> row.get("filter"))
        .containsExactly("off", "ribbon 10", "rocksdb off", "rocksdb_ribbon 10");
    for (int off : new int[] {0, 2}) {
      assertThat(number(rows.get(off), "blocks read"))
          .isGreaterThan(2 * number(rows.get(off), "lookups"));
      assertThat(number(rows.get(off + 1), "blocks read"))
          .isLessThan(0.05 * number(rows.get(off), "lookups"));
      assertThat(number(rows.get(off + 1), "of checks"))
          .isGreaterThan(2 * number(rows.get(off), "lookups"));
    }
  }

  @Test
  void aRunThatOnlyCountsShowsWhatARangeFilterSaves() throws IOException {
    List<CSVRecord> rows =
        measure("filters", "--entries 20000 --bits 10 --runs 3 --scans --count-only");
    assertThat(rows).extracting(row -> row.get("filter")).containsExactly("off", "range 10");
    assertThat(rows).extracting(row -> row.get("ns")).containsOnly("");
    assertThat(number(rows.get(0), "blocks read"))
        .isGreaterThan(2.9 * number(rows.get(0), "lookups"));
    assertThat(number(rows.get(1), "blocks read")).isZero();
    assertThat(results().resolve("times.svg")).doesNotExist();
    assertThat(results().resolve("blocks.svg"))
        .content()
        .contains("0 ± ")
        .doesNotContain("meaningless");
    assertThat(results().resolve("blocks-figure.svg"))
        .content()
        .contains("range 10")
        .doesNotContain("commit", "font-size=\"15\"");
  }

  @Test
  void uniformBitsWasteMoreReadsOnASettledTree() throws IOException {
    String options =
        "--entries 170000 --bits 6 --kinds bloom --runs settled --absent 100 --count-only";
    double shared = number(measure("filters", options).get(1), "false positives");
    assertThat(number(measure("filters", options + " --uniform").get(1), "false positives"))
        .isGreaterThan(1.1 * shared);
  }

  @Test
  void rangesGivesTheLossesToo() throws IOException {
    List<CSVRecord> rows = measure("ranges", "--entries 20000 --bits 10");
    assertThat(rows).hasSize(12);
    for (CSVRecord row : rows.subList(6, 12)) {
      assertThat(number(row, "rate %"))
          .isBetween(
              row.get("ranges").startsWith("un") ? 0.2 : 99,
              row.get("ranges").startsWith("un") ? 1.0 : 100);
    }
  }

  @Test
  void aRunThatFailsKeepsWhatItFinishedAndMarksAMeaninglessFigure() {
    CommandLine command =
        new CommandLine(new BenchMain())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err, true));
    command.parseArgs("filters");
    Grid grid = new Grid(List.of("ns"));
    BarChart chart = BarChart.ofTimes("times", "Times");
    ResultDirectory directory =
        new ResultDirectory(
            command.getSubcommands().get("filters").getCommandSpec(),
            dir,
            new Harness(new Pace(), dir, new PrintWriter(err)),
            () -> new Report("A run", List.of(), grid, List.of(chart)));
    assertThatThrownBy(
            () ->
                directory.record(
                    () -> {
                      Measurement wild = new Measurement(36_501, 428_414, Map.of());
                      grid.add(List.of(Cell.of(wild)));
                      chart.add("cold", "bloom", wild, false);
                      throw new IOException("No space left on device");
                    }))
        .hasMessage("No space left on device");
    assertThat(results().resolve("filters.html"))
        .content()
        .contains("stopped early: No space left on device");
    assertThat(results().resolve("times.svg"))
        .content()
        .contains("36,501 ± 428,414 (meaningless)")
        .doesNotContain("height=\"17\"");
  }

  /** The example of Newcombe's comparison of intervals (1998), and one for no count at all. */
  @Test
  void theIntervalIsWilsons() {
    assertThat(new Proportion(81, 263, 1).low()).isCloseTo(0.2553, within(1e-4));
    assertThat(new Proportion(162, 526, 0.5).high()).isCloseTo(0.3662, within(1e-4));
    assertThat(new Proportion(0, 20, 1).high()).isCloseTo(0.1611, within(1e-4));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("full")
  void filtersMeasuresAColdCopyOfAStoreWithItsKeyspaces() throws IOException {
    Path store = dir.resolve("store");
    try (Varve db = Varve.builder().durability(Durability.LOGGED).open(store)) {
      IntStream.range(0, 5000)
          .forEach(
              i -> db.keyspace("part " + i % 2).put(("k" + i).getBytes(UTF_8), new byte[i % 50]));
    }
    byte[] manifest = Files.readAllBytes(store.resolve("MANIFEST"));
    assertThat(
            measure(
                "filters",
                "--cold --absent 0 --kinds rocksdb_bloom --bits 9 --runs settled --store",
                store))
        .extracting(row -> row.get("filter") + " " + row.get("found"))
        .containsExactly("off 5000", "as stored 5000", "rocksdb off 5000", "rocksdb_bloom 9 5000");
    assertThat(store.resolve("MANIFEST")).hasBinaryContent(manifest);
  }

  @Test
  @Tag("full")
  void peersRunsEveryEngineAndGivesRatios() throws IOException {
    List<CSVRecord> rows =
        measure(
            "peers", "--entries 3000 --keys url --work seek --peers rocks_point,rocks_mmap,lmdb");
    assertThat(List.of("Varve", "RocksDB point", "RocksDB mmap", "LMDB"))
        .allSatisfy(engine -> assertThat(number(rows.get(0), engine + " error")).isPositive());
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
  @Tag("full")
  void peersTimesAStartAndFirstGetsAndRunsMvStore() throws IOException {
    List<CSVRecord> rows =
        measure("peers", "--entries 3000 --loads 1 --work start,first,seek --peers mvstore");
    assertThat(rows)
        .filteredOn(row -> row.get("work").matches("(open|seek).*"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(number(row, "MVStore")).isPositive());
    assertThat(rows)
        .filteredOn(row -> row.get("work").startsWith("first gets"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(number(row, "Varve")).isPositive());
  }

  @Test
  @Tag("full")
  void peersMeasuresAUsersRecordsAndNamesALineWithoutATab() throws IOException {
    Path file =
        Files.write(
            dir.resolve("records"),
            IntStream.range(0, 2000).mapToObj(i -> i + "\tcaf\u00e9 " + i % 7).toList(),
            UTF_16);
    assertThat(measure("peers", "--loads 1 --peers varve --encoding UTF-16 --records", file))
        .extracting(row -> row.get("work"))
        .contains("records 1: disk", "records 1: get", "records 1, Zstd: scan");

    Files.writeString(file, "a\t1\nb 2\n");
    assertThat(run("peers --out", dir, "--records", file)).isEqualTo(2);
    assertThat(err.toString()).contains("line 2: there is no tab");
  }

  @Test
  @Tag("full")
  void libraryMeasuresEveryFilterAtAboutTheRateAskedFor() throws IOException {
    assertThat(measure("library", "--keys 20000 --rate 0.1"))
        .hasSize(16)
        .allSatisfy(
            row ->
                assertThat(number(row, "false positive %"))
                    .as(row.get("filter"))
                    .isBetween(0.2, 13.0));
  }

  @Test
  @Tag("full")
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
