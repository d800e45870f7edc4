package dev.varve.cli.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import dev.varve.filter.Filter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Passes keys through a filter, as grep does through a pattern. */
@Command(
    name = "query",
    description = "Print the keys that a filter may hold. The exit code is 1 if none is printed.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve filter query words.filter text.txt --absent",
      "  echo varve | varve filter query words.filter"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class QueryCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "FILTER",
      description = "A file from 'varve filter build', or from the library.")
  private Path filterFile;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "KEYS_FILE",
      description = "One key a line. Default: standard input.")
  private Path keysFile = TextFile.STANDARD_INPUT;

  @Option(names = "--absent", description = "Print the keys that it certainly does not hold.")
  private boolean absent;

  @Option(
      names = "--raw",
      description =
          "Print keys as they are. Otherwise backslashes and control characters are escaped.")
  private boolean raw;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the keys. Default: UTF-8.")
  private Charset encoding = UTF_8;

  private long printed;

  @Override
  public Integer call() {
    Filter filter = FilterFiles.read(filterFile);
    Screen screen = Screen.of(spec, false);
    KeyLines.forEach(
        keysFile,
        encoding,
        screen.err(),
        key -> {
          if (filter.mightContain(key) != absent) {
            screen.line(++printed, raw ? new String(key, UTF_8) : Arguments.format(key));
          }
        });
    screen.checkOutput();
    return printed > 0 ? 0 : 1;
  }
}
