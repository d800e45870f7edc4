package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.VarveException;
import dev.varve.filter.FilterFullException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Runs picocli commands, and turns a failure into a message and an exit code. */
public final class Program {
  public static final int OK = 0;
  public static final int ABSENT = 1;
  public static final int ERROR = 2;

  private Program() {}

  public static void runAndExit(CommandLine commands, String[] args) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "varve: %5$s%n");
    // A store's failure reaches the command as an exception too, and is reported then.
    Arrays.stream(Logger.getLogger("").getHandlers())
        .forEach(handler -> handler.setFilter(record -> record.getThrown() == null));
    // Writes to the file descriptor, because System.out would hide a closed pipe or a full disk.
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    int exitCode = run(commands, out, new PrintWriter(System.err, true, UTF_8), args);
    out.flush();
    System.exit(exitCode);
  }

  /** Gives every command below this one a {@code --help}. */
  public static CommandLine withHelp(CommandLine root) {
    for (CommandLine command : root.getSubcommands().values()) {
      withHelp(command)
          .getCommandSpec()
          .addOption(
              CommandLine.Model.OptionSpec.builder("-h", "--help")
                  .usageHelp(true)
                  .order(Integer.MAX_VALUE)
                  .description("Show this help.")
                  .build());
    }
    return root;
  }

  /** Returns the exit code. */
  public static int run(CommandLine commands, PrintWriter out, PrintWriter err, String... args) {
    Screen screen = new Screen(out, err, false);
    // The JVM turns bytes that it cannot decode into U+FFFD, so the wrong key would be stored.
    if (Arrays.stream(args).anyMatch(arg -> arg.contains("\uFFFD"))) {
      screen.say(
          "an argument is not text in this locale; set LC_ALL=C.UTF-8, write its bytes as \\xNN, or use --hex");
      return ERROR;
    }
    commands
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        // Otherwise the value -hello would be read as -h followed by other letters.
        .setPosixClusteredShortOptionsAllowed(false)
        .setExecutionStrategy(parsed -> execute(parsed, screen))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (mistake, given) -> reportUsage(mistake, List.of(given), screen))
        .setExecutionExceptionHandler((failure, unused, parsed) -> report(failure, screen));
    try {
      return commands.execute(args);
    } catch (OutOfMemoryError e) {
      screen.say("out of memory; give Java more, as in JAVA_OPTS=-Xmx8g");
      return ERROR;
    }
  }

  /** Whether the exception's message is written for users, so that no stack trace is needed. */
  public static boolean hasUserMessage(Exception failure) {
    return failure instanceof UserError
        || failure instanceof CancellationException
        || failure instanceof VarveException
        || failure instanceof IllegalArgumentException
        || failure instanceof FilterFullException;
  }

  private static int execute(ParseResult parsed, Screen screen) {
    ParseResult command = parsed;
    while (command.hasSubcommand()) {
      command = command.subcommand();
    }
    if (!OptionGuard.isHelpAmbiguous(command)) {
      return new CommandLine.RunLast().execute(parsed);
    }
    // A person still gets the help, and a script gets a failure.
    command.commandSpec().commandLine().usage(screen.err());
    screen.say("nothing was done, because -h or --help here could be data or a request for help");
    screen.echo(OptionGuard.advice(command.commandSpec()));
    return ERROR;
  }

  private static int reportUsage(ParameterException mistake, List<String> args, Screen screen) {
    if (mistake instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.isUnknownOption()
        && !mistake.getCommandLine().getSubcommands().isEmpty()) {
      screen.say("there is no command " + ByteEncoding.quote(unmatched.getUnmatched().get(0)));
    } else {
      screen.say(String.valueOf(mistake.getMessage()));
      OptionGuard.adviceFor(mistake, args).ifPresent(screen::echo);
    }
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    String name = command.qualifiedName().strip();
    // The shell's root command has no name.
    boolean inShell = command.root().name().isEmpty();
    screen.echo("See '" + (inShell ? ("help " + name).strip() : name + " --help") + "'.");
    return ERROR;
  }

  private static int report(Exception failure, Screen screen) {
    if (failure instanceof StoreLockedException locked) {
      screen.say(locked.problem());
      screen.echo(
          "Stop that program, or wait for it to end. Meanwhile get, scan, export, stats, backup and explore work.");
    } else if (hasUserMessage(failure)) {
      screen.say(String.valueOf(failure.getMessage()));
      if ((failure instanceof CorruptionException
              || failure.getCause() instanceof CorruptionException)
          && !String.valueOf(failure.getMessage())
              .matches("(?s).*(\\.backup\\b|belongs to the backups).*")) {
        screen.echo("'varve salvage' copies what can still be read.");
      }
    } else {
      failure.printStackTrace(screen.err());
    }
    return ERROR;
  }
}
