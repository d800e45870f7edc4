package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a main class of the tests in a process of its own. */
final class ChildJvm {
  private ChildJvm() {}

  static List<String> command(List<String> options, Class<?> main, Object... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    if (Effort.QUICK) {
      command.add("-XX:TieredStopAtLevel=1"); // Too short a run to repay the optimizing compiler.
    }
    command.addAll(options);
    command.add(main.getName());
    Arrays.stream(args).map(String::valueOf).forEach(command::add);
    return command;
  }

  static Process start(List<String> command) {
    try {
      return new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the command, which must succeed, and returns what it printed. */
  static String run(List<String> command) throws IOException, InterruptedException {
    Process child = start(command);
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as("exit code, after: %s", output).isZero();
    return output;
  }
}
