package dev.varve.filter;

/**
 * A filter that keys can be added to. Each {@code add} returns true if the key was certainly new,
 * and false if it may have been there. Of several threads that add the same key at once, at most
 * one gets true.
 */
public sealed interface MutableFilter extends Filter
    permits BloomFilter,
        BlockedBloomFilter,
        SectorizedBloomFilter,
        ScalableBloomFilter,
        RemovableFilter {
  /** Adds the key, and says whether it was new. */
  default boolean add(byte[] key) {
    return addHash(Filter.hash(key));
  }

  /** Adds the key, and says whether it was new. */
  default boolean add(String key) {
    return addHash(Filter.hash(key));
  }

  /** Adds the key, and says whether it was new. */
  default boolean add(long key) {
    return addHash(Filter.hash(key));
  }

  /** Adds the key with this {@link Filter#hash(byte[]) hash}, and says whether it was new. */
  boolean addHash(long hash);
}
