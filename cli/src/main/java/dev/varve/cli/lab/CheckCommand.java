package dev.varve.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.labs.Lab;
import dev.varve.labs.Outcome;
import dev.varve.labs.Submission;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a lab's checks on a student's file, and prints how each went. */
@Command(
    name = "check",
    description = "Compile a lab's file and check it.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve lab check my-filter",
      "  varve lab check submissions/1042 --seed 7 --json",
      "%nExit codes: 0 if every check passes, 1 if not, 2 if nothing could be checked."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CheckCommand implements Callable<Integer> {
  private static final int FAILED = 1;
  private static final int MOST_SOURCE_BYTES = 1 << 20;

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "DIR",
      description = "The directory with the lab's Java file, or that file.")
  private Path given;

  @Option(names = "--seed", paramLabel = "N", description = "Chooses the random cases. Default: 0.")
  private long seed;

  @Option(
      names = "--time-limit",
      paramLabel = "TIME",
      converter = Quantities.Time.class,
      description = "How long each check may run. Default: 10s.")
  private Duration limit = Duration.ofSeconds(10);

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the file. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Option(names = "--json", description = "Print one line of JSON, with a score for each check.")
  private boolean json;

  @Override
  public Integer call() throws InterruptedException {
    UserError.check(
        ModuleLayer.boot().findModule("jdk.compiler").isPresent(),
        "this Java has no compiler; run varve with a JDK, which has javac");
    UserError.check(limit.toMillis() > 0, "--time-limit must be at least 1ms");
    Lab lab = lab();
    Screen screen = Screen.of(spec, json);
    try (ScratchDirectory scratch = new ScratchDirectory()) {
      Submission submission = new Submission(lab, source(fileOf(lab)), scratch.path());
      List<String> errors = submission.compilerErrors();
      List<Outcome> outcomes = new ArrayList<>();
      for (String check : lab.checkNames()) {
        Outcome outcome = submission.check(check, seed, limit);
        outcomes.add(outcome);
        if (!json && errors.isEmpty()) {
          String heading = (outcome.passed() ? "ok    " : "FAIL  ") + check;
          screen.show(
              Screen.harmless((heading + "\n" + outcome.detail().indent(8)).strip()),
              Json.object());
        }
      }
      long passed = outcomes.stream().filter(Outcome::passed).count();
      screen.show(
          errors.isEmpty()
              ? Screen.format(
                  "\n%d of %d checks pass, with seed %d.", passed, outcomes.size(), seed)
              : Screen.harmless(String.join("\n\n", errors))
                  + "\n\nIt does not compile, so nothing was checked.",
          report(lab, errors, outcomes));
      return passed == outcomes.size() ? Program.OK : FAILED;
    } catch (IOException e) {
      throw new UserError("cannot check " + given + ": " + e.getMessage());
    }
  }

  private Lab lab() {
    UserError.check(Files.exists(given), given + " does not exist; 'varve lab start' begins a lab");
    List<Lab> found =
        Arrays.stream(Lab.values())
            .filter(lab -> fileOf(lab).endsWith(lab.fileName()) && Files.isRegularFile(fileOf(lab)))
            .toList();
    UserError.check(
        !found.isEmpty(),
        "found no lab in "
            + given
            + "; its file must be named one of "
            + fileNames(List.of(Lab.values())));
    UserError.check(
        found.size() == 1, given + " holds several labs; name one of " + fileNames(found));
    return found.get(0);
  }

  private Path fileOf(Lab lab) {
    return Files.isDirectory(given) ? given.resolve(lab.fileName()) : given;
  }

  private static String fileNames(List<Lab> labs) {
    return labs.stream().map(Lab::fileName).collect(Collectors.joining(", "));
  }

  private String source(Path file) throws IOException {
    UserError.check(
        Files.size(file) <= MOST_SOURCE_BYTES, file + " is over 1 MiB, which no lab needs");
    StringWriter source = new StringWriter();
    try (TextFile text = new TextFile(file, encoding)) {
      text.transferTo(source);
    }
    return source.toString();
  }

  private ObjectNode report(Lab lab, List<String> errors, List<Outcome> outcomes) {
    ObjectNode report =
        Json.object()
            .put("lab", lab.id())
            .put("file", fileOf(lab).toString())
            .put("seed", seed)
            .put("passed", outcomes.stream().allMatch(Outcome::passed))
            .put(
                "score",
                Math.floor(
                        1000
                            * outcomes.stream().mapToDouble(Outcome::score).average().orElseThrow())
                    / 1000);
    report.set("compiler_errors", Json.strings(errors));
    report.set(
        "checks",
        Json.array(
            outcomes,
            outcome ->
                Json.object()
                    .put("name", outcome.check())
                    .put("passed", outcome.passed())
                    .put("score", outcome.score())
                    .put("detail", outcome.detail())));
    return report;
  }
}
