package dev.varve.kafka;

import dev.varve.filter.Filter;
import dev.varve.filter.ScalableBloomFilter;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * A Bloom filter of the keys in each segment. Sessions and joins scan for one key in every live
 * segment, and most segments lack it. The store's own prefix filters cannot tell: a changelog key
 * shows where the user's key ends only from its far end.
 *
 * <p>These are in memory only, so they know nothing of the segments that the store had when it was
 * opened. One thread adds, and any may ask.
 */
final class SegmentFilters {
  private static final double RATE = 0.05;

  /** A larger filter is given up, since it is outside the store's memory budget. */
  private static final long MAX_BITS = 8 * (4L << 20);

  private final long firstKnown;

  /**
   * Empty for a segment whose filter has been given up. A known segment that is not here has no
   * keys.
   */
  private final ConcurrentNavigableMap<Long, Optional<ScalableBloomFilter>> filters =
      new ConcurrentSkipListMap<>();

  /** The segments from {@code firstKnown} on are empty so far. */
  SegmentFilters(long firstKnown) {
    this.firstKnown = firstKnown;
  }

  /** It must come before the write. */
  void add(long segment, byte[] changelogKey, int keyLength) {
    if (segment >= firstKnown) {
      ScalableBloomFilter filter =
          filters
              .computeIfAbsent(segment, unused -> Optional.of(ScalableBloomFilter.withRate(RATE)))
              .orElse(null);
      if (filter != null) {
        int layers = filter.layers();
        filter.add(Arrays.copyOf(changelogKey, keyLength));
        if (filter.layers() > layers && filter.bits() > MAX_BITS) {
          filters.put(segment, Optional.empty());
        }
      }
    }
  }

  /** Both ends are included. It is empty if the first is past the last. */
  record Segments(long first, long last) {}

  /** From the first to the last of these segments that may have the key. */
  Segments narrow(Segments all, byte[] key) {
    long hash = Filter.hash(key);
    long first = all.first < firstKnown ? all.first : Long.MAX_VALUE;
    long last = Math.min(all.last, firstKnown - 1);
    for (var each : filters.subMap(all.first, true, all.last, true).entrySet()) {
      if (each.getValue().isEmpty() || each.getValue().get().mightContainHash(hash)) {
        first = Math.min(first, each.getKey());
        last = each.getKey();
      }
    }
    return new Segments(first, last);
  }

  void dropBefore(long segment) {
    filters.headMap(segment).clear();
  }
}
