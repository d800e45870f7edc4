package dev.varve.examples;

import dev.varve.filter.BlockedBloomFilter;
import dev.varve.filter.MutableFilter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/**
 * Most objects are asked for once and never again, and caching them pushes out the ones that
 * matter. So the cache admits an object on its second request, and a filter remembers the first.
 */
public final class CacheAdmission {
  private static final int CAPACITY = 2_000;
  private static final int REMEMBERED = 20_000;

  private final Map<Long, Long> cache = new LinkedHashMap<>(16, 0.75f, true);
  private final boolean filtered;
  private MutableFilter requested = BlockedBloomFilter.forKeys(REMEMBERED, 0.01);
  private int remembered;
  private int hits;
  private int writes;

  private CacheAdmission(boolean filtered) {
    this.filtered = filtered;
  }

  private void request(long object) {
    if (cache.get(object) != null) {
      hits++;
    } else if (!filtered || !isFirstRequest(object)) {
      writes++;
      cache.put(object, object);
      if (cache.size() > CAPACITY) {
        cache.remove(cache.keySet().iterator().next());
      }
    }
  }

  private boolean isFirstRequest(long object) {
    if (remembered == REMEMBERED) { // A full filter would admit everything, so start afresh.
      requested = BlockedBloomFilter.forKeys(REMEMBERED, 0.01);
      remembered = 0;
    }
    boolean first = requested.add(object);
    remembered += first ? 1 : 0;
    return first;
  }

  public static void main(String[] args) {
    CacheAdmission plain = new CacheAdmission(false);
    CacheAdmission picky = new CacheAdmission(true);
    Random random = new Random(1);
    for (int i = 0; i < 300_000; i++) {
      long object = random.nextBoolean() ? random.nextInt(1_800) : random.nextLong();
      plain.request(object);
      picky.request(object);
    }
    System.out.println(picky.hits + " hits with the filter, " + plain.hits + " without");
    System.out.println(
        "the filter saved "
            + (plain.writes - picky.writes)
            + " of "
            + plain.writes
            + " cache writes");
  }
}
