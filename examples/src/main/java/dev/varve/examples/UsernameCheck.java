package dev.varve.examples;

import dev.varve.filter.BlockedBloomFilter;
import dev.varve.filter.MutableFilter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * "Is this name free?", asked at every keystroke. A "no" from the filter means free, at once; a
 * "maybe" asks the database. Signing up still goes to the database, which alone can settle a race.
 */
public final class UsernameCheck {
  private final Set<String> database = new HashSet<>();
  private final MutableFilter taken = BlockedBloomFilter.forKeys(200_000, 0.01);
  private int queries;

  private UsernameCheck() {}

  /** The filter and the database must agree on which names are the same. */
  private static String normal(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private void signUp(String name) {
    taken.add(normal(name));
    database.add(normal(name));
  }

  private boolean isFree(String name) {
    if (!taken.mightContain(normal(name))) {
      return true;
    }
    queries++;
    return !database.contains(normal(name));
  }

  public static void main(String[] args) {
    UsernameCheck site = new UsernameCheck();
    IntStream.range(0, 200_000).forEach(i -> site.signUp("user" + 10 * i));
    long free = IntStream.range(0, 100_000).filter(i -> site.isFree("User" + i)).count();

    System.out.println(free + " of 100000 names are free");
    System.out.println("the filter saved " + (100_000 - site.queries) + " queries");
  }
}
