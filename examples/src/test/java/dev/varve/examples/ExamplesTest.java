package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example, and checks the numbers that it prints. */
class ExamplesTest {
  interface Program {
    void run(String[] args) throws Exception;
  }

  /** The whole numbers in the output, in order. */
  private static long[] numbersOf(Program program, String... args) throws Exception {
    PrintStream original = System.out;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      program.run(args);
    } finally {
      System.setOut(original);
    }
    return Pattern.compile("(?<=^|\\s)\\d+(?=\\s)")
        .matcher(output.toString(UTF_8))
        .results()
        .mapToLong(match -> Long.parseLong(match.group()))
        .toArray();
  }

  @Test
  void theCrawlerLosesNoNewUrlAndRefetchesNoneAfterARestart(@TempDir Path dir) throws Exception {
    long[] first = numbersOf(Crawler::main, dir.toString());
    assertThat(first[2]).isEqualTo(first[1]);
    assertThat(first[3]).isBetween(first[1] * 98 / 100, first[1] - 1);
    assertThat(numbersOf(Crawler::main, dir.toString())[2]).isZero();
  }

  @Test
  void theGuardHidesNoProductAndStopsNearlyAllOtherRequests() throws Exception {
    long[] numbers = numbersOf(CacheGuard::main);
    assertThat(numbers).startsWith(90_000, 90_000).endsWith(410_000);
    assertThat(numbers[2]).isBetween(409_500L, 410_000L);
  }

  @Test
  void theUsernameCheckIsExact() throws Exception {
    long[] numbers = numbersOf(UsernameCheck::main);
    assertThat(numbers[0]).isEqualTo(90_000);
    assertThat(numbers[2]).isBetween(88_800L, 90_000L);
  }

  @Test
  void theFeedRepeatsNothing() throws Exception {
    long[] numbers = numbersOf(Feed::main);
    assertThat(numbers[0]).isBetween(9_850L, 10_000L);
    assertThat(numbers[2]).isZero();
    assertThat(numbers[3]).isGreaterThan(70_000);
  }

  @Test
  void admissionOnTheSecondRequestHitsMoreAndWritesLess() throws Exception {
    long[] numbers = numbersOf(CacheAdmission::main);
    assertThat(numbers[0]).isGreaterThan(numbers[1]);
    assertThat(numbers[2]).isGreaterThan(numbers[3] * 9 / 10);
  }
}
