package dev.varve.cli.verbs;

import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.cli.transfer.LoadOptions;
import dev.varve.cli.transfer.LoadReport;
import dev.varve.cli.transfer.Loader;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "load",
    description = "Put the rows of a CSV, TSV, JSON or JSON Lines file, or a list of keys.",
    footer = {
      "%nAll rows appear at once, so a load that is refused or killed changes no key.",
      "Unless they are in order of key, it needs room for them twice meanwhile.",
      "%nExamples:",
      "  varve load data people.csv --key email --value name",
      "  varve load data people.csv.gz --key email --whole-row --skip-bad-rows",
      "  varve load data backup.jsonl",
      "  varve load data words.txt --keyspace words"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Load implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description = "It may end in .gz. Or - for standard input.")
  private Path file;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private LoadOptions options;
  @Mixin private TypeOptions types;
  @Mixin private CompressionOption compression;

  @Override
  public int run(Target target, Screen screen) {
    compression.applyTo(target);
    LoadReport report =
        Loader.load(
            file,
            options.withTypes(types.typesUnless(options.isHex())),
            target,
            keyspace.name(),
            screen);
    report.remarks().forEach(screen::say);
    screen.report(report.summary(), Json.of(report));
    return Program.OK;
  }
}
