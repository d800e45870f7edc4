package dev.varve.cli.shell;

import dev.varve.cli.io.Program;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import picocli.CommandLine;

/** The shell at a terminal: line editing, history, completion and Ctrl-C. */
final class Prompt {
  private final Shell shell;
  private final Target target;

  Prompt(Shell shell, Target target) {
    this.shell = shell;
    this.target = target;
  }

  void run() {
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
                  (reader, line, candidates) ->
                      completions(line).forEach(word -> candidates.add(new Candidate(word))))
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .build();
      Thread worker = Thread.currentThread();
      terminal.handle(Terminal.Signal.INT, signal -> stop(worker));
      for (String line = next(lines); !Shell.isExit(line); line = next(lines)) {
        line.lines()
            .takeWhile(unused -> !worker.isInterrupted())
            .forEach(shell::run); // Pasted lines come as one.
        Thread.interrupted();
      }
    } catch (IOException e) {
      throw new UserError("cannot use the terminal: " + e.getMessage());
    }
  }

  /**
   * The first Ctrl-C asks the command to stop, which a compaction cannot. The second ends the
   * shell.
   */
  @SuppressWarnings("Interruption")
  private static void stop(Thread worker) {
    if (worker.isInterrupted()) {
      System.exit(Program.ERROR);
    }
    worker.interrupt();
  }

  private Collection<String> completions(ParsedLine line) {
    String verb = line.words().get(0);
    CommandLine command = shell.verbs().get(verb);
    if (line.wordIndex() == 0 || verb.equals("help")) {
      return shell.verbs().keySet();
    } else if (command != null && line.word().startsWith("-")) {
      return command.getCommandSpec().options().stream()
          .map(option -> option.longestName())
          .toList();
    }
    String[] files = (verb.equals("inspect") ? target.directory() : Path.of(".")).toFile().list();
    return files != null && Set.of("inspect", "load").contains(verb) ? List.of(files) : List.of();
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
