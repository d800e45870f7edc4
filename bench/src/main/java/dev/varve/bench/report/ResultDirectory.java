package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.harness.Harness;
import dev.varve.cli.io.UserError;
import dev.varve.util.Printable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/**
 * The files of one run, in a new directory of their own. They are written before every step, so a
 * run that fails or is killed keeps what it had finished.
 */
public final class ResultDirectory {
  /** The measurements of a command. */
  public interface Work {
    void run() throws IOException, InterruptedException;
  }

  private final CommandSpec command;
  private final Path parent;
  private final Harness harness;
  private final Supplier<Report> report;
  private final Map<String, String> origin = Machine.describe();
  private final String started =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss")
          .format(LocalDateTime.now(ZoneId.systemDefault()));
  private @Nullable Path directory;

  /** {@code report} gives what has been measured so far. */
  public ResultDirectory(
      CommandSpec command, Path parent, Harness harness, Supplier<Report> report) {
    this.command = command;
    this.parent = parent;
    this.harness = harness;
    this.report = report;
  }

  /** Runs the work, and prints its table. */
  public void record(Work work) {
    harness.beforeEachStep(() -> save("This run has not finished."));
    String failure = null;
    try {
      work.run();
    } catch (OutOfMemoryError e) {
      failure = "out of memory; give Java more, as in JAVA_OPTS=-Xmx8g";
    } catch (IOException | InterruptedException | RuntimeException e) {
      failure = Objects.requireNonNullElse(e.getMessage(), e.toString());
    }
    String ending = failure == null ? null : "This run stopped early: " + failure;
    if (!report.get().grid().isEmpty()) {
      command
          .commandLine()
          .getOut()
          .printf("%s%n%s%n", report.get().grid().toText(), String.join("\n", facts(ending)));
      save(ending);
      command
          .commandLine()
          .getErr()
          .printf(
              "%s in %s%n",
              failure == null ? "The results are" : "What was finished is", directory);
    }
    if (failure != null) {
      throw new UserError(failure);
    }
  }

  private List<String> facts(@Nullable String ending) {
    List<String> facts = new ArrayList<>(Stream.ofNullable(ending).toList());
    facts.addAll(report.get().method());
    facts.add(
        "± is half of the 95%% confidence interval, over %s. A time is meaningless if that exceeds it."
            .formatted(
                harness.forks() >= 3
                    ? "the means of " + harness.forks() + " JVMs"
                    : "the iterations"));
    origin.forEach((name, value) -> facts.add(name + ": " + value));
    List<String> arguments = command.root().commandLine().getParseResult().originalArgs();
    facts.add("Command: varve bench " + Printable.of(String.join(" ", arguments).getBytes(UTF_8)));
    return facts;
  }

  private void save(@Nullable String ending) {
    Report now = report.get();
    if (now.grid().isEmpty()) {
      return;
    }
    Grid samples = new Grid(List.of("measurement", "fork", "iteration", "ns"));
    harness
        .samples()
        .forEach(
            sample ->
                samples.add(
                    List.of(
                        Cell.text(sample.step()),
                        Cell.number(sample.fork()),
                        Cell.number(sample.iteration()),
                        Cell.number(sample.nanos()))));
    try {
      write(command.name() + ".csv", now.grid().toCsv(origin));
      write(command.name() + ".html", now.toHtml(facts(ending), origin));
      write("samples.csv", samples.toCsv(origin));
      for (Chart chart : now.drawn()) {
        write(chart.fileName, chart.toSvg(origin));
        write(chart.figureName, chart.toFigure());
      }
    } catch (IOException e) {
      throw new UserError("cannot write the results in " + parent + ": " + e.getMessage());
    }
  }

  /** By a rename, so that a kill or a full disk leaves the earlier file whole. */
  private void write(String name, String text) throws IOException {
    for (int attempt = 1; directory == null; attempt++) {
      try {
        directory =
            Files.createDirectory(
                parent.resolve(
                    command.name() + "-" + started + (attempt == 1 ? "" : "-" + attempt)));
      } catch (FileAlreadyExistsException e) {
        // Another run started in the same second.
      }
    }
    Files.move(
        Files.writeString(directory.resolve(".new"), text),
        directory.resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }
}
