package dev.varve.labs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The solutions as a student would hand them in, with or without a mistake. */
final class Solutions {
  static final Duration LIMIT = Duration.ofMinutes(2);

  private Solutions() {}

  static String of(Lab lab) throws IOException {
    return Files.readString(Path.of("src/test/java/dev/varve/labs/solutions", lab.fileName()));
  }

  /** The solution with one piece of its text replaced, compiled. */
  static Submission changed(Lab lab, String right, String wrong, Path scratch) throws IOException {
    String solution = of(lab);
    assertThat(solution).containsOnlyOnce(right);
    Submission submission = new Submission(lab, solution.replace(right, wrong), scratch);
    assertThat(submission.compilerErrors()).isEmpty();
    return submission;
  }
}
