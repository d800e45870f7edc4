package dev.varve.labs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class LabsTest {
  @TempDir Path scratch;

  @ParameterizedTest
  @EnumSource
  void theSolutionPasses(Lab lab) throws Exception {
    assertPasses(lab, 0);
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource
  void theSolutionPassesWithAnotherSeed(Lab lab) throws Exception {
    assertPasses(lab, 4711);
  }

  private void assertPasses(Lab lab, long seed) throws Exception {
    Submission submission = new Submission(lab, Solutions.of(lab), scratch);
    for (String check : lab.checkNames()) {
      Outcome outcome = submission.check(check, seed, Solutions.LIMIT);
      assertThat(outcome.passed()).as("%s", outcome).isTrue();
    }
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource
  void theStarterCompilesAndEarnsNothing(Lab lab) throws Exception {
    Submission submission = new Submission(lab, lab.starter(), scratch);
    assertThat(submission.compilerErrors()).isEmpty();
    for (String check : lab.checkNames()) {
      Outcome outcome = submission.check(check, 0, Solutions.LIMIT);
      assertThat(outcome.score()).isZero();
      assertThat(outcome.detail()).contains(" is not written yet, at line ");
    }
  }

  @ParameterizedTest
  @EnumSource
  void thePageNamesTheFileAndEachCheck(Lab lab) throws Exception {
    assertThat(lab.page()).contains(lab.fileName()).contains(lab.checkNames());
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(
            Lab.LOG,
            "a header that ends in 0 is taken for torn",
            "IntStream.range(start, log.length)",
            "IntStream.range(start - 1, start)",
            "damage is reported",
            "A later record follows"),
        arguments(
            Lab.MERGE,
            "an empty value is taken for a tombstone",
            "value != null",
            "value != null && !value.isEmpty()",
            "keys come in order",
            "An empty value"),
        arguments(
            Lab.MERGE,
            "only a value ends the range",
            "least.key().compareTo(to) >= 0",
            "(least.value() != null && least.key().compareTo(to) >= 0)",
            "it reads no further than it must",
            "A tombstone past"),
        arguments(
            Lab.TABLE,
            "the index is static",
            "private final TreeMap",
            "private static final TreeMap",
            "gets give the right answers",
            "blockByLastKey is static"),
        arguments(
            Lab.BLOOM,
            "logarithm to base ten",
            "Math.log(rate)",
            "Math.log10(rate)",
            "enough bits, and no more",
            "in whole bytes is 960"),
        arguments(
            Lab.BLOOM,
            "hashes rounded down",
            "Math.round(LN2 * bits / keys)",
            "Math.floor(LN2 * bits / keys)",
            "the best number of hashes",
            "It returned 6"),
        arguments(
            Lab.BLOOM,
            "negative remainder",
            "Math.floorMod(first + i * step, 8 * filter.length)",
            "(int) ((first + i * step) % (8 * filter.length))",
            "no false negative",
            "BloomFilter.java"),
        arguments(
            Lab.BLOOM,
            "a byte is overwritten",
            "filter[bit / 8] |=",
            "filter[bit / 8] =",
            "no false negative",
            "a false negative"),
        arguments(
            Lab.BLOOM,
            "the same bit k times",
            "first + i * step",
            "first + step",
            "a key sets its own bits",
            "at most 1 of the bits"),
        arguments(
            Lab.BLOOM,
            "bytes taken for bits",
            "8 * filter.length)",
            "filter.length)",
            "a rate near the formula's",
            "any bit of the filter"),
        arguments(
            Lab.BLOOM,
            "one bit is not asked",
            "int probe = 0",
            "int probe = 1",
            "a rate near the formula's",
            "So add looks right"),
        arguments(
            Lab.TABLE,
            "the last block is dropped",
            "start < entries.size()",
            "start + entriesPerBlock <= entries.size()",
            "gets give the right answers",
            "It returned null, but the table has"),
        arguments(
            Lab.TABLE,
            "a block's last key is missed",
            "ceilingEntry",
            "higherEntry",
            "gets give the right answers",
            "It returned null"),
        arguments(
            Lab.TABLE,
            "keys compared by identity",
            "entry.key().equals(key)",
            "entry.key() == key",
            "gets give the right answers",
            "It returned null"),
        arguments(
            Lab.TABLE,
            "a block for each entry",
            "List<Entry> index = new ArrayList<>();",
            "List<Entry> index = new ArrayList<>(); entriesPerBlock = 1;",
            "a get reads one block",
            "Every data block but the last must have 2"),
        arguments(
            Lab.TABLE,
            "all is read at open",
            "this.file = file;",
            "this.file = file; for (int i = 0; i < file.blockCount(); i++) file.read(i);",
            "opening reads no data",
            "under a fifth"),
        arguments(
            Lab.TABLE,
            "the filter is never asked",
            "filter != null &&",
            "false &&",
            "the filter saves the read",
            "ask it first"),
        arguments(
            Lab.TABLE,
            "the end is included",
            "compareTo(to) >= 0",
            "compareTo(to) > 0",
            "scans give the right answers",
            "not its end"),
        arguments(
            Lab.TABLE,
            "a scan starts at the first block",
            ".tailMap(from)",
            "",
            "a scan reads only its blocks",
            "Start where the index says"),
        arguments(
            Lab.MERGE,
            "the oldest wins",
            "least.key()) < 0",
            "least.key()) <= 0",
            "the newest version wins",
            "Only the newest version"),
        arguments(
            Lab.MERGE,
            "only the winner moves on",
            "run.key().equals(key)",
            "run == least",
            "a tombstone hides its key",
            "Run 1"),
        arguments(
            Lab.MERGE,
            "tombstones are returned",
            "value != null",
            "true",
            "a tombstone hides its key",
            "is a tombstone"),
        arguments(
            Lab.MERGE,
            "the end is included",
            "compareTo(to) >= 0",
            "compareTo(to) > 0",
            "a scan keeps to its range",
            "not its end"),
        arguments(
            Lab.MERGE,
            "a spent cursor is read",
            "run.isValid() && run.key().equals",
            "run.key().equals",
            "keys come in order",
            "past its last key"),
        arguments(
            Lab.MERGE,
            "null at the end",
            "throw new NoSuchElementException();",
            "return null;",
            "it is a proper iterator",
            "must throw NoSuchElementException"),
        arguments(
            Lab.MERGE,
            "stepping in place of seeking",
            "run -> run.seek(from)",
            "run -> { run.seek(\"\"); while (run.isValid() && run.key().compareTo(from) < 0) run.next(); }",
            "it reads no further than it must",
            "Seek to the start"),
        arguments(
            Lab.MERGE,
            "recursion for each tombstone",
            "if (value != null) {",
            "if (value == null) { return advance(runs, to); } else {",
            "a long stretch of tombstones",
            "too deep"),
        arguments(
            Lab.LOG,
            "an empty record ends the log",
            "length > log.length - start",
            "length == 0 || length > log.length - start",
            "records come back",
            "[\"\"]"),
        arguments(
            Lab.LOG,
            "no sync",
            "file.sync();",
            "",
            "an acknowledged record survives",
            "0 reached the drive"),
        arguments(
            Lab.LOG,
            "a cut record is read",
            "length > log.length - start",
            "false",
            "a torn tail is dropped",
            "reached the drive"),
        arguments(
            Lab.LOG,
            "zeros are taken for damage",
            "log[i] == 0",
            "false",
            "a torn tail is dropped",
            "the rest read as zeros"),
        arguments(
            Lab.LOG,
            "no checksum of the record",
            "crc(log, start, length) != in.getInt(at + 4)",
            "false",
            "a torn tail is dropped",
            "whole or not at all"),
        arguments(
            Lab.LOG,
            "the torn tail stays",
            "file.truncate(at);",
            "",
            "the log goes on after a crash",
            "still in front of it"),
        arguments(
            Lab.LOG,
            "recovery writes the log anew",
            "file.truncate(at);",
            "file.truncate(0); records.forEach(record -> append(file, record));",
            "the log goes on after a crash",
            "safe to interrupt"),
        arguments(
            Lab.LOG,
            "any bad record ends the log",
            "start + length == log.length",
            "true",
            "damage is reported",
            "A later record follows"),
        arguments(
            Lab.LOG,
            "the length is trusted",
            "crc(log, at, 8) != in.getInt(at + 8)",
            "in.getInt(at) < 0",
            "damage is reported",
            "A later record follows"),
        arguments(
            Lab.VERSIONS,
            "snapshots are ignored",
            "s -> written <= s && s < replaced",
            "s -> false",
            "a snapshot sees what it saw",
            "snapshot"),
        arguments(
            Lab.VERSIONS,
            "a snapshot misses its own number",
            "written <= s",
            "written < s",
            "a snapshot sees what it saw",
            "snapshot"),
        arguments(
            Lab.VERSIONS,
            "what lies below is forgotten",
            "mayBeBelow.test(version.key())",
            "false",
            "a deleted key stays deleted",
            "finds the old value below"),
        arguments(
            Lab.VERSIONS,
            "a kept value is uncovered",
            "valueBeneath = !version.isTombstone();",
            "",
            "a deleted key stays deleted",
            "found nothing before"),
        arguments(
            Lab.VERSIONS,
            "all above the oldest snapshot stays",
            "written <= s && s < replaced",
            "s < replaced",
            "no value is kept needlessly",
            "none of them sees it"),
        arguments(
            Lab.VERSIONS,
            "tombstones stay for ever",
            "mayBeBelow.test(version.key())",
            "true",
            "no tombstone is kept needlessly",
            "hides no value"),
        arguments(
            Lab.POLICY, "nothing is merged", "last == 0 ?", "true ?", "mostly gets", "for reads"),
        arguments(
            Lab.POLICY,
            "all is merged each time",
            "newer >= 0.99 * patience * runs.get(i)",
            "true",
            "mostly puts",
            "for writes"),
        arguments(
            Lab.POLICY,
            "dead bytes pile up",
            "runs.size() > 1 && stored > 1.6 * tree.liveBytes()",
            "false",
            "overwrites",
            "for space"),
        arguments(
            Lab.POLICY,
            "a run is merged with itself",
            "last == 0 ?",
            "false ?",
            "mostly puts",
            "A merge takes two or more"));
  }

  @Tag("full")
  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("mistakes")
  void aClassicMistakeIsCaughtAndExplained(
      Lab lab, String mistake, String right, String wrong, String check, String explanation)
      throws Exception {
    Outcome outcome =
        Solutions.changed(lab, right, wrong, scratch).check(check, 0, Solutions.LIMIT);
    assertThat(outcome.passed()).as(mistake).isFalse();
    assertThat(outcome.detail()).contains(explanation);
  }

  @Test
  void theCaseIsTheSmallestAndOnlyItsOutputIsShown() throws Exception {
    Submission submission =
        Solutions.changed(
            Lab.VERSIONS,
            "Collections.reverse(kept);",
            "System.out.println(versions.size() + \" came in\"); kept = versions;",
            scratch);
    for (long seed = 0; seed < 3; seed++) {
      assertThat(submission.check("no value is kept needlessly", seed, Solutions.LIMIT).detail())
          .containsPattern(
              "Versions: +\\[(\\w+)@\\d+=v\\d+, \\1@\\d+=v\\d+]\nSnapshots: +\\[]\nMay be below: \\[]\n")
          .endsWith("Your code printed:\n  2 came in");
    }
  }
}
