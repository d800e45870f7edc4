package dev.varve.cli.io;

import java.util.List;
import java.util.Optional;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Keeps a key or value that starts with a dash from being silently taken for an option.
 *
 * <p>When the parser takes such an argument for an option, a required argument goes missing, and
 * the command fails. The exception is {@code -h} and {@code --help}, which turn off that check:
 * {@code put data key -h} would write nothing and exit with 0.
 */
final class OptionGuard {
  private static final String DASH_ADVICE =
      "If an argument that starts with a dash is not an option, put -- before it and the options before that";

  private OptionGuard() {}

  /** Whether help was asked for in a place where the word could be a key, a value or a file. */
  static boolean isHelpAmbiguous(ParseResult command) {
    if (!command.isUsageHelpRequested()) {
      return false;
    }
    int expected = command.commandSpec().positionalParameters().size();
    int given = command.matchedPositionals().size();
    if (!takesKeys(command.commandSpec())) {
      return given > 0 && given < expected;
    }
    boolean alone = command.matchedArgs().size() + command.unmatched().size() == 1;
    // The shell has no DIR, so there even "delete -h" is a whole command.
    return !alone || expected == 1;
  }

  /** How to pass an argument that looks like an option. */
  static String advice(CommandSpec command) {
    boolean decodesEscapes = takesKeys(command) || command.findOption("--keyspace") != null;
    return DASH_ADVICE + (decodesEscapes ? ", or write its first dash as \\x2d." : ".");
  }

  /** The advice, if the parser may have failed because it took data for an option. */
  static Optional<String> adviceFor(ParameterException mistake, List<String> arguments) {
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    boolean mayBeData =
        mistake instanceof MissingParameterException
            || mistake instanceof UnmatchedArgumentException
            || takesKeys(command);
    return mayBeData
            && !command.positionalParameters().isEmpty()
            && arguments.stream().anyMatch(argument -> argument.startsWith("-"))
        ? Optional.of(advice(command))
        : Optional.empty();
  }

  /** A KEY by position, or a list of WORDs, which ends at anything that looks like an option. */
  private static boolean takesKeys(CommandSpec command) {
    return command.args().stream().anyMatch(OptionGuard::isKey);
  }

  private static boolean isKey(ArgSpec argument) {
    return argument.paramLabel().equals(argument.isPositional() ? "KEY" : "WORD");
  }
}
