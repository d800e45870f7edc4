package dev.varve.bench.harness;

import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The options that every benchmark command has. */
public final class Pace {
  @Option(
      names = "--iterations",
      paramLabel = "N",
      description = "Measured iterations of each benchmark, at least 3. Default: ${DEFAULT-VALUE}.")
  int iterations = 5;

  @Option(
      names = "--iteration-ms",
      paramLabel = "MS",
      description = "The length of one. Default: ${DEFAULT-VALUE}.")
  int iterationMillis = 400;

  @Option(
      names = "--forks",
      paramLabel = "N",
      description =
          "Fresh JVMs for each timed figure. With 3 or more, its error is taken over their means. Default: ${DEFAULT-VALUE}.")
  int forks = 1;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the temporary stores go. Default: the temporary directory.")
  Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Each run gets a new directory of results in this one. Default: ${DEFAULT-VALUE}.")
  Path out = Path.of("bench-results");

  public Pace() {}

  /** Checks the options, so that a mistake shows before minutes of work and not after. */
  public ScratchDirectory begin() {
    UserError.check(
        iterations >= 3, "--iterations must be at least 3, for an error to be computed");
    UserError.check(
        iterationMillis > 0 && forks > 0, "--iteration-ms and --forks must be positive");
    try {
      Files.createDirectories(out);
    } catch (IOException e) {
      throw new UserError("cannot create the --out directory: " + e);
    }
    return new ScratchDirectory(scratch);
  }

  public Path out() {
    return out;
  }
}
