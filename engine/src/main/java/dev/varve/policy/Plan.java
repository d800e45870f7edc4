package dev.varve.policy;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import java.util.List;

/**
 * Replaces some tables by others in one run.
 *
 * @param inputs grouped by the run that they come from, newest first
 * @param from the {@linkplain Run#position position} of the first input
 * @param to that of the output
 * @param span covers all the inputs
 * @param bytes about what it writes, all of which must fit on the disk beside its inputs
 * @param gainBytes how many bytes of writing it is thought to be worth
 * @param cuts keys at which an output table must end, in order
 */
public record Plan(
    CompactionReason reason,
    Kind kind,
    List<List<TableStats>> inputs,
    long from,
    long to,
    KeySpan span,
    long bytes,
    long gainBytes,
    List<byte[]> cuts) {

  /** How it is carried out. */
  public enum Kind {
    /** The tables go to their new level as they are. */
    MOVE,
    MERGE,
    /** A merge that also leaves out what the runs above it hide, by looking each key up there. */
    MERGE_WITH_LOOKUPS
  }

  public List<TableStats> tables() {
    return inputs.stream().flatMap(List::stream).toList();
  }

  public boolean hasLargeValues() {
    return kind != Kind.MOVE && tables().stream().anyMatch(TableStats::hasLargeValues);
  }

  /** Two plans may run side by side unless they have keys and a run in common. */
  public boolean conflictsWith(Plan other) {
    return (from <= other.to && other.from <= to && span.overlaps(other.span))
        || (other.hasLargeValues() && hasLargeValues());
  }
}
