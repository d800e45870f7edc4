package dev.varve.policy;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import java.util.List;
import java.util.function.Predicate;

/**
 * A sorted run, or an empty level that could become one.
 *
 * @param position its place from newest to oldest: minus its epoch in level 0, and else its level
 * @param tables in order of key
 */
public record Run(long position, List<TableStats> tables) {
  public boolean isInLevel0() {
    return position < 0;
  }

  public List<TableStats> overlapping(KeySpan span) {
    return tables.subList(countEndingBefore(span), countStartingBefore(span));
  }

  int countEndingBefore(KeySpan span) {
    return countWhile(table -> Keys.compare(table.span().end(), span.start()) <= 0);
  }

  int countStartingBefore(KeySpan span) {
    return countWhile(table -> Keys.compare(table.span().start(), span.end()) < 0);
  }

  private int countWhile(Predicate<TableStats> test) {
    int low = 0;
    for (int high = tables.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (test.test(tables.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
