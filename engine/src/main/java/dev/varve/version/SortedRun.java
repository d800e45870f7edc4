package dev.varve.version;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tables in order of key that do not overlap, so that at most one can hold any key. Immutable. */
public final class SortedRun {
  static final SortedRun EMPTY = new SortedRun(List.of());

  private final TableFile[] tables;
  private final long bytes;
  private final long longestValue;
  private final long newestRangeTombstone;

  /** Those of the tables that have range tombstones; null if none has. */
  private final @Nullable SortedRun withRangeTombstones;

  // The bounds again, as words after the prefix that all share, so that a search compares numbers.
  private final byte[] prefix;
  private final long[] startWords;
  private final long[] endWords;

  public SortedRun(Collection<TableFile> unordered) {
    tables = unordered.toArray(TableFile[]::new);
    Arrays.sort(tables, Comparator.comparing(table -> table.span().start(), Keys::compare));
    bytes = TableFile.totalBytes(unordered);
    longestValue =
        unordered.stream().mapToLong(table -> table.properties().longestValue()).max().orElse(0);

    KeySpan all =
        tables.length == 0 ? KeySpan.ALL : tables[0].span().union(tables[tables.length - 1].span());
    prefix = Arrays.copyOf(all.start(), Keys.sharedPrefix(all.start(), all.end()));
    startWords = Arrays.stream(tables).mapToLong(table -> word(table.span().start())).toArray();
    endWords = Arrays.stream(tables).mapToLong(table -> word(table.span().end())).toArray();

    List<TableFile> some =
        Arrays.stream(tables).filter(table -> table.properties().rangeTombstones() > 0).toList();
    newestRangeTombstone =
        some.stream().mapToLong(table -> table.properties().maxSequence()).max().orElse(0);
    withRangeTombstones =
        some.isEmpty() ? null : some.size() == tables.length ? this : new SortedRun(some);
  }

  private long word(byte[] key) {
    return Keys.word(key, prefix.length, key.length - prefix.length);
  }

  public int size() {
    return tables.length;
  }

  public boolean isEmpty() {
    return tables.length == 0;
  }

  public TableFile table(int index) {
    return tables[index];
  }

  public List<TableFile> tables() {
    return Collections.unmodifiableList(Arrays.asList(tables));
  }

  public long bytes() {
    return bytes;
  }

  /**
   * The index of the table whose span has the key, or else the complement ({@code ~}) of the next
   * table's.
   */
  public int search(byte[] key, int length) {
    int skip = prefix.length;
    int byPrefix = Keys.compare(key, 0, Math.min(length, skip), prefix, 0, skip);
    if (byPrefix != 0) {
      return byPrefix < 0 ? ~0 : ~tables.length;
    }
    long word = Keys.word(key, skip, length - skip);
    int index = Keys.countBelow(endWords, word);
    if (index == tables.length || word < startWords[index]) {
      return ~index;
    }
    boolean tied = word == startWords[index] || word == endWords[index];
    return tied ? searchWholeKeys(index, key, length) : index;
  }

  private int searchWholeKeys(int index, byte[] key, int length) {
    for (int end = tables.length; index < end; ) {
      int middle = (index + end) >>> 1;
      KeySpan span = tables[middle].span();
      if (Keys.compare(key, 0, length, span.end(), 0, span.end().length) >= 0) {
        index = middle + 1;
      } else if (Keys.compare(key, 0, length, span.start(), 0, span.start().length) < 0) {
        end = middle;
      } else {
        return middle;
      }
    }
    return ~index;
  }

  /** The one table that can have a version of the key, or null. */
  public @Nullable TableFile tableFor(byte[] key, int length) {
    int index = search(key, length);
    // A table of nothing but range tombstones has no key in its span.
    return index >= 0 && tables[index].properties().keys() > 0 ? tables[index] : null;
  }

  /** The table whose span has the key, or else the next one, or else the last. */
  public TableFile nearestTable(byte[] key, int length) {
    int index = search(key, length);
    return tables[index >= 0 ? index : Math.min(~index, tables.length - 1)];
  }

  long longestValue() {
    return longestValue;
  }

  /** No range tombstone here is newer than this. */
  public long newestRangeTombstone() {
    return newestRangeTombstone;
  }

  /** How many tables lie wholly before the key. */
  public int countEndingBefore(byte[] key) {
    int found = search(key, key.length);
    return found >= 0 ? found : ~found;
  }

  /** How many tables start before the key. */
  public int countStartingBefore(byte[] key) {
    int found = search(key, key.length);
    return found < 0
        ? ~found
        : Arrays.equals(key, tables[found].span().start()) ? found : found + 1;
  }

  public List<TableFile> overlapping(KeySpan span) {
    return span.isEmpty()
        ? List.of()
        : tables().subList(countEndingBefore(span.start()), countStartingBefore(span.end()));
  }

  /** A reader of all the tables' range tombstones, for one thread at a time. */
  public RangeTombstones rangeTombstones() {
    return withRangeTombstones == null
        ? RangeTombstones.NONE
        : withRangeTombstones.new TombstoneReader();
  }

  private final class TombstoneReader implements RangeTombstones {
    private int current = -1;
    private RangeTombstones ofCurrent = RangeTombstones.NONE;

    @Override
    public RangeTombstone covering(byte[] key, int length, long readSequence) {
      int found = search(key, length);
      if (found < 0) {
        int next = ~found;
        return RangeTombstone.gap(
            next == 0 ? Bytes.empty() : tables[next - 1].span().end(),
            next == tables.length ? StoredKey.afterAll() : tables[next].span().start());
      }
      if (found != current) {
        ofCurrent = tables[found].reader().rangeTombstones();
        current = found;
      }
      KeySpan span = tables[found].span();
      return ofCurrent.covering(key, length, readSequence).truncate(span.start(), span.end());
    }
  }
}
