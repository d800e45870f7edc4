package dev.varve.cli.io;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;

/**
 * A command's output streams: data goes to {@code out}, as text or JSON, and messages to {@code
 * err}.
 */
public record Screen(PrintWriter out, PrintWriter err, boolean json) {
  private static final int LINES_BETWEEN_CHECKS = 4096;
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\n\\t]]");

  public static Screen of(CommandSpec command, boolean json) {
    return new Screen(command.commandLine().getOut(), command.commandLine().getErr(), json);
  }

  /** Prints a result in the form that was asked for. */
  public void show(String text, JsonNode value) {
    out.print((json ? Json.text(value) : text) + "\n");
    checkOutput();
  }

  /** For a command with no data to print: gives the message, or with --json the value. */
  public void report(String message, JsonNode value) {
    if (json) {
      show("", value);
    } else if (!message.isEmpty()) {
      echo(message);
    }
  }

  /** A remark or an error. */
  public void say(String message) {
    echo("varve: " + message);
  }

  /**
   * Prints a message with its control characters replaced, as it may quote a file's name or
   * contents.
   */
  public void echo(String message) {
    err.println(harmless(message));
  }

  /** The text without the characters that a terminal would act on. */
  public static String harmless(String text) {
    return CONTROLS.matcher(text).replaceAll("?");
  }

  /** Prints one of many lines, counted from 1. The caller ends with {@link #checkOutput}. */
  public void line(long number, String text) {
    out.print(text + "\n");
    if (number % LINES_BETWEEN_CHECKS == 0) {
      checkOutput();
    }
  }

  /**
   * Fails if the output is closed or full. This flushes, so it is too slow to call for every line.
   */
  public void checkOutput() {
    UserError.checkNotInterrupted();
    UserError.check(!out.checkError(), "cannot write the output");
  }

  /** Such as {@code 1 key} or {@code 2,000 keys}. */
  public static String count(long number, String noun) {
    String plural = noun.endsWith("ry") ? noun.replaceFirst("y$", "ies") : noun + "s";
    return format("%,d %s", number, number == 1 ? noun : plural);
  }

  /** The same in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
