package dev.varve.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;

/** Carries figures other than time from a JMH fork to the command, through a file. */
public final class Notes {
  static final String PROPERTY = "varve.bench.notes";

  private Notes() {}

  /** A later note of the same name replaces an earlier one. */
  public static void put(String name, double value) throws IOException {
    Files.writeString(
        Path.of(System.getProperty(PROPERTY)),
        name + "=" + value + "\n",
        StandardOpenOption.APPEND);
  }

  static Map<String, Double> read(Path file) throws IOException {
    Map<String, Double> notes = new HashMap<>();
    for (String line : Files.readAllLines(file)) {
      int split = line.indexOf('=');
      notes.put(line.substring(0, split), Double.valueOf(line.substring(split + 1)));
    }
    return notes;
  }
}
