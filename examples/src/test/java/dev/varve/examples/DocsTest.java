package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compiles and runs every block of Java in the docs. A page's blocks run in order, on one store.
 */
class DocsTest {
  private static final String PROGRAM =
      """
      import static java.nio.charset.StandardCharsets.UTF_8;
      import dev.varve.*;
      import dev.varve.api.*;
      import dev.varve.filter.*;
      import dev.varve.micrometer.*;
      import io.micrometer.core.instrument.*;
      import java.io.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.concurrent.atomic.*;
      public class Page {
        static byte[] bytes(String text) { return text.getBytes(UTF_8); }
        public static void main(String[] args) throws Exception {
          Path dir = Path.of("store");
          %s
        }
      }
      """;

  @ParameterizedTest
  @CsvSource({
    "README.md,Lovelace",
    "docs/guide.md,expired: true",
    "docs/operations.md,nothing was lost",
    "docs/filters.md,0101110100"
  })
  void theCodeRuns(String page, String printed, @TempDir Path dir) throws Exception {
    List<String> blocks =
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of("..", page)))
            .results()
            .map(match -> match.group(1))
            .toList();
    String source =
        blocks.size() == 1 && blocks.get(0).contains("public class")
            ? blocks.get(0)
            : PROGRAM.formatted(
                blocks.stream().map(block -> "{\n" + block + "}\n").collect(Collectors.joining()));
    Process program =
        Java.start(dir, Files.writeString(dir.resolve("Page.java"), source).toString());

    String output = new String(program.getInputStream().readAllBytes(), UTF_8);
    assertThat(program.waitFor()).as(output).isZero();
    assertThat(output).contains(printed);
  }
}
