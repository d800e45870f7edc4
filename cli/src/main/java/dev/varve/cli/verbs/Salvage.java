package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.api.SalvageReport;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "salvage",
    description = "Copy what can be read of a damaged store, and list what is lost.",
    footer = {"%nThe damaged store is not changed.", "%nExample:", "  varve salvage data rescued"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Salvage implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "COPY",
      description = "A directory that is absent or empty.")
  private Path copy;

  @Override
  public int run(Target target, Screen screen) {
    target.release();
    SalvageReport report =
        DirectoryProgress.watch(
            screen,
            "salvaging",
            target.directory(),
            copy,
            () -> Varve.salvage(target.directory(), copy));
    screen.show(
        report.toString(),
        Json.object()
            .put("entries", report.entries())
            .set(
                "losses",
                Json.array(
                    report.losses(),
                    loss ->
                        Json.object()
                            .put("file", loss.file())
                            .put("description", loss.toString()))));
    return Program.OK;
  }
}
