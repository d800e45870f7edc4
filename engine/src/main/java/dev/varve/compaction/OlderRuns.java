package dev.varve.compaction;

import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import java.util.Comparator;
import java.util.List;

/**
 * The sorted runs that will lie below the output of a flush or compaction. Where they hold nothing,
 * the output is the <em>base level</em> for a key, and a tombstone there has nothing left to hide.
 */
public final class OlderRuns {
  private final List<SortedRun> runs;
  private final List<KeySpan> spans;
  private int next;

  /** Only keys within {@code span} will be asked about. */
  OlderRuns(List<SortedRun> runs, KeySpan span) {
    this.runs = runs;
    this.spans =
        runs.stream()
            .flatMap(run -> run.overlapping(span).stream())
            .map(TableFile::span)
            .sorted(Comparator.comparing(KeySpan::start, Keys::compare))
            .toList();
  }

  /** Keys must be asked about in ascending order, which makes each answer take constant time. */
  boolean isBaseLevelForKey(InternalCursor entry) {
    // The first span that has not ended is also the first of the remaining ones to begin.
    for (; next < spans.size(); next++) {
      KeySpan span = spans.get(next);
      if (entry.compareKey(span.end(), span.end().length) < 0) {
        return entry.compareKey(span.start(), span.start().length) < 0;
      }
    }
    return true;
  }

  boolean isBaseLevelForRange(KeySpan span) {
    return runs.stream().allMatch(run -> run.overlapping(span).isEmpty());
  }
}
