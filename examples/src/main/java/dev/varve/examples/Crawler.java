package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.filter.MutableFilter;
import dev.varve.filter.ScalableBloomFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;

/**
 * A crawler's set of seen URLs. The filter alone would drop a new URL now and then, so each "maybe"
 * is confirmed against a store. Only the "no"s are trusted, and those are most of the work.
 */
public final class Crawler {
  private final MutableFilter seen =
      ScalableBloomFilter.withRate(0.01); // The web's size is unknown.
  private final Varve db;

  private Crawler(Varve db) {
    this.db = db;
    // The filter lives in memory, so after a restart it must learn what the store has.
    try (Scan urls = db.scan(KeyRange.all())) {
      urls.forEach(entry -> seen.add(entry.key()));
    }
  }

  private boolean isNew(String url) {
    byte[] key = url.getBytes(UTF_8);
    if (!seen.add(key) && db.get(key) != null) {
      return false;
    }
    db.put(key, new byte[0]);
    return true;
  }

  public static void main(String[] args) throws IOException {
    Path directory = args.length > 0 ? Path.of(args[0]) : Files.createTempDirectory("crawler");
    try (Varve db = Varve.builder().durability(Durability.LOGGED).open(directory)) {
      Crawler crawler = new Crawler(db);
      List<String> links =
          new Random(1)
              .ints(200_000, 0, 500_000)
              .mapToObj(page -> "https://example.com/" + page)
              .toList();
      long fetched = links.stream().filter(crawler::isNew).count();

      System.out.println(
          links.size()
              + " links, "
              + new HashSet<>(links).size()
              + " distinct, "
              + fetched
              + " fetched");
      System.out.println(
          "the filter saved " + (links.size() - db.stats().lookups()) + " lookups in " + directory);
    }
  }
}
