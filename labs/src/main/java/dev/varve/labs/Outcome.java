package dev.varve.labs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How one check went.
 *
 * @param score 1 if it passed. A failure has 0, unless the check measures how near it came.
 * @param detail the failing case and what is wrong with it, or figures; it may quote the student
 */
public record Outcome(String check, double score, String detail) {
  public boolean passed() {
    return score == 1;
  }

  void writeTo(Path file) throws IOException {
    Files.write(file, (score + "\n" + detail).getBytes(UTF_8));
  }

  static Outcome readFrom(Path file, String check) throws IOException {
    String[] parts = Files.readString(file).split("\n", 2);
    return new Outcome(check, Double.parseDouble(parts[0]), parts[1]);
  }
}
