package dev.varve.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Durability;
import dev.varve.api.Stats;
import dev.varve.cli.experiment.TreeDiagram;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.store.OpenStore;
import dev.varve.util.Printable;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Loads keys into overlapping runs, reopens the store, and reads it with and without filters. */
@Command(
    name = "demo",
    description = "Show what Bloom filters save, on a temporary store of ten overlapping runs.",
    footer = {"%nExamples:", "  varve demo", "  varve demo words.txt --probe more-words.txt"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DemoCommand implements Runnable {
  private static final int RUNS = 10;

  @Spec private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "KEYS_FILE",
      description = "Keys to load, one a line. Default: generated keys.")
  private @Nullable Path keysFile;

  @Option(
      names = "--probe",
      paramLabel = "OTHER_FILE",
      description =
          "Keys to look up, one a line. Default: the loaded keys, and others between them.")
  private @Nullable Path probeFile;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of both files. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Override
  public void run() {
    PrintWriter out = spec.commandLine().getOut();
    DemoKeys keys =
        DemoKeys.of(
            keysFile == null ? DemoKeys.generate() : read(keysFile),
            probeFile == null ? null : read(probeFile));
    VarveBuilder settings =
        Varve.builder().durability(Durability.LOGGED).manualCompaction().withoutRowCache();
    try (ScratchDirectory directory = new ScratchDirectory()) {
      try (Varve db = settings.open(directory.path())) {
        load(db, keys.loaded());
      }
      try (Varve db = settings.open(directory.path())) {
        show(db, keys, out);
      }
    }
  }

  private List<byte[]> read(Path file) {
    return KeyLines.read(file, encoding, spec.commandLine().getErr());
  }

  private static void load(Varve db, List<byte[]> keys) {
    int perRun = (keys.size() + RUNS - 1) / RUNS;
    for (int i = 0; i < keys.size(); i++) {
      db.put(keys.get(i), DemoKeys.valueOf(keys.get(i)));
      if ((i + 1) % perRun == 0) {
        db.flush();
      }
    }
  }

  private static void show(Varve db, DemoKeys keys, PrintWriter out) {
    Stats stats = db.stats();
    out.printf(
        Locale.ROOT,
        "Loaded %,d distinct keys in random order, closed the store and opened it again.%n"
            + "Sorted runs: %d, newest first. Tables: %s, of which filters: %s.%n%n",
        keys.loaded().size(),
        stats.sortedRuns(),
        Printable.size(stats.tableBytes()),
        Printable.size(stats.filterBytes()));
    out.printf("%s%n%n", TreeDiagram.draw(new OpenStore(db)));
    out.printf(
        "A key that is present:%n%s%n%n", db.explain(keys.loaded().get(keys.loaded().size() / 4)));
    if (!keys.absent().isEmpty()) {
      out.printf("A key that is absent:%n%s%n%n", db.explain(keys.absent().get(0)));
    }
    new ReadComparison(db, out).print(keys.present(), keys.absent());
  }
}
