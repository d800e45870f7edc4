package dev.varve.api;

import java.time.Instant;

/** The puts of an {@link Ingestion} into one keyspace. */
public interface KeyspaceLoader {
  /** Adds a value that does not expire. */
  void put(byte[] key, byte[] value);

  /** Adds a value that expires at the deadline. */
  void put(byte[] key, byte[] value, Instant deadline);
}
