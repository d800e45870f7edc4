package dev.varve.map;

import dev.varve.api.KeyRange;
import dev.varve.api.StoreAccess;
import dev.varve.task.Retry;

/** What a map view needs of a keyspace beyond the public API. */
public interface MapSource extends StoreAccess {
  /** Empty for the store's own keys. */
  String keyspaceName();

  /** Removes the key without reading its value, and returns whether it was there. */
  boolean deleteIfPresent(byte[] key);

  /** Starts a loop of conditional writes that depend on this key. */
  Retry retrying(byte[] key);

  /** The same for any key of a range. */
  Retry retrying(KeyRange range);
}
