package dev.varve.filter.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.filter.KeyShape;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RibbonRowsTest {
  @Property(seed = "1", tries = 300)
  void neverDeniesAKeyWhateverItsSizeAndDuplicates(
      @ForAll long seed,
      @ForAll @IntRange(max = 4000) int keys,
      @ForAll @IntRange(min = 1, max = 600) int length) {
    long[] hashes = new Random(seed).longs(keys, 0, 4L * keys + 1).map(KeyHash::mix).toArray();
    long[] words = RibbonRows.build(hashes, 0, keys, length);
    assertThat(Arrays.stream(hashes).filter(hash -> !RibbonRows.mightContain(words, hash)))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void atTenBitsPerKeyItLetsThroughAtMost12In10000(KeyShape shape) {
    int keys = 60 * 3276;
    int probes = 1_000_000;
    long[][] parts =
        RibbonRows.buildParts(
            IntStream.range(0, keys).mapToLong(n -> KeyHash.of(shape.key(n))).toArray(), 60, 512);
    long passed =
        IntStream.range(keys, keys + probes)
            .mapToLong(n -> KeyHash.of(shape.key(n)))
            .filter(hash -> RibbonRows.mightContain(parts[KeyHash.part(hash, 60)], hash))
            .count();
    double predicted = Arrays.stream(parts).mapToDouble(RibbonRows::rate).average().orElseThrow();
    assertThat(predicted).isLessThan(0.0012);
    assertThat((double) passed)
        .isCloseTo(predicted * probes, within(4 * Math.sqrt(predicted * probes)));
  }
}
