package dev.varve.api;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The ways to read, shared by the store, its keyspaces, snapshots and transactions. Safe for any
 * number of threads, except in a transaction, and no read waits for a write. A read may briefly
 * take the lock of a cache.
 *
 * <p>A read is right or throws: {@link dev.varve.error.CorruptionException} for a damaged file, and
 * {@link IllegalStateException} once the store or the snapshot is closed.
 */
public interface StoreReader {
  /**
   * A copy of the key's value, or null if the key is absent. An empty array is a value.
   *
   * @throws IllegalArgumentException if the key is over 64 KiB
   */
  byte @Nullable [] get(byte[] key);

  /**
   * Copies the key's value to the start of {@code buffer}, and returns its length, or -1 if the key
   * is absent. If the value is longer than the buffer, only what fits is copied.
   */
  int get(byte[] key, byte[] buffer);

  /** Whether the key has a value. It does not read a large one. */
  boolean contains(byte[] key);

  /** The values of the keys at one moment, in their order, with null for each that is absent. */
  List<byte @Nullable []> getAll(List<byte[]> keys);

  /** The entry with the greatest key that is at most this one, or null if there is none. */
  default @Nullable Entry floor(byte[] key) {
    return first(scanReverse(KeyRange.until(requireNonNull(key, "key")).includingEnd()));
  }

  /** The entry with the least key that is at least this one, or null if there is none. */
  default @Nullable Entry ceiling(byte[] key) {
    return first(scan(KeyRange.from(requireNonNull(key, "key"))));
  }

  private static @Nullable Entry first(Scan scan) {
    try (scan) {
      Iterator<Entry> entries = scan.iterator();
      return entries.hasNext() ? entries.next() : null;
    }
  }

  /** When the key expires. Empty if it is absent or has no deadline. */
  Optional<Instant> expiresAt(byte[] key);

  /** The entries of the range in ascending order of key. Close it after use. */
  Scan scan(KeyRange range);

  /** The entries of the range in descending order of key. Close it after use. */
  Scan scanReverse(KeyRange range);

  /** A position in the range that can seek and turn round. Close it after use. */
  Cursor cursor(KeyRange range);

  /**
   * Does a {@link #get(byte[])}, which counts in the statistics, and returns the steps that it
   * took.
   */
  Explanation explain(byte[] key);

  /**
   * Scans the whole range without reading its values, which counts in the statistics, and returns
   * what each memtable and sorted run gave.
   */
  ScanExplanation explain(KeyRange range);

  /** The same data from the same files, read without asking any filter, for comparison. */
  StoreReader withoutFilters();
}
