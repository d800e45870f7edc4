package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compiles and runs the examples in the docs, and compares the architecture page with the source. A
 * page's examples run in order, on one store.
 */
class DocsTest {
  private static final Path ROOT = Path.of("..");
  private static final String ARCHITECTURE = "docs/architecture.md";
  private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

  /** A class in backticks, perhaps with its package or a member: {@code read/Lookup.search}. */
  private static final Pattern CLASS_NAME =
      Pattern.compile("`((?:[a-z]+/)*[A-Z][a-z]\\w*(?:\\.\\w+)?)`");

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
    "docs/change-feeds.md,hits on the standby: 1",
    "docs/operations.md,nothing was lost",
    "docs/filters.md,0101110100"
  })
  void theCodeRuns(String page, String printed, @TempDir Path dir) throws Exception {
    List<String> blocks = matches(JAVA_BLOCK, page);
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

  @ParameterizedTest
  @CsvSource({
    "0,read/Lookup,search",
    "1,write/CommitQueue,write",
    "2,write/CommitQueue,commitGroup"
  })
  void theExcerptIsTheWholeMethod(int block, String file, String method) throws IOException {
    String source =
        Files.readString(ROOT.resolve("engine/src/main/java/dev/varve/" + file + ".java"));
    // The formatter indents a method, and the brace that ends it, by two spaces.
    Matcher real = Pattern.compile("(?ms)^  \\w[^\n=]* " + method + "\\(.*?^  }\n").matcher(source);

    assertThat(real.find()).as("%s has %s", file, method).isTrue();
    assertThat(matches(JAVA_BLOCK, ARCHITECTURE))
        .hasSize(3)
        .element(block)
        .isEqualTo(real.group().replaceAll("(?m)^  ", ""));
  }

  @Test
  void everyClassThatTheArchitectureNamesExists() throws IOException {
    // The glossary's other columns are the classes of LevelDB and RocksDB.
    String[] parts = Files.readString(ROOT.resolve(ARCHITECTURE)).split("## Glossary", -1);
    String ours = parts[0] + parts[1].replaceAll("(?m)^(\\|[^|]*).*", "$1");
    List<String> names = CLASS_NAME.matcher(ours).results().map(name -> name.group(1)).toList();
    List<Path> sources = sources();

    assertThat(names).contains("read/Lookup", "CommitQueue.writeLock");
    for (String name : names) {
      String[] classAndMember = name.split("\\.", -1);
      List<Path> files =
          sources.stream().filter(file -> file.endsWith(classAndMember[0] + ".java")).toList();
      assertThat(files).as("the source of %s", name).isNotEmpty();
      if (classAndMember.length > 1) {
        assertThat(files.get(0)).content(UTF_8).containsPattern("\\b" + classAndMember[1] + "\\b");
      }
    }
  }

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : List.of("base", "filter", "wal", "memtable", "sstable", "engine")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src"))) {
        files.forEach(sources::add);
      }
    }
    return sources;
  }

  private static List<String> matches(Pattern pattern, String page) throws IOException {
    String text = Files.readString(ROOT.resolve(page));
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
