package dev.varve.tree;

import dev.varve.base.Keys;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Tables in order of key that do not overlap, so that at most one can hold any key. Immutable. */
public final class Run {
  private final TableFile[] tables;

  // The bounds again, as words after the prefix that all share: a lookup compares numbers.
  private final byte[] prefix;
  private final long[] smallestWords;
  private final long[] largestWords;

  /** There must be at least one table. */
  public Run(Collection<TableFile> unordered) {
    tables = unordered.toArray(TableFile[]::new);
    Arrays.sort(tables, Comparator.comparing(TableFile::smallest, Keys::compare));
    byte[] first = tables[0].smallest();
    prefix = Arrays.copyOf(first, Keys.sharedPrefix(first, tables[tables.length - 1].largest()));
    smallestWords = Arrays.stream(tables).mapToLong(table -> word(table.smallest())).toArray();
    largestWords = Arrays.stream(tables).mapToLong(table -> word(table.largest())).toArray();
  }

  private long word(byte[] key) {
    return Keys.word(key, prefix.length, key.length - prefix.length);
  }

  public int size() {
    return tables.length;
  }

  public TableFile table(int index) {
    return tables[index];
  }

  public List<TableFile> tables() {
    return Collections.unmodifiableList(Arrays.asList(tables));
  }

  public long bytes() {
    return TableFile.bytes(tables());
  }

  /** The index of the table whose range covers the key, or the complement of the next table's. */
  public int search(byte[] key, int length) {
    int skip = prefix.length;
    int byPrefix = Keys.compare(key, 0, Math.min(length, skip), prefix, 0, skip);
    if (byPrefix != 0) {
      return byPrefix < 0 ? ~0 : ~tables.length;
    }
    long word = Keys.word(key, skip, length - skip);
    int index = Keys.countBelow(largestWords, word);
    if (index == tables.length || word < smallestWords[index]) {
      return ~index;
    }
    boolean tied = word == smallestWords[index] || word == largestWords[index];
    return tied ? searchWholeKeys(index, key, length) : index;
  }

  private int searchWholeKeys(int index, byte[] key, int length) {
    for (int end = tables.length; index < end; ) {
      int middle = (index + end) >>> 1;
      if (compare(key, length, tables[middle].largest()) > 0) {
        index = middle + 1;
      } else if (compare(key, length, tables[middle].smallest()) < 0) {
        end = middle;
      } else {
        return middle;
      }
    }
    return ~index;
  }

  private static int compare(byte[] key, int length, byte[] bound) {
    return Keys.compare(key, 0, length, bound, 0, bound.length);
  }

  /** How many tables lie wholly before the key. */
  public int countBefore(byte[] key) {
    int found = search(key, key.length);
    return found >= 0 ? found : ~found;
  }

  /** How many tables start at or before the key. */
  public int countUpTo(byte[] key) {
    int found = search(key, key.length);
    return found >= 0 ? found + 1 : ~found;
  }

  public List<TableFile> overlapping(Span span) {
    return tables().subList(countBefore(span.smallest()), countUpTo(span.largest()));
  }
}
