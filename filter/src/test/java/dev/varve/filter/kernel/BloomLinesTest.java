package dev.varve.filter.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.filter.KeyShape;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class BloomLinesTest {
  private static final int KEYS = 200_000;
  private static final int UNIVERSE = 1_500_000;

  @Property(seed = "1", tries = 200)
  void neverDeniesAKeyThatWasAdded(
      @ForAll List<byte[]> keys,
      @ForAll @IntRange(min = 1, max = 40) int lines,
      @ForAll @IntRange(min = 1, max = BloomLines.MAX_PROBES) int probes) {
    long[] words = new long[lines * BloomLines.LINE_WORDS];
    keys.forEach(key -> BloomLines.add(words, lines, probes, KeyHash.of(key)));
    assertThat(keys)
        .allMatch(key -> BloomLines.mightContain(words, lines, probes, KeyHash.of(key)));
  }

  /** The rates are those that RocksDB measured for its own 512-bit blocked filter. */
  @ParameterizedTest
  @CsvSource({"6,0.0570", "8,0.0230", "10,0.00959", "12,0.00412", "16,0.000874", "24,0.000061"})
  void matchesThePublishedAndThePredictedRate(int bitsPerKey, double published) {
    RoaringBitmap exact = new RoaringBitmap();
    new Random(bitsPerKey).ints(0, UNIVERSE).distinct().limit(KEYS).forEach(exact::add);
    int lines = KEYS * bitsPerKey / BloomLines.LINE_BITS;
    int probes = BloomLines.bestProbes(bitsPerKey);
    for (KeyShape shape : KeyShape.values()) {
      long[] words = new long[lines * BloomLines.LINE_WORDS];
      exact.stream().forEach(n -> BloomLines.add(words, lines, probes, KeyHash.of(shape.key(n))));

      RoaringBitmap maybe = new RoaringBitmap();
      IntStream.range(0, UNIVERSE)
          .filter(n -> BloomLines.mightContain(words, lines, probes, KeyHash.of(shape.key(n))))
          .forEach(maybe::add);

      assertThat(maybe.contains(exact)).isTrue();
      double measured = (double) RoaringBitmap.andNotCardinality(maybe, exact) / (UNIVERSE - KEYS);
      // Four standard errors of the count, and 3% for the luck of one filter's filling.
      double error = 4 * Math.sqrt(published / (UNIVERSE - KEYS)) + 0.03 * published;
      assertThat(measured).as("%s", shape).isLessThan(published + error);
      assertThat(measured)
          .as("%s", shape)
          .isCloseTo(BloomLines.rate(bitsPerKey, probes), within(error));
    }
  }

  @Test
  void theHashIsXxh3() {
    assertThat(KeyHash.of(new byte[0])).isEqualTo(0x2D06800538D394C2L);
    assertThat(KeyHash.of("abc".getBytes(UTF_8))).isEqualTo(0x78AF5F94892F3950L);
  }
}
