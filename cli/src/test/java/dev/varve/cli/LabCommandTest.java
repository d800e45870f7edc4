package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabCommandTest {
  private static final Path SOLUTION =
      Path.of("../labs/src/test/java/dev/varve/labs/solutions/Survivors.java");

  @TempDir Path temp;

  @Test
  void everyListedLabStarts() {
    List<String> names =
        Result.of("lab", "list").ok().lines().map(line -> line.replaceFirst(" .*", "")).toList();
    assertThat(names).containsExactly("bloom", "table", "merge", "log", "versions", "policy");
    for (String name : names) {
      Result.of("lab", "start", name, temp.resolve(name)).ok();
      assertThat(temp.resolve(name).resolve("README.md")).content().contains("lab start " + name);
      assertThat(temp.resolve(name)).isDirectoryContaining("glob:**.java");
    }
  }

  @Test
  void aStarterFailsAndItsSolutionPassesAsWindowsSavesIt() throws IOException {
    Result.of("lab", "start", "versions", temp).ok();
    Result starter = Result.of("lab", "check", temp);
    assertThat(starter.exitCode()).isOne();
    assertThat(starter.out()).contains("keep is not written yet", "0 of 5 checks pass");

    Files.writeString(
        temp.resolve("Survivors.java"),
        "\uFEFF" + Files.readString(SOLUTION).replace("\n", "\r\n"));
    Result solved = Result.of("lab", "check", temp, "--seed", 7, "--json");
    assertThat(solved.ok()).hasLineCount(1);
    assertThat(solved.json().get("seed").asInt()).isEqualTo(7);
    assertThat(solved.json().get("checks").findValuesAsText("score"))
        .hasSize(5)
        .containsOnly("1.0");

    Result.of("lab", "start", "versions", temp).assertRefused("left as it is");
    assertThat(temp.resolve("Survivors.java")).content(UTF_8).contains("isSeen");
  }

  @Test
  void aFileThatDoesNotCompileScoresNothingAndStaysText() throws IOException {
    Path file =
        Files.writeString(
            temp.resolve("Survivors.java"), "class Survivors { int x = \"\u001b[2J\"; }");
    Result text = Result.of("lab", "check", file);
    assertThat(text.exitCode()).isOne();
    assertThat(text.out()).contains("Survivors.java, line 1", "?[2J").doesNotContain("\u001b");
    Result json = Result.of("lab", "check", file, "--json");
    assertThat(json.json().get("compiler_errors")).hasSize(1);
    assertThat(json.json().findValuesAsText("score")).hasSize(6).containsOnly("0.0");
  }

  @Test
  void whatIsNoLabIsRefused() throws IOException {
    Result.of("lab", "start", "heap", temp).assertRefused("no lab", "bloom, table");
    Result.of("lab", "check", temp.resolve("nowhere")).assertRefused("does not exist");
    Result.of("lab", "check", temp).assertRefused("found no lab", "BloomFilter.java");
    Files.write(
        temp.resolve("Survivors.java"), "// caf\u00e9\n".getBytes(StandardCharsets.ISO_8859_1));
    Result.of("lab", "check", temp).assertRefused("line 1", "--encoding");
    Files.writeString(temp.resolve("BloomFilter.java"), "");
    Result.of("lab", "check", temp).assertRefused("several labs");
  }

  @Test
  void aJavaWithNoCompilerIsToldSo() throws Exception {
    ProcessBuilder child = Child.of("64m", "lab", "check", SOLUTION);
    child.command().add(1, "--limit-modules=java.base,java.logging,jdk.httpserver");
    Child.run(child, "").assertRefused("with a JDK");
  }
}
