package dev.varve.examples;

import dev.varve.filter.CuckooFilter;
import dev.varve.filter.RemovableFilter;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A cache does nothing against requests for keys that do not exist: each goes on to the database. A
 * filter of the keys that do exist turns them away first. Rows get deleted, so it is one that
 * removes.
 */
public final class CacheGuard {
  private final Map<Long, String> database = new HashMap<>();
  private final Map<Long, String> cache = new HashMap<>();
  private final RemovableFilter exists = CuckooFilter.forKeys(100_000, 0.001);
  private int turnedAway;

  private CacheGuard() {}

  private void insert(long id, String row) {
    // The filter counts, so it hears of a row once; and first, so that it never denies a stored
    // row.
    if (!database.containsKey(id)) {
      exists.add(id);
    }
    database.put(id, row);
    cache.remove(id);
  }

  private void delete(long id) {
    if (database.remove(id) != null) {
      cache.remove(id);
      exists.remove(id); // Only for a row that was there.
    }
  }

  private Optional<String> find(long id) {
    if (!exists.mightContain(id)) {
      turnedAway++;
      return Optional.empty();
    }
    return Optional.ofNullable(cache.computeIfAbsent(id, database::get));
  }

  public static void main(String[] args) {
    CacheGuard shop = new CacheGuard();
    LongStream.range(0, 100_000).forEach(id -> shop.insert(id, "product " + id));
    LongStream.range(0, 10_000).forEach(shop::delete);
    long found = LongStream.range(0, 500_000).filter(id -> shop.find(id).isPresent()).count();

    System.out.println(found + " of " + shop.database.size() + " products found");
    System.out.println(
        "the filter saved "
            + shop.turnedAway
            + " of "
            + (500_000 - found)
            + " queries for nothing");
  }
}
