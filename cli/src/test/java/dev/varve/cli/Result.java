package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** What one run of the command printed and returned. */
record Result(int exitCode, String out, String err) {
  static Result of(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        Program.run(Main.commands(), new PrintWriter(out), new PrintWriter(err), words(args));
    return new Result(exitCode, out.toString(), err.toString());
  }

  /** Both streams as a terminal shows them, of a run that must succeed. */
  static String transcript(Object... args) {
    StringWriter both = new StringWriter();
    int exitCode =
        Program.run(Main.commands(), new PrintWriter(both), new PrintWriter(both), words(args));
    assertThat(exitCode).as("%s", both).isZero();
    return both.toString();
  }

  static String[] words(Object... args) {
    return Arrays.stream(args).map(String::valueOf).toArray(String[]::new);
  }

  /** The output of a run that must succeed. */
  String ok() {
    assertThat(exitCode).as("%s", err).isZero();
    return out;
  }

  JsonNode json() throws IOException {
    return Json.parse(out.getBytes(UTF_8));
  }

  /** A refusal is a message with no stack trace, and no data. */
  void assertRefused(String... parts) {
    assertThat(exitCode).as("%s", err).isEqualTo(2);
    assertThat(err).contains(parts).doesNotContain("\tat ", "Exception");
    assertThat(out).isEmpty();
  }
}
