package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A JVM that this one started. It is told to stop by the end of its input, so it never outlives
 * this one.
 */
final class Child implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Process process;
  private final Path output;

  Child(Path output, List<String> options, String main, Object... args) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED"));
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main));
    Stream.of(args).map(String::valueOf).forEach(command::add);
    this.output = output;
    this.process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  /** For the child's side. */
  static void awaitEndOfInput() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  static void await(String what, BooleanSupplier condition) {
    for (long start = System.nanoTime();
        !condition.getAsBoolean();
        LockSupport.parkNanos(100_000_000)) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("waiting for " + what)
          .isLessThan(PATIENCE);
    }
  }

  /** What follows the prefix on each whole line that starts with it. */
  List<String> said(String prefix) {
    boolean alive = process.isAlive();
    String text = output();
    List<String> lines =
        text.substring(0, text.lastIndexOf('\n') + 1)
            .lines()
            .filter(line -> line.startsWith(prefix))
            .map(line -> line.substring(prefix.length()).strip())
            .toList();
    assertThat(alive || !lines.isEmpty()).as("it ended without '%s':%n%s", prefix, text).isTrue();
    return lines;
  }

  String awaitLine(String prefix) {
    await(prefix, () -> !said(prefix).isEmpty());
    return said(prefix).get(0);
  }

  String output() {
    try {
      return new String(Files.readAllBytes(output), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void stopCleanly() throws IOException, InterruptedException {
    process.getOutputStream().close();
    assertThat(process.waitFor()).as("%s", output()).isZero();
  }

  /** Sends SIGKILL. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
