package dev.varve.api;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The ways to read, shared by the store and its snapshots. Safe for any number of threads, and no
 * read takes a lock.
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

  /** When the key expires. Empty if it is absent or has no deadline. */
  Optional<Instant> expiresAt(byte[] key);

  /** The entries of the range in ascending order of key. Close it after use. */
  Scan scan(KeyRange range);

  /** The entries of the range in descending order of key. Close it after use. */
  Scan scanReverse(KeyRange range);

  /** Does a {@link #get}, which counts in the statistics, and returns the steps that it took. */
  Explanation explain(byte[] key);

  /** The same data from the same files, read without asking any filter, for comparison. */
  StoreReader withoutFilters();
}
