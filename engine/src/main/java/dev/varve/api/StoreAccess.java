package dev.varve.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * The ways to read and write, shared by the store, its keyspaces and transactions. Outside a
 * transaction it is safe for any number of threads, and a write returns once it is as durable as
 * the store's {@link Durability} promises.
 */
public interface StoreAccess extends StoreReader {
  /** Sets the key's value, and clears any deadline that it had. */
  void put(byte[] key, byte[] value);

  /**
   * Sets a value that expires after a positive {@code lifetime}, by the wall clock and to the
   * millisecond. From then on the key is absent, for snapshots too.
   */
  void put(byte[] key, byte[] value, Duration lifetime);

  /** Sets a value that expires at the deadline. If that has passed, the key is absent at once. */
  void put(byte[] key, byte[] value, Instant deadline);

  /**
   * Adds to a counter. It seldom reads: now and then it looks the key up, to keep later reads
   * short. A counter is a value in {@link Codecs#LONG}: an absent key counts as 0, and the sum
   * wraps round as a {@code long} does. The key keeps its deadline. A value that is not eight bytes
   * long is no counter, and stays as it is.
   */
  void add(byte[] key, long amount);

  /** The same, and if the key is absent, the new counter expires after {@code lifetime}. */
  void add(byte[] key, long amount, Duration lifetime);

  /**
   * Adds bytes to the end of the value. Like {@link #add(byte[], long)}, it only now and then looks
   * the key up. An absent key counts as empty. The key keeps its deadline. It throws {@link
   * IllegalArgumentException} if the value would pass 128 MiB, or a quarter of the heap limit.
   */
  void append(byte[] key, byte[] suffix);

  /** The same, and if the key is absent, the new value expires after {@code lifetime}. */
  void append(byte[] key, byte[] suffix, Duration lifetime);

  /** Removes the key, if it is there. */
  void delete(byte[] key);

  /**
   * Removes every key of the range, in the time of one write. The space comes back in the
   * background.
   */
  void deleteRange(KeyRange range);

  /** Sets the value if the key is absent, and returns whether it did. */
  default boolean putIfAbsent(byte[] key, byte[] value) {
    return compareAndSet(key, null, requireNonNull(value, "value"));
  }

  /** Sets an expiring value if the key is absent, and returns whether it did. */
  default boolean putIfAbsent(byte[] key, byte[] value, Duration lifetime) {
    return compareAndSet(key, null, value, lifetime);
  }

  /**
   * Sets the value if it is now {@code expected}, and returns whether it did. Null stands for
   * absent in both. Like a put, it clears any deadline.
   */
  boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value);

  /** The same, with an expiring value. */
  boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime);

  /**
   * Replaces the value by a function of it, atomically, and returns the result. Null stands for
   * absent in both. The key keeps its deadline. The function runs under no lock, and runs again if
   * another write got in between, so it should have no side effects.
   */
  byte @Nullable [] compute(byte[] key, Remapping function);

  /** The same, and if the key is absent, the new value expires after {@code lifetime}. */
  byte @Nullable [] compute(byte[] key, Remapping function, Duration lifetime);

  /**
   * A rough size of the range, from the memtables, the indexes and a sample of some hundred blocks.
   * It does not count as a read of a transaction.
   */
  Estimate estimate(KeyRange range);

  /**
   * A live view as a map, in the order of the encoded keys. It allows no nulls. Its iterators fetch
   * a few entries at a time, hold nothing in between, and may or may not show later writes. {@code
   * size()} counts every entry.
   */
  <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values);

  /** The function of a {@link #compute}. */
  @FunctionalInterface
  interface Remapping {
    /** The new value, or null to delete; {@code old} is null if the key is absent. */
    byte @Nullable [] apply(byte @Nullable [] old);
  }
}
