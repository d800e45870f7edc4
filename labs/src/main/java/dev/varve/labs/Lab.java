package dev.varve.labs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.labs.check.BloomChecks;
import dev.varve.labs.check.Check;
import dev.varve.labs.check.LogChecks;
import dev.varve.labs.check.MergeChecks;
import dev.varve.labs.check.PolicyChecks;
import dev.varve.labs.check.TableChecks;
import dev.varve.labs.check.VersionsChecks;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;

/** The labs, in the order of their lessons. */
public enum Lab {
  BLOOM("BloomFilter", "A Bloom filter (lesson 4)", BloomChecks.ALL),
  TABLE(
      "SortedTable", "A table: blocks, an index and its filter (lessons 3 and 5)", TableChecks.ALL),
  MERGE("MergingScan", "A merging scan with tombstones (lesson 6)", MergeChecks.ALL),
  LOG("WriteAheadLog", "A log and its recovery (lessons 1 and 8)", LogChecks.ALL),
  VERSIONS(
      "Survivors", "Which versions survive a compaction (lessons 7 and 9)", VersionsChecks.ALL),
  POLICY("CompactionPolicy", "A compaction policy (lesson 7)", PolicyChecks.ALL);

  private final String className;
  private final String title;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a List.of.
  private final List<Check> checks;

  Lab(String className, String title, List<Check> checks) {
    this.className = className;
    this.title = title;
    this.checks = checks;
  }

  /** The name that a user types. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String title() {
    return title;
  }

  /** The one file that a student fills in. Its name also tells which lab a directory holds. */
  public String fileName() {
    return className + ".java";
  }

  public List<String> checkNames() {
    return checks.stream().map(Check::name).toList();
  }

  /** The student's copy has no package, so that it compiles wherever it lies. */
  public String starter() throws IOException {
    return resource(fileName()).replaceFirst("package .*\\s*", "");
  }

  /** The instructions, as Markdown. */
  public String page() throws IOException {
    return resource(id() + ".md");
  }

  String className() {
    return className;
  }

  Check check(String name) {
    return checks.get(checkNames().indexOf(name));
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Lab.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
