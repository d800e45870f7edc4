package dev.varve.labs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.labs.check.Check;
import dev.varve.labs.check.Trial;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JVM that runs one check. Its main thread watches the clock, and puts a failure into words.
 */
final class CheckRunner {
  static final int HEAP_MIB = 256;

  /** What the student's code has printed in the running case, up to a screenful. */
  private static final class Printed extends ByteArrayOutputStream {
    private static final int MOST_BYTES = 2000;

    @Override
    public synchronized void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int from, int length) {
      super.write(bytes, from, Math.min(length, MOST_BYTES - count));
    }
  }

  private final Lab lab;
  private final Check check;
  private final Printed printed = new Printed();
  private final Trial trial;
  private final Class<?> student;
  private volatile @Nullable Throwable failure;

  /**
   * Given up after the check, so that there is room to report even if a static field fills the
   * heap.
   */
  @SuppressWarnings("UnusedVariable")
  private volatile byte[] reserve = new byte[8 << 20];

  private CheckRunner(Lab lab, Check check, Class<?> student, long seed) {
    this.lab = lab;
    this.check = check;
    this.student = student;
    this.trial = new Trial(student, seed, printed::reset);
  }

  /** Takes the arguments that {@link Submission#check} gives. */
  public static void main(String[] args) throws Exception {
    Lab lab = Lab.valueOf(args[0]);
    Check check = lab.check(lab.checkNames().get(Integer.parseInt(args[1])));
    Class<?> student = Class.forName(args[2], false, CheckRunner.class.getClassLoader());
    try {
      new CheckRunner(lab, check, student, Long.parseLong(args[3]))
          .run(Duration.ofMillis(Long.parseLong(args[4])))
          .writeTo(Path.of(args[5]));
    } finally {
      // The student's threads and shutdown hooks get no say.
      Runtime.getRuntime().halt(0);
    }
  }

  private Outcome run(Duration limit) throws InterruptedException {
    PrintStream capture = new PrintStream(printed, true, UTF_8);
    System.setOut(capture);
    System.setErr(capture);
    Thread worker =
        new Thread(
            () -> {
              try {
                check.body().run(trial);
              } catch (Throwable e) {
                failure = e;
              }
            });
    worker.start();
    worker.join(limit.toMillis());
    reserve = new byte[0];
    if (worker.isAlive()) {
      return failed(
          0,
          "It was still running when the time was up"
              + where(worker.getStackTrace())
              + ". Is a loop endless?");
    }
    Throwable thrown = failure;
    return thrown == null
        ? new Outcome(check.name(), 1, trial.remark().strip())
        : failed(trial.partialScore(), explain(thrown));
  }

  private Outcome failed(double score, String problem) {
    String output = printed.toString(UTF_8);
    return new Outcome(
        check.name(),
        // Rounded down, so that no failure scores 1.
        Math.floor(100 * score) / 100,
        Stream.of(
                trial.situation(),
                trial.remark(),
                problem,
                staticFields(),
                output.isBlank() ? "" : "Your code printed:\n" + output.indent(2))
            .map(String::strip)
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("\n")));
  }

  /** With such a field, the case that is shown may fail only because of the cases before it. */
  private String staticFields() {
    return Arrays.stream(student.getDeclaredFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()))
        .filter(
            field ->
                !Modifier.isFinal(field.getModifiers())
                    || !(field.getType().isPrimitive() || field.getType() == String.class))
        .map(
            field ->
                "The field "
                    + field.getName()
                    + " is static, so whatever you change in it carries over from case to case.")
        .collect(Collectors.joining("\n"));
  }

  private String explain(Throwable thrown) {
    String where = where(thrown.getStackTrace());
    if (Trial.isExplained(thrown)) {
      return thrown.getMessage() + (where.isEmpty() ? "" : "\nThat was" + where.substring(1) + ".");
    } else if (thrown instanceof OutOfMemoryError) {
      return "It asked for more than the "
          + HEAP_MIB
          + " MiB of memory that a check has"
          + where
          + ".";
    } else if (thrown instanceof StackOverflowError) {
      return "Its calls went too deep" + where + ". Can a loop replace the recursion?";
    } else if (thrown instanceof NoSuchMethodException) {
      return lab.className() + " needs a constructor with no parameters.";
    } else if (thrown.getCause() != null) {
      return explain(thrown.getCause());
    } else if (thrown instanceof UnsupportedOperationException
        && isStudents(thrown.getStackTrace()[0])) {
      return thrown.getStackTrace()[0].getMethodName() + " is not written yet" + where + ".";
    } else if (thrown instanceof NullPointerException && where.isEmpty()) {
      return "It returned null, or something that holds null.";
    }
    return "It threw "
        + thrown.getClass().getSimpleName()
        + where
        + (thrown.getMessage() == null ? "." : ": " + thrown.getMessage());
  }

  /** The student's line that was running, or nothing if none was. */
  private String where(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(this::isStudents)
        .findFirst()
        .map(frame -> ", at line " + frame.getLineNumber() + " of " + lab.fileName())
        .orElse("");
  }

  private boolean isStudents(StackTraceElement frame) {
    return lab.fileName().equals(frame.getFileName());
  }
}
