package dev.varve.compaction;

import dev.varve.base.Cursor;
import dev.varve.base.Keys;
import dev.varve.tree.Run;
import dev.varve.tree.Span;
import dev.varve.tree.TableFile;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Says of ascending keys whether a table of the older runs covers them, in constant time each. */
final class Underlay implements Predicate<Cursor> {
  private final List<Span> spans;
  private int next;

  Underlay(List<Run> olderRuns) {
    spans =
        olderRuns.stream()
            .flatMap(run -> run.tables().stream())
            .map(TableFile::span)
            .sorted(Comparator.comparing(Span::smallest, Keys::compare))
            .toList();
  }

  /** The first span that has not ended is also the first of the remaining ones to begin. */
  @Override
  public boolean test(Cursor entry) {
    for (; next < spans.size(); next++) {
      Span span = spans.get(next);
      if (entry.compareKey(span.largest(), span.largest().length) <= 0) {
        return entry.compareKey(span.smallest(), span.smallest().length) >= 0;
      }
    }
    return false;
  }
}
