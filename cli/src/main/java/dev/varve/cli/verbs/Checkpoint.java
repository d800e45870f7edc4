package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "checkpoint",
    description = "Make a copy of the store, of hard links where that is possible.",
    footer = {"%nExample:", "  varve checkpoint data backup"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Checkpoint implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "COPY",
      description = "A directory that is absent or empty.")
  private Path copy;

  @Override
  public int run(Target target, Screen screen) {
    Varve db = target.open(Target.Intent.READ).db();
    long bytes =
        DirectoryProgress.watch(
            screen,
            "copying",
            target.directory(),
            copy,
            () -> {
              db.checkpoint(copy);
              return DirectoryProgress.bytesIn(copy);
            });
    screen.report(
        copy + " is a store of " + Printable.size(bytes),
        Json.object().put("directory", copy.toString()).put("bytes", bytes));
    return Program.OK;
  }
}
