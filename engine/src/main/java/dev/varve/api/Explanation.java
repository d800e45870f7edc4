package dev.varve.api;

import dev.varve.util.Printable;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The record of one real lookup. {@link #toString()} prints it as a table.
 *
 * @param key the key that was asked for
 * @param value what a get returned: null if the key is absent
 * @param steps the memtables and tables in the order in which they were visited, newest first
 */
@SuppressWarnings("ArrayRecordComponent") // A report, never compared.
public record Explanation(byte[] key, byte @Nullable [] value, List<Step> steps) {
  /** Whether the key is present. */
  public boolean found() {
    return value != null;
  }

  /** The data blocks that the lookup read. */
  public int blocksRead() {
    return steps.stream().mapToInt(Step::blocksRead).sum();
  }

  @Override
  public String toString() {
    return table(
        "get " + Printable.quoted(key),
        steps,
        false,
        value == null ? "absent" : Printable.quoted(value));
  }

  static String table(String question, List<Step> steps, boolean isScan, String answer) {
    StringJoiner lines = new StringJoiner("\n").add(question);
    for (Step step : steps) {
      String read = step.blocksRead() == 0 ? "" : blocks(step.blocksRead());
      String line =
          "  %-18s %-22s %-13s %s"
              .formatted(place(step), step.verdict().description(), read, filter(step, isScan));
      lines.add(line.stripTrailing() + source(step) + tombstone(step, steps));
    }
    lines.add("= " + answer + ", " + blocks(steps.stream().mapToLong(Step::blocksRead).sum()));
    return lines.toString();
  }

  private static String place(Step step) {
    if (step instanceof Step.InTable in) {
      return "L" + in.table().level() + " " + in.table().name();
    }
    return ((Step.InMemtable) step).flushing() ? "frozen memtable" : "memtable";
  }

  private static String source(Step step) {
    return step instanceof Step.InTable in
        ? (in.cached() ? "; from the row cache" : "")
            + (in.blobFile() != null ? "; value in " + in.blobFile() : "")
        : "";
  }

  private static String tombstone(Step step, List<Step> steps) {
    if (step.verdict() != Verdict.RANGE_DELETED) {
      return step.hasRangeTombstone() ? "; has a range tombstone" : "";
    }
    Step holder = steps.stream().filter(Step::hasRangeTombstone).findFirst().orElse(step);
    return "; the range tombstone is in "
        + (holder instanceof Step.InTable ? "" : "the ")
        + place(holder);
  }

  private static String filter(Step step, boolean isScan) {
    if (!(step instanceof Step.InTable in)) {
      return "";
    }
    TableInfo table = in.table();
    if (in.askedRangeFilter()) {
      return String.format(
          Locale.ROOT,
          "range filter %.1f bits/key, predicted rate %s",
          table.rangeFilterBitsPerKey(),
          Printable.percent(table.rangeFilterRate()));
    }
    // A scan can ask this filter only for a prefix, and mostly does not.
    if (isScan && in.verdict() != Verdict.FILTERED && in.verdict() != Verdict.FALSE_POSITIVE) {
      return "";
    }
    return table.filterType() == FilterPolicy.Type.NONE
        ? "no filter"
        : String.format(
            Locale.ROOT,
            "%s %.1f bits/key, predicted rate %s",
            table.filterType().name().toLowerCase(Locale.ROOT),
            table.filterBitsPerKey(),
            Printable.percent(table.predictedRate()));
  }

  private static String blocks(long count) {
    return count + (count == 1 ? " block read" : " blocks read");
  }
}
