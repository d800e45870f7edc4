package dev.varve.labs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * A student's file, compiled. Each check runs in a JVM of its own, since nothing else can end an
 * endless loop or undo a full heap, and so that one such check does not spoil the others. This
 * guards against accidents; it is no sandbox.
 */
public final class Submission {
  private static final int MOST_ERRORS_SHOWN = 5;

  /**
   * The JVM ends itself at its time limit. This is how much longer it gets, to start and to stop.
   */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Lab lab;
  private final Path scratch;
  private final List<String> errors;

  /** Compiles the source into {@code scratch}, an empty directory that the caller deletes. */
  public Submission(Lab lab, String source, Path scratch) throws IOException {
    this.lab = lab;
    this.scratch = scratch;
    this.errors = compile(source);
  }

  /** The first few, each with its line of source. If there are any, every check fails. */
  public List<String> compilerErrors() {
    return errors;
  }

  public Outcome check(String check, long seed, Duration limit)
      throws IOException, InterruptedException {
    if (!errors.isEmpty()) {
      return new Outcome(check, 0, "It does not compile.");
    }
    Path outcome = scratch.resolve("outcome");
    Files.deleteIfExists(outcome);
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + CheckRunner.HEAP_MIB + "m",
                "-XX:+UseSerialGC",
                // Compiled code would otherwise throw exceptions that have no line number.
                "-XX:-OmitStackTraceInFastThrow",
                "-cp",
                scratch + File.pathSeparator + classPath(),
                CheckRunner.class.getName(),
                lab.name(),
                String.valueOf(lab.checkNames().indexOf(check)),
                studentClass().orElseThrow(),
                String.valueOf(seed),
                String.valueOf(limit.toMillis()),
                outcome.toString())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      process.getOutputStream().close();
      process.waitFor(limit.plus(GRACE).toMillis(), TimeUnit.MILLISECONDS);
    } finally {
      process.destroyForcibly().waitFor();
    }
    return Files.exists(outcome)
        ? Outcome.readFrom(outcome, check)
        : new Outcome(
            check,
            0,
            "Java ended before the check did, with exit code "
                + process.exitValue()
                + ". Is System.exit called?");
  }

  private List<String> compile(String source) throws IOException {
    Path file = Files.writeString(scratch.resolve(lab.fileName()), source);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(null, Locale.ROOT, UTF_8)) {
      List<String> options =
          List.of(
              "-g",
              "-proc:none",
              "-cp",
              classPath(),
              "-sourcepath",
              scratch.toString(),
              "-d",
              scratch.toString());
      compiler
          .getTask(
              new StringWriter(), files, diagnostics, options, null, files.getJavaFileObjects(file))
          .call();
    }
    List<String> found =
        diagnostics.getDiagnostics().stream()
            .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
            .limit(MOST_ERRORS_SHOWN)
            .map(error -> describe(error, source))
            .toList();
    return found.isEmpty() && studentClass().isEmpty()
        ? List.of(lab.fileName() + " has no class " + lab.className() + ".")
        : found;
  }

  private String describe(Diagnostic<?> error, String source) {
    String message =
        error
            .getMessage(Locale.ROOT)
            .replaceAll("\\b(java|dev\\.varve)(\\.[a-z]+)+\\.(?=[A-Z])", "");
    if (error.getPosition() == Diagnostic.NOPOS) {
      return lab.fileName() + ": " + message;
    }
    String line = source.lines().skip(error.getLineNumber() - 1).findFirst().orElse("");
    int position = (int) error.getPosition();
    int lineStart =
        1
            + Math.max(
                source.lastIndexOf('\n', position - 1), source.lastIndexOf('\r', position - 1));
    String indent = source.substring(lineStart, position).replaceAll("[^\t]", " ");
    return lab.fileName()
        + ", line "
        + error.getLineNumber()
        + ": "
        + message
        + "\n"
        + line
        + "\n"
        + indent
        + "^";
  }

  /** The class's full name. An IDE may have put it in a package. */
  private Optional<String> studentClass() throws IOException {
    try (Stream<Path> files = Files.walk(scratch)) {
      return files
          .filter(file -> file.endsWith(lab.className() + ".class"))
          .map(
              file ->
                  scratch
                      .relativize(file.resolveSibling(lab.className()))
                      .toString()
                      .replace(File.separatorChar, '.'))
          .findAny();
    }
  }

  private static String classPath() {
    return System.getProperty("java.class.path");
  }
}
