package dev.varve.labs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Code that does not compile, or does not come back. */
class SubmissionTest {
  private static final String LINE = "return (int) Math.max(1, Math.round(LN2 * bits / keys));";
  private static final String CHECK = "the best number of hashes";

  @TempDir Path scratch;

  private Submission withHashesFor(String body) throws IOException {
    return Solutions.changed(Lab.BLOOM, LINE, body, scratch);
  }

  @Test
  void anEndlessLoopIsEndedAndSpoilsNoOtherCheck() throws Exception {
    Submission submission = withHashesFor("while (true) { System.out.print('x'); }");
    assertThat(submission.check(CHECK, 0, Duration.ofSeconds(3)).detail())
        .startsWith("hashesFor(1000, 100)")
        .containsPattern("time was up, at line \\d+ of BloomFilter.java")
        .hasSizeLessThan(3000);
    assertThat(submission.check("no false negative", 0, Solutions.LIMIT).passed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "var all = new java.util.ArrayList<long[]>(); while (true) all.add(new long[1000]);|MiB of memory",
        "class Hoard { static Object all; } while (true) Hoard.all = new Object[] {Hoard.all, new long[100]};|MiB of memory",
        "return hashesFor(bits, keys);|too deep",
        "System.exit(0); return 7;|System.exit",
        "return System.console().hashCode() / 0;|It threw",
        "class Broken { static int k = 1 / Integer.parseInt(\"0\"); } return Broken.k;|ArithmeticException"
      })
  void anAccidentIsAFailureWithItsCause(String body, String cause) throws Exception {
    Outcome outcome = withHashesFor(body).check(CHECK, 0, Solutions.LIMIT);
    assertThat(outcome.score()).isZero();
    assertThat(outcome.detail()).contains(cause);
  }

  @Test
  void aCompilerErrorPointsAtItsPlace() throws Exception {
    Submission submission =
        new Submission(Lab.BLOOM, "class BloomFilter {\r\n\tint k = \"7\";\r\n}", scratch);
    assertThat(submission.compilerErrors())
        .containsExactly(
            "BloomFilter.java, line 2: incompatible types: String cannot be converted to int\n\tint k = \"7\";\n\t        ^");
    assertThat(submission.check(CHECK, 0, Solutions.LIMIT).score()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "'',has no class BloomFilter",
    "'class BloomFilter {\n',reached end of file",
    "public class Other {},Other.java"
  })
  void aFileThatIsNotTheLabIsRefused(String source, String cause) throws Exception {
    assertThat(new Submission(Lab.BLOOM, source, scratch).compilerErrors())
        .singleElement()
        .asString()
        .contains(cause);
  }

  @Test
  void aClassThatLeftItsInterfaceIsToldSo() throws Exception {
    assertThat(
            new Submission(Lab.BLOOM, "class BloomFilter {}", scratch)
                .check(CHECK, 0, Solutions.LIMIT)
                .detail())
        .contains("must implement BloomLab");
  }
}
