package dev.varve.sstable.filter;

import dev.varve.base.StoredKey;
import dev.varve.filter.kernel.KeyHash;

/** The one hash of a key that every filter of a store is given, the memtable's included. */
public final class StoredKeyHash {
  private StoredKeyHash() {}

  public static long of(int keyspace, byte[] userKey) {
    return KeyHash.inSet(keyspace, KeyHash.of(userKey));
  }

  public static long of(byte[] bytes, int from, int length) {
    int prefix = StoredKey.prefixBytes(bytes, from, length);
    return KeyHash.inSet(
        StoredKey.keyspace(bytes, from, prefix), KeyHash.of(bytes, from + prefix, length - prefix));
  }

  public static long of(byte[] storedKey, int length) {
    return of(storedKey, 0, length);
  }
}
