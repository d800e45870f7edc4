package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.filter.FilterType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FilterCommandTest {
  @TempDir Path dir;

  private Path keys(String name, IntStream numbers) throws IOException {
    return Files.write(dir.resolve(name), numbers.mapToObj(i -> "key" + i).toList());
  }

  @Test
  void sizesFromAnyTwo() {
    Result size = Result.of("filter", "size", "--keys", "1e9", "--rate", "0.1%");
    assertThat(size.out())
        .hasLineCount(9)
        .containsPattern("bloom +1,000,000,000 +0.10% +14.4 +10 +1.8 GB");
    assertThat(Result.of("filter", "size", "--keys", "1000M", "--memory", "1.8GB").out())
        .containsPattern("bloom +1,000,000,000 +0.099%");
    assertThat(Result.of("filter", "size", "--rate", "0.001", "--memory", "1.8 gb").out())
        .containsPattern("bloom +1,001,");
    assertThat(Result.of("filter", "size", "--keys", "1e9", "--memory", "500MB").out())
        .contains("cuckoo     does not fit");
  }

  @Test
  void namesWhatIsWrongWithAQuantity() {
    assertThat(Result.of("filter", "size", "--keys", "5").err()).contains("exactly two");
    assertThat(Result.of("filter", "size", "--keys", "5", "--rate", "1").err())
        .contains("0.01 is 1%");
    assertThat(Result.of("filter", "size", "--keys", "5", "--rate", "0,1%").err())
        .contains("should look like 0.1%");
  }

  @ParameterizedTest
  @EnumSource
  void buildsFromRepeatedKeysAndQueries(FilterType type) throws IOException {
    Path filter = dir.resolve("filter");
    Path keys = keys("keys", IntStream.range(0, 20_000).map(i -> i % 1000));
    assertThat(Result.of("filter", "build", filter, keys, "--kind", type).exitCode()).isZero();

    assertThat(Result.of("filter", "query", filter, keys).out()).isEqualTo(Files.readString(keys));
    assertThat(Result.of("filter", "query", filter, keys, "--absent"))
        .isEqualTo(new Result(1, "", ""));
    assertThat(
            Result.of("filter", "query", filter, keys("others", IntStream.range(1000, 11_000)))
                .out()
                .lines())
        .hasSizeLessThan(170);
  }

  @Test
  void readsAPipeAndEscapesWhatItPrints() throws IOException {
    Path filter = dir.resolve("filter");
    Result.of("filter", "build", filter, keys("keys", IntStream.of(1)), "--rate", "1e-6");
    InputStream original = System.in;
    System.setIn(new java.io.ByteArrayInputStream("key1\r\n\u001b[2J\r\n".getBytes(UTF_8)));
    try {
      assertThat(Result.of("filter", "query", filter, "--absent").out()).isEqualTo("\\x1b[2J\n");
    } finally {
      System.setIn(original);
    }
  }

  @Test
  void mistakesCostNothing() throws IOException {
    Path keys = keys("keys", IntStream.range(0, 1000));
    assertThat(Result.of("filter", "build", keys, dir.resolve("filter")).err())
        .contains("is not a filter");
    assertThat(Result.of("filter", "query", keys, keys).err()).contains("not a Varve filter");
    assertThat(Result.of("filter", "build", dir.resolve("filter"), keys, "--keys", "10").err())
        .contains("far more keys");
    assertThat(dir.toFile().list()).containsExactly("keys");
    assertThat(Files.readAllLines(keys)).hasSize(1000);
  }
}
