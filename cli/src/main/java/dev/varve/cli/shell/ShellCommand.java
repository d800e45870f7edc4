package dev.varve.cli.shell;

import dev.varve.cli.io.Screen;
import dev.varve.cli.io.Terminals;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.cli.lab.Filler;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import java.io.IOException;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.completer.ArgumentCompleter;
import org.jline.reader.impl.completer.NullCompleter;
import org.jline.reader.impl.completer.StringsCompleter;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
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
  @Mixin private Setting setting;

  public ShellCommand() {}

  @Override
  public void run() {
    Screen screen = Screen.of(spec, false);
    try (Target target = setting.newTarget()) {
      Shell shell = new Shell(target, screen, new Filler());
      if (setting.hasScript()) {
        setting.runScript(shell);
      } else if (Terminals.isTerminal(SystemStream.Input)) {
        screen.echo(
            (target instanceof ScratchStore
                    ? "A scratch store, deleted on exit."
                    : "The store in " + target.directory() + ".")
                + " Type help, or exit.");
        prompt(shell);
      } else {
        shell.runScript(new TextFile(TextFile.STANDARD_INPUT, setting.encoding()), false);
      }
    }
  }

  private static void prompt(Shell shell) {
    // The prompt is a message: standard output may be going to a file.
    try (Terminal terminal =
        TerminalBuilder.builder()
            .systemOutput(TerminalBuilder.SystemOutput.SysErrOrSysOut)
            .dumb(true)
            .build()) {
      LineReader lines =
          LineReaderBuilder.builder()
              .terminal(terminal)
              .parser(new DefaultParser().escapeChars(null))
              .completer(
                  new ArgumentCompleter(
                      new StringsCompleter(shell.verbs()), NullCompleter.INSTANCE))
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .build();
      for (String line = next(lines); !Shell.isExit(line); line = next(lines)) {
        line.lines().forEach(shell::run); // Pasted lines come as one.
      }
    } catch (IOException e) {
      throw new UserError("cannot use the terminal: " + e.getMessage());
    }
  }

  private static String next(LineReader lines) {
    try {
      return lines.readLine(Shell.PROMPT);
    } catch (UserInterruptException e) {
      return "";
    } catch (EndOfFileException e) {
      return "exit";
    }
  }
}
