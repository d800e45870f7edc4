package dev.varve.bench.filters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.base.Limits;
import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.KeyShape;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.harness.Stores;
import dev.varve.bench.report.ResultDirectory;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.filter.kernel.RangePartition;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code varve bench filters}. */
@Command(
    name = "filters",
    description =
        "Measure gets or empty scans with and without filters, for every combination of the lists given.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve bench filters",
      "  varve bench filters --kinds bloom --bits 4,8,12 --runs 4 --absent 90 --cold",
      "  varve bench filters --keys words.txt --probes queries.txt --value-bytes 500",
      "  varve bench filters --kinds ribbon,rocksdb_ribbon --runs 1,settled --forks 3",
      "  varve bench filters --prefix-bytes 14 --runs 10",
      "  varve bench filters --scans --kinds range --runs 10",
      "  varve bench filters --count-only --uniform --runs settled",
      "  varve bench filters --store data"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class FiltersCommand implements Runnable {

  @Spec private CommandSpec spec;

  @Option(
      names = "--bits",
      split = ",",
      paramLabel = "N",
      defaultValue = "5,10,15",
      description = "Bits per key. Default: ${DEFAULT-VALUE}.")
  private List<Double> bits;

  @Option(
      names = "--kinds",
      split = ",",
      paramLabel = "KIND",
      description =
          "Of bloom, ribbon, range, rocksdb_bloom and rocksdb_ribbon. Default: bloom,ribbon, or range with --scans.")
  private @Nullable List<Setting.Kind> kinds;

  @Option(
      names = "--runs",
      split = ",",
      paramLabel = "N",
      defaultValue = "1,10",
      description =
          "Overlapping sorted runs of equal size, or 'settled' for the tree that compaction builds from random puts. Default: ${DEFAULT-VALUE}.")
  private List<String> runs;

  @Option(
      names = "--absent",
      split = ",",
      paramLabel = "PERCENT",
      description = "The share of absent keys. Default: 50,100, or that of --probes.")
  private @Nullable List<Double> absent;

  @Option(
      names = "--prefix-bytes",
      paramLabel = "N",
      description =
          "Scan absent prefixes of this length instead of getting keys. Try 14 on generated keys.")
  private int prefixBytes;

  @Option(
      names = "--scans",
      description =
          "Make each lookup an empty scan. A tenth of the keys are not loaded, and are its prefixes, unless --probes has those.")
  private boolean wholeKeyScans;

  @Option(names = "--uniform", description = "Give every table of Varve the same bits per key.")
  private boolean uniform;

  @Option(
      names = "--count-only",
      description = "Count blocks and false positives, and time nothing.")
  private boolean countOnly;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "Decides the probes, the order of the puts and which run a key is in. Default: ${DEFAULT-VALUE}.")
  private long seed = 1;

  @Option(
      names = "--cold",
      description = "Read with the store evicted from the page cache (Linux).")
  private boolean cold;

  @Option(
      names = "--entries",
      paramLabel = "N",
      description = "Keys to generate. Default: ${DEFAULT-VALUE}.")
  private int entries = 1_000_000;

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description = "Load these keys instead, one a line.")
  private @Nullable Path keysFile;

  @Option(names = "--value-bytes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int valueBytes = 100;

  @Option(
      names = "--store",
      paramLabel = "DIR",
      description =
          "Measure a copy of this store as it is, with all its keyspaces; with --bits, --kinds or --runs, reload its entries too.")
  private @Nullable Path store;

  @Option(
      names = "--probes",
      paramLabel = "FILE",
      description = "Keys to look up, one a line. Default: loaded keys, and others between them.")
  private @Nullable Path probesFile;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of those files. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Mixin private Pace pace;

  @Override
  public void run() {
    UserError.check(
        Stream.of("--entries", "--keys", "--store").filter(this::given).count() <= 1,
        "give only one of --entries, --keys and --store");
    UserError.check(
        store == null || !given("--value-bytes"),
        "--store brings its own values, so --value-bytes does not apply");
    UserError.check(entries > 0 && entries <= 100_000_000, "--entries must be from 1 to 100000000");
    UserError.check(
        valueBytes >= 0 && valueBytes <= Limits.VALUE_BYTES,
        "--value-bytes must be from 0 to 64 MiB");
    UserError.check(
        runs.stream().allMatch(count -> count.matches("settled|[1-9]\\d{0,2}|1000")),
        "--runs must be from 1 to 1000, or settled");
    UserError.check(
        !given("--prefix-bytes") || (prefixBytes >= 1 && prefixBytes <= Limits.KEY_BYTES),
        "--prefix-bytes must be from 1 to 65536");
    UserError.check(!scans() || absent == null, "every scan is empty, so --absent does not apply");
    UserError.check(
        !wholeKeyScans || prefixBytes == 0, "give only one of --scans and --prefix-bytes");
    UserError.check(
        !wholeKeyScans || store == null || probesFile != null,
        "--scans of a --store needs --probes");
    UserError.check(!countOnly || !cold, "--count-only times nothing, so --cold does not apply");
    if (kinds().contains(Setting.Kind.RANGE)) {
      UserError.check(
          scans(), "only scans ask a range filter, so it needs --scans or --prefix-bytes");
      bits.forEach(RangePartition::checkBitsPerKey);
    }
    UserError.check(
        bits.stream().allMatch(count -> count >= 1 && count <= 64), "--bits must be from 1 to 64");
    try (ScratchDirectory scratch = pace.begin()) {
      if (store == null) {
        List<byte[]> keys = keysFile != null ? read(keysFile) : generate();
        List<byte[]> probes = probesFile == null ? null : read(probesFile);
        if (wholeKeyScans && probes == null) {
          Map<Boolean, List<byte[]>> leftOut =
              keys.stream()
                  .collect(
                      Collectors.partitioningBy(
                          key -> Math.floorMod(Mix.of(KeyHash.of(key) - seed), 10) == 0));
          keys = requireNonNull(leftOut.get(false));
          probes = leftOut.get(true);
        }
        sweep(Source.of(keys, valueBytes), probes, scratch.path(), null);
        return;
      }
      Path copy = scratch.path().resolve("copy");
      try (Varve original = Varve.builder().readOnly().open(store)) {
        original.checkpoint(copy);
      }
      // A checkpoint shares its pages with the store, and a cold run must be able to evict them.
      Path asStored = scratch.path().resolve("as-stored");
      Stores.copy(copy, asStored);
      try (Varve db = Varve.builder().readOnly().open(copy)) {
        sweep(
            Source.of(db), probesFile == null ? null : read(probesFile), scratch.path(), asStored);
      }
    }
  }

  private boolean scans() {
    return wholeKeyScans || prefixBytes > 0;
  }

  private List<Setting.Kind> kinds() {
    return kinds != null
        ? kinds
        : wholeKeyScans
            ? List.of(Setting.Kind.RANGE)
            : List.of(Setting.Kind.BLOOM, Setting.Kind.RIBBON);
  }

  private void sweep(
      Source source, @Nullable List<byte[]> probes, Path scratch, @Nullable Path asStored) {
    ProbePool pool = ProbePool.of(source, probes, prefixBytes, scans(), seed);
    List<Double> percents =
        absent != null
            ? absent
            : probesFile != null || scans() ? List.of(pool.absentPercent()) : List.of(50.0, 100.0);
    Harness harness = new Harness(pace, scratch, spec.commandLine().getErr());
    Sweep sweep =
        new Sweep(harness, scratch, pool, percents, prefixBytes, scans(), cold, !countOnly, seed);
    String data =
        String.format(
            Locale.ROOT,
            "%,d entries %s.",
            pool.entries(),
            asStored != null
                ? "from the store, in "
                    + Screen.count(source.keyspaces(), "keyspace")
                    + " with its own keys"
                : "with " + valueBytes + "-byte half-compressible values");
    new ResultDirectory(spec, pace.out(), harness, () -> sweep.report(data))
        .record(
            () -> {
              if (asStored != null) {
                sweep.measureAsStored(asStored);
              }
              if (asStored == null || given("--bits") || given("--kinds") || given("--runs")) {
                Set<String> baselines = new HashSet<>();
                for (Setting setting : settings()) {
                  sweep.measure(
                      source, setting, baselines.add(setting.tree() + setting.kind().isRocksDb()));
                }
              }
            });
  }

  private List<Setting> settings() {
    return runs.stream()
        .map(count -> count.equals("settled") ? Setting.SETTLED : Integer.parseInt(count))
        .flatMap(
            count ->
                kinds().stream()
                    .sorted()
                    .flatMap(
                        kind ->
                            bits.stream()
                                .map(each -> new Setting(kind, each, count, prefixBytes, uniform))))
        .distinct()
        .toList();
  }

  private boolean given(String option) {
    return spec.commandLine().getParseResult().hasMatchedOption(option);
  }

  private List<byte[]> read(Path file) {
    return KeyLines.read(file, encoding, spec.commandLine().getErr());
  }

  private List<byte[]> generate() {
    Dataset data = new Dataset(KeyShape.DIGITS, entries, valueBytes);
    return IntStream.range(0, entries).mapToObj(i -> data.key(i, data.shape().blank())).toList();
  }
}
