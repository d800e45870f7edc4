package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** A seeded slice of what the {@code fuzz} profile does with Jazzer. */
class ReaderFuzzerTest {
  @Test
  void nonsenseBehindValidChecksumsGivesErrorsThatNameAFile() {
    assertThat(ReaderFuzzer.exercise(new byte[0])).isEmpty();
    Random random = new Random(1);
    Set<String> problems = new TreeSet<>();
    for (int i = 0; i < Effort.of(1000, 4000, 20_000); i++) {
      byte[] input = new byte[1 + 3 * random.nextInt(1, 4)];
      random.nextBytes(input);
      input[0] = i % 4 == 0 ? ReaderFuzzer.MANIFEST : input[0];
      input[1] &= (byte) (random.nextBoolean() ? 0 : 0xFF);
      for (String error : ReaderFuzzer.exercise(input)) {
        assertThat(error).containsPattern("/(data/store|copy)/");
        problems.add(error.substring(error.lastIndexOf(": ") + 2));
      }
    }
    assertThat(problems)
        .contains(
            "a field runs past the end",
            "a block does not decompress",
            "an index has a wrong count",
            "the properties contradict each other",
            "a file number is wrong");
  }
}
