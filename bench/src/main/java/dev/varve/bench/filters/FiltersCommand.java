package dev.varve.bench.filters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Varve;
import dev.varve.api.FilterPolicy;
import dev.varve.base.Limits;
import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.KeyShape;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.harness.Stores;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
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
        "Measure point reads with and without filters, for every combination of the lists given.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve bench filters",
      "  varve bench filters --kinds bloom --bits 4,8,12 --runs 4 --absent 90 --cold",
      "  varve bench filters --keys words.txt --probes queries.txt --value-bytes 500",
      "  varve bench filters --store data"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class FiltersCommand implements Runnable {
  enum Kind {
    BLOOM,
    RIBBON
  }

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
      defaultValue = "bloom,ribbon",
      description = "Default: ${DEFAULT-VALUE}.")
  private List<Kind> kinds;

  @Option(
      names = "--runs",
      split = ",",
      paramLabel = "N",
      defaultValue = "1,10",
      description = "Overlapping sorted runs. Default: ${DEFAULT-VALUE}.")
  private List<Integer> runs;

  @Option(
      names = "--absent",
      split = ",",
      paramLabel = "PERCENT",
      description = "The share of absent keys. Default: 50,100, or that of --probes.")
  private @Nullable List<Double> absent;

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
          "Measure a copy of this closed store as it is; with --bits, --kinds or --runs, reload its entries too.")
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
        runs.stream().allMatch(count -> count >= 1 && count <= 1000),
        "--runs must be from 1 to 1000");
    UserError.check(
        bits.stream().allMatch(count -> count >= 1 && count <= 64), "--bits must be from 1 to 64");
    try (ScratchDirectory scratch = pace.begin()) {
      if (store == null) {
        sweep(
            Source.of(keysFile != null ? read(keysFile) : generate(), valueBytes),
            scratch.path(),
            null);
        return;
      }
      Path copy = scratch.path().resolve("copy");
      Path asStored = scratch.path().resolve("as-stored");
      Stores.copyClosedVarve(store, copy);
      Stores.copy(copy, asStored);
      try (Varve db = Varve.builder().manualCompaction().open(copy)) {
        sweep(Source.of(db), scratch.path(), asStored);
      }
    }
  }

  private void sweep(Source source, Path scratch, @Nullable Path asStored) {
    ProbePool pool = ProbePool.of(source, probesFile == null ? null : read(probesFile));
    List<Double> percents =
        absent != null
            ? absent
            : probesFile != null ? List.of(pool.absentPercent()) : List.of(50.0, 100.0);
    Sweep sweep =
        new Sweep(
            new Harness(pace, scratch, spec.commandLine().getErr()), scratch, pool, percents, cold);
    if (asStored != null) {
      sweep.measure(asStored, "as stored", true);
    }
    if (asStored == null || given("--bits") || given("--kinds") || given("--runs")) {
      List<FilterPolicy> policies =
          kinds.stream()
              .flatMap(
                  kind ->
                      bits.stream()
                          .map(kind == Kind.BLOOM ? FilterPolicy::bloom : FilterPolicy::ribbon))
              .distinct()
              .toList();
      runs.forEach(count -> sweep.measure(source, count, policies));
    }
    String values =
        asStored != null
            ? "from the store"
            : "with " + valueBytes + "-byte half-compressible values";
    sweep
        .report(String.format(Locale.ROOT, "%,d entries %s.", pool.entries(), values))
        .publish(pace.out(), "filters", spec);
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
