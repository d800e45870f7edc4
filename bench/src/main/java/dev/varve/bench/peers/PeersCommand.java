package dev.varve.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Limits;
import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.KeyShape;
import dev.varve.bench.data.Records;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.report.ResultDirectory;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import dev.varve.util.Printable;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code varve bench peers}. */
@Command(
    name = "peers",
    description = "Run the same work on Varve, RocksDB, LMDB and MVStore, and print the ratios.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve bench peers",
      "  varve bench peers --entries 5000000 --keys url --work present,absent",
      "  varve bench peers --records packages.tsv",
      "  varve bench peers --work pressure --large-gib 6 --free-gib 4"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class PeersCommand implements Callable<Integer> {
  private static final String HEAP = "-Xmx4g";

  @Spec private CommandSpec spec;

  @Option(names = "--entries", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int entries = 1_000_000;

  @Option(
      names = "--keys",
      paramLabel = "SHAPE",
      description = "digits (16 bytes, the default), url (60) or uuid (36).")
  private KeyShape shape = KeyShape.DIGITS;

  @Option(names = "--value-bytes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int valueBytes = 100;

  @Option(
      names = "--work",
      split = ",",
      paramLabel = "WORK",
      description =
          "What to measure on generated entries: ${COMPLETION-CANDIDATES}. Default: all but pressure, or none with --records.")
  private @Nullable Set<Work> work;

  @Option(
      names = "--records",
      paramLabel = "FILE",
      description =
          "Measure your own data: a key, a tab and a value on each line, taken as they stand. May be repeated.")
  private List<Path> records = List.of();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of those files. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "PEER",
      description =
          "Whom to run beside Varve: varve_uncached, varve_unfiltered, varve_ranges, rocks_point, rocks_rows, rocks_mmap, rocks_write, lmdb, mvstore. Default: all.")
  private @Nullable Set<Peer> peers;

  @Option(
      names = "--loads",
      paramLabel = "N",
      description =
          "How often each engine does each load. An error needs 3. Default: ${DEFAULT-VALUE}.")
  private int loads = 3;

  @Option(
      names = "--overwrite-rate",
      paramLabel = "N",
      description = "Puts a second beside the gets. Default: ${DEFAULT-VALUE}.")
  private int overwriteRate = 80_000;

  @Option(
      names = "--large-gib",
      paramLabel = "GIB",
      description = "For pressure: the size of each store. Default: ${DEFAULT-VALUE}.")
  private double largeGib = 6;

  @Option(
      names = "--free-gib",
      paramLabel = "GIB",
      description =
          "For pressure: another process takes all memory but this. Default: ${DEFAULT-VALUE}.")
  private double freeGib = 4;

  @Mixin private Pace pace;

  @Override
  public Integer call() {
    UserError.check(
        entries >= 100 && entries <= 1_000_000_000, "--entries must be from 100 to 1000000000");
    UserError.check(
        valueBytes >= Dataset.MIN_VALUE_BYTES && valueBytes <= Limits.VALUE_BYTES,
        "--value-bytes must be from 16 to 64 MiB");
    UserError.check(
        loads > 0 && overwriteRate > 0, "--loads and --overwrite-rate must be positive");
    UserError.check(
        largeGib > 0 && freeGib >= 1, "--large-gib must be positive, and --free-gib at least 1");
    Set<Peer> engines = EnumSet.of(Peer.VARVE);
    engines.addAll(peers != null ? peers : EnumSet.allOf(Peer.class));
    List.copyOf(engines).forEach(peer -> engines.add(peer.writer()));
    Set<Work> chosen = EnumSet.noneOf(Work.class);
    chosen.addAll(
        work != null
            ? work
            : records.isEmpty() ? EnumSet.complementOf(EnumSet.of(Work.PRESSURE)) : Set.of());
    Dataset data = new Dataset(shape, entries, valueBytes);
    List<String> method = new ArrayList<>();
    if (!chosen.isEmpty()) {
      method.add("Generated data: " + data + ".");
    }
    try (ScratchDirectory scratch = pace.begin()) {
      Harness harness =
          new Harness(pace, scratch.path(), spec.commandLine().getErr(), List.of(HEAP));
      PeersRun run = new PeersRun(harness, scratch.path(), engines, loads, new Comparison());
      List<RecordsRuns> files = new ArrayList<>();
      for (Path file : records) {
        UserError.check(
            Files.isRegularFile(file), "--records needs a file, and " + file + " is none");
        Records read = Records.read(file, encoding);
        String label = "records " + (files.size() + 1);
        files.add(new RecordsRuns(run, label, file.toAbsolutePath(), encoding, read.count()));
        method.add(
            String.format(
                Locale.ROOT,
                "%s: %s, %,d entries, %s.",
                label,
                Printable.of(file.toString().getBytes(UTF_8)),
                read.count(),
                Printable.size(read.bytes())));
      }

      method.add(
          "Each measurement has a fresh JVM with "
              + HEAP
              + ". A load is timed until background work stops.");
      method.add(
          "RocksDB's stores are fully compacted before they are read. Varve's stay as they settled.");
      new ResultDirectory(spec, pace.out(), harness, () -> run.results().report(method))
          .record(
              () -> {
                measureGenerated(run, data, chosen);
                for (RecordsRuns file : files) {
                  file.measure(Feature.NONE);
                  file.measure(Feature.ZSTD);
                }
              });
    }
    return Program.OK;
  }

  private void measureGenerated(PeersRun run, Dataset data, Set<Work> chosen)
      throws IOException, InterruptedException {
    WriteRuns writes = new WriteRuns(run, data);
    ReadRuns reads = new ReadRuns(run, data);
    boolean needsStore = chosen.stream().anyMatch(Work::readsLoadedStore);
    if (needsStore && !chosen.contains(Work.PUT)) {
      writes.puts();
    }
    boolean compacted = false;
    for (Work kind : chosen) {
      if (kind.readsLoadedStore() && !compacted) {
        run.compactRocks(WriteRuns.LOADED, run.among(ReadRuns.READERS), Feature.NONE);
        compacted = true;
      }
      switch (kind) {
        case PUT -> writes.puts();
        case BATCH -> writes.batches();
        case ASCENDING -> writes.ascending();
        case INGEST -> writes.ingestion();
        case COUNTERS -> writes.counters();
        case REWRITE -> writes.overwrites();
        case LARGE -> writes.largeValues();
        case SYNCED -> writes.synced();
        case TRANSFERS -> writes.transfers();
        case APPENDS -> writes.appends();
        case START -> writes.start();
        case SIXFOLD -> writes.sixfold();
        case FIRST -> reads.first();
        case MIXED -> reads.mixed();
        case PRESENT, ABSENT, SKEWED, MANY, SEEK, CURSOR, SCAN -> reads.warm(kind);
        case OVERWRITE -> reads.duringOverwrites(overwriteRate);
        case COLD -> reads.cold();
        case SCALING -> reads.scaling();
        case PRESSURE ->
            reads.underPressure((long) (largeGib * (1 << 30)), (long) (freeGib * (1 << 30)));
      }
    }
    run.delete(WriteRuns.LOADED);
  }
}
