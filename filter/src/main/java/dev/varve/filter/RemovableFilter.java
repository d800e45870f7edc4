package dev.varve.filter;

/**
 * A filter that keys can be removed from. It counts: a key that was added twice must be removed
 * twice. Each {@code remove} returns false, and does nothing, if the key is certainly not there.
 *
 * <p>Remove only what was added. Removing a false positive takes away a trace of some other key,
 * which the filter may then deny.
 */
public sealed interface RemovableFilter extends MutableFilter
    permits CountingBloomFilter, CuckooFilter {
  /** Undoes one {@code add} of the key. */
  default boolean remove(byte[] key) {
    return removeHash(Filter.hash(key));
  }

  /** Undoes one {@code add} of the key. */
  default boolean remove(String key) {
    return removeHash(Filter.hash(key));
  }

  /** Undoes one {@code add} of the key. */
  default boolean remove(long key) {
    return removeHash(Filter.hash(key));
  }

  /** Undoes one {@code add} of the key with this {@link Filter#hash(byte[]) hash}. */
  boolean removeHash(long hash);
}
