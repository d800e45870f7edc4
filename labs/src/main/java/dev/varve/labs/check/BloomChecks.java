package dev.varve.labs.check;

import dev.varve.labs.api.BloomLab;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Judges a Bloom filter by the formulas of its lesson. */
public final class BloomChecks {
  public static final List<Check> ALL =
      List.of(
          new Check("enough bits, and no more", BloomChecks::bits),
          new Check("the best number of hashes", BloomChecks::hashes),
          new Check("no false negative", BloomChecks::noFalseNegative),
          new Check("a key sets its own bits", BloomChecks::ownBits),
          new Check("a rate near the formula's", BloomChecks::rate));

  private static final double LN2 = Math.log(2);
  private static final int KEYS = 20_000;
  private static final int ABSENT_KEYS = 200_000;

  private BloomChecks() {}

  private static void bits(Trial trial) throws Exception {
    BloomLab lab = trial.fresh(BloomLab.class);
    for (int keys : new int[] {100, 1, 7, 1 + trial.random().nextInt(100_000), 50_000_000}) {
      for (double rate : new double[] {0.01, 0.5, 0.1, 0.001}) {
        trial.given(() -> "bitsFor(" + keys + ", " + rate + ")");
        double needed = -keys * Math.log(rate) / (LN2 * LN2);
        int expected = 8 * (int) Math.ceil(needed / 8);
        int bits = lab.bitsFor(keys, rate);
        Mistake.unless(
            bits == expected,
            "It returned %,d. The formula asks for %,.1f bits, which in whole bytes is %,d.",
            bits,
            needed,
            expected);
      }
    }
  }

  private static void hashes(Trial trial) throws Exception {
    BloomLab lab = trial.fresh(BloomLab.class);
    for (int bits : new int[] {1000, 8, 392, 8 * (1 + trial.random().nextInt(500))}) {
      for (int keys : new int[] {100, 50, 333}) {
        trial.given(() -> "hashesFor(" + bits + ", " + keys + ")");
        double best = LN2 * bits / keys;
        long expected = Math.max(1, Math.round(best));
        int hashes = lab.hashesFor(bits, keys);
        Mistake.unless(
            hashes == expected,
            "It returned %d. Half of the bits are set with %.2f hashes, and the nearest number that a filter can use is %d.",
            hashes,
            best,
            expected);
      }
    }
  }

  private static void noFalseNegative(Trial trial) throws Exception {
    // Three bytes are no power of two, and the larger filters leave a wrong bit unset.
    for (int bytes : new int[] {4, 1, 3, 125}) {
      for (int hashes : new int[] {1, 3, 7}) {
        trial.forAll(
            10,
            size -> Words.some(trial.random(), size),
            keys ->
                Trial.format(
                    "A filter of %d bits with k = %d, to which %s were added.",
                    8 * bytes, hashes, keys),
            keys -> {
              byte[] filter = filterOf(trial, bytes, hashes, keys);
              BloomLab reader = trial.fresh(BloomLab.class);
              for (String key : keys) {
                trial.step(() -> "mightContain(" + key + ")");
                Mistake.unless(
                    reader.mightContain(filter, hashes, Words.copy(key)),
                    "It returned false: a false negative. A get would skip the table that has this key.");
              }
            });
      }
    }
  }

  private static void ownBits(Trial trial) throws Exception {
    int bytes = 1250;
    for (int hashes : new int[] {1, 2, 7}) {
      int most = 0;
      for (String key : Words.ALL) {
        trial.given(
            () ->
                Trial.format(
                    "An empty filter of %,d bits with k = %d, and the key %s.",
                    8 * bytes, hashes, key));
        byte[] empty = new byte[bytes];
        Mistake.unless(
            !trial.fresh(BloomLab.class).mightContain(empty, hashes, key),
            "mightContain returned true, though every bit is 0.");
        Mistake.unless(BitSet.valueOf(empty).isEmpty(), "mightContain changed the filter.");
        int set = BitSet.valueOf(filterOf(trial, bytes, hashes, List.of(key))).cardinality();
        Mistake.unless(set <= hashes, "add set %d bits, but a key has only k.", set);
        most = Math.max(most, set);
      }
      // Two bits of one key can coincide by chance, but not those of every key.
      Mistake.unless(
          most == hashes,
          "add set at most %d of the bits, for this key and %d others. Each of the k hashes must choose a bit of its own.",
          most,
          Words.ALL.size() - 1);
    }
  }

  private static void rate(Trial trial) throws Exception {
    int first = trial.random().nextInt(1_000_000);
    List<String> keys = IntStream.range(first, first + KEYS).mapToObj(Words::numbered).toList();
    List<String> figures = new ArrayList<>();
    for (int[] shape : new int[][] {{10, 7}, {8, 1}, {5, 3}}) {
      int bitsPerKey = shape[0];
      int hashes = shape[1];
      trial.given(
          () ->
              Trial.format(
                  "%,d keys such as %s, with %d bits for each and k = %d.",
                  KEYS, keys.get(0), bitsPerKey, hashes));
      byte[] filter = filterOf(trial, KEYS * bitsPerKey / 8, hashes, keys);
      BloomLab reader = trial.fresh(BloomLab.class);
      trial.step(() -> Trial.format("Then %,d other keys were asked for.", ABSENT_KEYS));
      long passed =
          IntStream.range(first + KEYS, first + KEYS + ABSENT_KEYS)
              .filter(i -> reader.mightContain(filter, hashes, Words.numbered(i)))
              .count();
      double share = -Math.expm1(-(double) hashes / bitsPerKey);
      double expected = Math.pow(share, hashes);
      double rate = (double) passed / ABSENT_KEYS;
      double set = BitSet.valueOf(filter).cardinality() / (8.0 * filter.length);
      // A fifth is over six standard deviations, so a right filter passes with any seed.
      Mistake.unless(
          Math.abs(rate / expected - 1) < 0.2,
          "%.2f%% got through, where the formula gives %.2f%%. Of the bits, %.0f%% are set, and %.0f%% should be.%n%s",
          100 * rate,
          100 * expected,
          100 * set,
          100 * share,
          Math.abs(set / share - 1) < 0.02
              ? "So add looks right. Does mightContain look at the same k bits, and need all of them?"
              : "Can each hash land on any bit of the filter, and does every bit stay set?");
      figures.add(Trial.format("%.2f%% for %.2f%%", 100 * rate, 100 * expected));
    }
    trial.remark("Measured against the formula: " + String.join(", ", figures) + ".");
  }

  private static byte[] filterOf(Trial trial, int bytes, int hashes, List<String> keys)
      throws Exception {
    BloomLab writer = trial.fresh(BloomLab.class);
    byte[] filter = new byte[bytes];
    for (String key : keys) {
      trial.step(() -> "add(" + key + ")");
      writer.add(filter, hashes, key);
    }
    trial.step(() -> "");
    return filter;
  }
}
