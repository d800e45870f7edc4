package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CourseTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern CONSOLE = Pattern.compile("```console\n(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK = Pattern.compile("]\\(([^)#:]+)[)#]");

  private static List<Path> files(String suffix) throws IOException {
    try (Stream<Path> all = Files.walk(ROOT.resolve("docs"))) {
      return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  static List<Path> scripts() throws IOException {
    return files(".varve");
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void aLessonShowsWhatItsScriptPrints(Path script) throws IOException {
    String lesson = Files.readString(Path.of(script.toString().replace(".varve", ".md")));
    String shown =
        CONSOLE
            .matcher(lesson)
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining());
    assertThat(shown).isEqualToNormalizingNewlines(Result.transcript("shell", "--script", script));
  }

  @Test
  void everyLinkInTheDocsLeadsToAFile() throws IOException {
    List<Path> targets = new ArrayList<>();
    for (Path page :
        Stream.concat(files(".md").stream(), Stream.of(ROOT.resolve("README.md"))).toList()) {
      LINK.matcher(Files.readString(page))
          .results()
          .forEach(link -> targets.add(page.resolveSibling(link.group(1))));
    }
    assertThat(targets).isNotEmpty().allSatisfy(target -> assertThat(target).exists());
  }
}
