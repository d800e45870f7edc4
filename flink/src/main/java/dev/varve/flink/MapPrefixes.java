package dev.varve.flink;

import dev.varve.api.KeyRange;
import dev.varve.api.Prefixes;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Gives a map state a filter of its prefixes, once it has shown that it is walked. A walk scans the
 * entries of one key and namespace, which most runs lack. Other states would only pay for the
 * filter.
 *
 * <p>The store must know where a prefix ends, and keys may differ in length. A filter of the first
 * <i>n</i> bytes serves all prefixes that have at least that many, so it takes a length that nearly
 * all of the first walks reached.
 */
final class MapPrefixes {
  private static final int SAMPLES = 256;

  private final Consumer<Prefixes> store;
  private final int[] lengths = new int[SAMPLES];
  private int walks;

  MapPrefixes(Consumer<Prefixes> store) {
    this.store = store;
  }

  /** The range of a walk that is about to start. */
  KeyRange walk(byte[] prefix) {
    if (walks < SAMPLES) {
      lengths[walks++] = prefix.length;
      if (walks == SAMPLES) {
        Arrays.sort(lengths);
        store.accept(Prefixes.ofLength(lengths[SAMPLES / 16]));
      }
    }
    return KeyRange.prefix(prefix);
  }
}
