package dev.varve.cli.shell;

import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "step", description = "Scratch store: do the next flush or compaction.")
final class StepVerb implements Verb {
  @Option(names = "--all", description = "Go on until there is none left.")
  private boolean all;

  @Override
  public int run(Target target, Screen screen) {
    ScratchStore scratch = Shell.scratch(target);
    int steps = 0;
    while ((all || steps == 0) && scratch.step()) {
      steps++;
    }
    screen.report(
        steps == 0 ? "there is nothing to flush or compact" : "",
        Json.object().put("steps", steps));
    return Program.OK;
  }
}
