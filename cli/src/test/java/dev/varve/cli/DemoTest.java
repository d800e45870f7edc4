package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.cli.io.KeyLines;
import dev.varve.util.Printable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path dir;

  private Path keys(String name, int count, int step) throws IOException {
    return Files.write(
        dir.resolve(name), IntStream.range(0, count).mapToObj(i -> "word" + i * step).toList());
  }

  private List<String> read(String text, Charset savedAs, Charset readAs) throws IOException {
    Path file = Files.writeString(dir.resolve("keys"), text, savedAs);
    return KeyLines.read(file, readAs, new PrintWriter(new StringWriter())).stream()
        .map(Printable::of)
        .toList();
  }

  @Test
  @Tag("full")
  void filtersCutTheBlocksReadForAbsentKeysAtLeastFiftyFold() throws IOException {
    Result demo = Result.of("demo", keys("keys", 10_000, 3), "--probe", keys("probes", 30_000, 1));

    assertThat(demo.exitCode()).isZero();
    assertThat(demo.out())
        .contains("Loaded 10,000 distinct keys", "Sorted runs: 10", "filter said no", "= absent")
        .containsPattern("present +on +10,000 ")
        .containsPattern("absent +off +20,000 ");
    Matcher ratio = Pattern.compile("(\\d+) times fewer").matcher(demo.out());
    assertThat(ratio.find()).isTrue();
    assertThat(Integer.parseInt(ratio.group(1))).isGreaterThanOrEqualTo(50);
  }

  @Test
  void oneKeyIsEnough() throws IOException {
    assertThat(Result.of("demo", keys("keys", 1, 1)).out()).contains("no filter was asked");
  }

  @Test
  void readsFilesAsEditorsSaveThem() throws IOException {
    for (String text : List.of("a\né\n", "a\r\né", "\uFEFFa\ré\r", "\na\n \t\n\né\n\n")) {
      assertThat(read(text, UTF_8, UTF_8)).containsExactly("a", "é");
    }
    assertThat(read("a\r\né", StandardCharsets.UTF_16, StandardCharsets.UTF_16))
        .containsExactly("a", "é");
  }

  @Test
  void namesTheLineAndTheCauseOfWhatItCannotRead() {
    assertThatThrownBy(() -> read("a\r\nb\r\né", StandardCharsets.ISO_8859_1, UTF_8))
        .hasMessageContainingAll("line 3", "not UTF-8", "--encoding");
    assertThatThrownBy(() -> read("a", StandardCharsets.UTF_16LE, UTF_8))
        .hasMessageContainingAll("NUL", "--encoding UTF-16LE");
    assertThatThrownBy(() -> read("a\n" + "é".repeat(40_000), UTF_8, UTF_8))
        .hasMessageContainingAll("line 2", "64 KiB");
  }

  @Test
  void aMissingFileIsOneLineAndExitCode2() {
    Result demo = Result.of("demo", dir.resolve("nothing"));
    assertThat(demo.exitCode()).isEqualTo(2);
    assertThat(demo.err()).hasLineCount(1).contains(dir.resolve("nothing").toString());
  }
}
