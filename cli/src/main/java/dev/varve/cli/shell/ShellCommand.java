package dev.varve.cli.shell;

import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.Terminals;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import org.jline.terminal.spi.SystemStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Starts the shell, at a prompt or on a script. */
@Command(
    name = "shell",
    description = "Work on a store at a prompt, or from a script.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "%nExamples:",
      "  varve shell",
      "  varve shell --script docs/course/1-log.varve",
      "  echo tree | varve shell data"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ShellCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ShellOptions options;

  public ShellCommand() {}

  @Override
  public void run() {
    Screen screen = Screen.of(spec, false);
    try (Target target = options.newTarget()) {
      Shell shell = new Shell(target, screen, new KeyGenerator());
      if (options.hasScript()) {
        options.runScript(shell);
      } else if (Terminals.isTerminal(SystemStream.Input)) {
        screen.echo(
            (target instanceof ScratchStore
                    ? "A scratch store, deleted on exit."
                    : "The store in " + target.directory() + ".")
                + " Type help, or exit.");
        new Prompt(shell, target).run();
      } else {
        shell.runScript(new TextFile(TextFile.STANDARD_INPUT, options.encoding()), false);
      }
    }
  }
}
