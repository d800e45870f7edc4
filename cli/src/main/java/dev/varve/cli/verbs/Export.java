package dev.varve.cli.verbs;

import dev.varve.api.TableInfo;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.AtomicFile;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Progress;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.Terminals;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.transfer.Exporter;
import dev.varve.cli.transfer.Format;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jline.terminal.spi.SystemStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Write every entry in a form that loads back to the same bytes.",
    footer = {
      "%nOnly JSON Lines holds keyspaces and deadlines, and a list of keys has no values.",
      "A CSV or TSV column with binary data or formulas is escaped, and then called",
      "key_escaped or value_escaped.",
      "%nExamples:",
      "  varve export data backup.jsonl",
      "  varve export data users.csv --keyspace users"
    })
final class Export implements Verb {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "FILE",
      description = "A new file. Default: standard output.")
  private @Nullable Path file;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "jsonl, csv, tsv or keys. Default: by the file's name; jsonl for standard output.")
  private @Nullable Format format;

  @Option(
      names = {"-k", "--keyspace"},
      paramLabel = "NAME",
      description =
          "Only this one. Default: all in JSON Lines, and otherwise the store's own keys.")
  private @Nullable String keyspace;

  @Option(
      names = {"-x", "--hex"},
      description = "Write keys and values in hex.")
  private boolean hex;

  @Mixin private TypeOptions types = new TypeOptions();

  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    Path path = file;
    if (path == null || path.equals(TextFile.STANDARD_INPUT)) {
      Format chosen = format != null ? format : Format.JSONL;
      UserError.check(
          !screen.json() || chosen == Format.JSONL,
          "--json asks for JSON on standard output, and --format for something else");
      export(store, chosen, screen, screen, !Terminals.isTerminal(SystemStream.Output));
    } else {
      UserError.check(
          !TextFile.isPacked(path),
          "export does not compress; write to standard output, with a --format, and pipe that through gzip");
      Format chosen =
          format != null
              ? format
              : Format.ofName(path)
                  .orElseThrow(
                      () ->
                          new UserError(
                              "end the name in .jsonl, .csv, .tsv or .keys, or give --format"));
      long rows =
          AtomicFile.createText(
              path,
              out -> export(store, chosen, new Screen(out, screen.err(), false), screen, true));
      screen.report(
          "exported "
              + Screen.count(rows, "entry")
              + " as "
              + chosen.name().toLowerCase(Locale.ROOT),
          Json.object().put("rows", rows));
    }
    return Program.OK;
  }

  private long export(
      OpenStore store, Format chosen, Screen output, Screen screen, boolean withBar) {
    Exporter exporter = new Exporter(store, chosen, types.typesUnless(hex), hex, output);
    long atMost = store.db().tables().stream().mapToLong(TableInfo::keys).sum();
    String name = keyspace == null ? null : Arguments.parseText(keyspace);
    Supplier<List<String>> work = () -> exporter.export(name);
    (withBar ? Progress.during(screen, "exporting", exporter::rows, atMost, work) : work.get())
        .forEach(screen::say);
    return exporter.rows();
  }
}
