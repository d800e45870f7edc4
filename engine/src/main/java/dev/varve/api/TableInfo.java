package dev.varve.api;

import dev.varve.util.Printable;
import org.jspecify.annotations.Nullable;

/**
 * A description of one table. The arrays are the caller's own.
 *
 * @param name the file's name in the store's directory
 * @param level 0 for a table straight from a memtable; deeper levels hold older data
 * @param run its sorted run, counted from 0 in the order in which a lookup visits them
 * @param bytes the file's size
 * @param keys the distinct keys, deleted ones included
 * @param smallestKeyspace the number of the first key's keyspace. A table may span several, so its
 *     two keys compare only if their numbers are equal. The store's own keys have 0, and the names
 *     of the keyspaces {@code Integer.MAX_VALUE}
 * @param smallestKey the first key
 * @param largestKeyspace the number of the last key's keyspace
 * @param largestKey the last key
 * @param filterType the kind of its filter
 * @param filterBitsPerKey the filter bits really stored for each key, where a prefix counts as a
 *     key
 * @param predictedRate the share of absent keys that its filter should let through; 1 with none
 * @param rangeFilterBitsPerKey the bits of its range filter for each key; 0 with none
 * @param rangeFilterRate about what share of short empty scans that lets through; 1 with none
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
public record TableInfo(
    String name,
    int level,
    int run,
    long bytes,
    long keys,
    int smallestKeyspace,
    byte[] smallestKey,
    int largestKeyspace,
    byte[] largestKey,
    FilterPolicy.Type filterType,
    double filterBitsPerKey,
    double predictedRate,
    double rangeFilterBitsPerKey,
    double rangeFilterRate) {

  /** A table never changes and its name is never used again, so the name stands for the rest. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableInfo that
        && name.equals(that.name)
        && level == that.level
        && run == that.run;
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "L%s %s: %s keys from %s to %s in %s"
        .formatted(
            level,
            name,
            keys,
            bound(smallestKeyspace, smallestKey),
            bound(largestKeyspace, largestKey),
            Printable.size(bytes));
  }

  private static String bound(int keyspace, byte[] key) {
    return (keyspace == 0 ? "" : "#" + keyspace + ":") + Printable.quoted(key);
  }
}
