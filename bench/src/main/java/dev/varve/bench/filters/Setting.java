package dev.varve.bench.filters;

import static java.util.Objects.requireNonNull;

import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.bench.data.Mix;
import dev.varve.bench.report.Cell;
import dev.varve.filter.kernel.KeyHash;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.BiConsumer;

/**
 * How one store of a sweep is built.
 *
 * @param runs the number of overlapping sorted runs of equal size, or {@link #SETTLED}
 * @param prefixBytes the length of the prefixes in its filters; 0 for none
 * @param uniform whether every table of Varve gets the same bits per key
 */
record Setting(Kind kind, double bitsPerKey, int runs, int prefixBytes, boolean uniform) {
  /** As the number of runs: whatever compaction makes of puts in random order. */
  static final int SETTLED = 0;

  /** Small, so that a million entries make a tree of several levels. */
  static final int SETTLED_MEMTABLE_BYTES = 2 << 20;

  enum Kind {
    BLOOM,
    RIBBON,
    RANGE,
    ROCKSDB_BLOOM,
    ROCKSDB_RIBBON;

    boolean isRocksDb() {
      return this == ROCKSDB_BLOOM || this == ROCKSDB_RIBBON;
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  String label() {
    return kind.label() + " " + Cell.number(bitsPerKey).shown();
  }

  FilterPolicy policy() {
    if (kind == Kind.RANGE) {
      return FilterPolicy.bloom(10).withRanges(bitsPerKey);
    }
    FilterPolicy shared =
        kind == Kind.BLOOM ? FilterPolicy.bloom(bitsPerKey) : FilterPolicy.ribbon(bitsPerKey);
    FilterPolicy policy = uniform ? shared.uniform() : shared;
    return prefixBytes > 0 ? policy.withPrefixes(Prefixes.ofLength(prefixBytes)) : policy;
  }

  String tree() {
    return runs == SETTLED ? "settled" : runs + (runs == 1 ? " run" : " runs");
  }

  /** Each run must fit into one memtable. */
  long memtableBytes() {
    return runs == SETTLED
        ? SETTLED_MEMTABLE_BYTES
        : Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 6);
  }

  /** Puts every entry, in the order that the tree needs. */
  void fill(Source source, long seed, BiConsumer<Source.Key, byte[]> put, Runnable flush) {
    if (runs == SETTLED) {
      List<Source.Key> keys = new ArrayList<>();
      source.forEach((key, value) -> keys.add(key));
      Collections.shuffle(keys, new Random(seed));
      keys.forEach(key -> put.accept(key, requireNonNull(source.get(key))));
      flush.run();
    }
    for (int run = 0; run < runs; run++) {
      int wanted = run;
      source.forEach(
          (key, value) -> {
            if (Math.floorMod(Mix.of(KeyHash.of(key.bytes()) + seed), runs) == wanted) {
              put.accept(key, value);
            }
          });
      flush.run();
    }
  }
}
