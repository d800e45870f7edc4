package dev.varve.cli.shell;

import dev.varve.cli.experiment.CrashRecovery;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "crash",
    description = "Scratch store: lose all that is in memory, and recover from the files.")
final class Crash implements Verb {
  @Option(
      names = "--torn",
      description =
          "Cut the log's last record short, as if the crash came in the middle of that write.")
  private boolean torn;

  @Override
  public int run(Target target, Screen screen) {
    CrashRecovery replay = CrashRecovery.afterCrash(Shell.scratch(target), torn);
    screen.report(
        "",
        Json.object()
            .put("replayed", replay.replayed())
            .put("droppedBytes", replay.droppedBytes()));
    return Program.OK;
  }
}
