package dev.varve.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BloomFilterTest {
  /** The table of Fan, Cao, Almeida and Broder, "Summary Cache". */
  @ParameterizedTest
  @CsvSource({
    "4,3,0.147",
    "6,4,0.0561",
    "8,6,0.0216",
    "10,7,0.00819",
    "12,8,0.00314",
    "16,11,0.000459"
  })
  void matchesThePublishedRates(int bitsPerKey, int hashes, double published) {
    int keys = 200_000;
    int probes = 500_000;
    for (KeyShape shape : KeyShape.values()) {
      BloomFilter filter = BloomFilter.of((long) keys * bitsPerKey, hashes);
      IntStream.range(0, keys).mapToObj(shape::key).forEach(filter::add);
      // The table is rounded to three digits.
      assertThat(Filters.measuredRate(filter, shape, probes))
          .as("%s", shape)
          .isCloseTo(
              published, within(Filters.samplingError(published, probes) + 0.005 * published));
    }
  }

  @Test
  void replaysATextbookExample() {
    BloomFilter filter = BloomFilter.of(10, 3);
    assertThat(filter.addHashValues(1, 4, 7)).isTrue();
    assertThat(filter.addHashValues(13, 25, -6)).isTrue();
    assertThat(filter.toBitString()).isEqualTo("0101110100");
    assertThat(filter.mightContainHashValues(1, 3, 7)).as("a false positive").isTrue();
    assertThat(filter.mightContainHashValues(1, 2, 7)).isFalse();
    assertThatThrownBy(() -> filter.addHashValues(1, 2)).hasMessageContaining("3 hashes");
  }

  @Test
  void positionsAreTheBitsThatAKeySets() {
    BloomFilter filter = BloomFilter.of(61, 4);
    filter.add("cat");
    assertThat(
            LongStream.range(0, 61)
                .filter(bit -> filter.toBitString().charAt((int) bit) == '1')
                .toArray())
        .containsOnly(filter.positions("cat"));
  }

  @Test
  void usesAllOfMoreThanTwoToThe32Bits() {
    long bits = (1L << 32) + (1L << 30) + 1;
    BloomFilter filter = BloomFilter.of(bits, 2);
    LongStream.range(0, 50_000).forEach(filter::add);
    assertThat(filter.bits()).isEqualTo(bits);
    assertThat(LongStream.range(0, 50_000).allMatch(filter::mightContain)).isTrue();
    assertThat(
            LongStream.range(0, 50_000)
                .flatMap(key -> Arrays.stream(filter.positions(key)))
                .filter(bit -> bit >= 1L << 32)
                .count())
        .isBetween(19_400L, 20_600L);
    assertThat(filter.addHashValues(bits - 1, bits - 1)).isTrue();
    assertThat(filter.mightContainHashValues(1L << 30, 1L << 30))
        .as("the same low 32 bits")
        .isFalse();
  }

  @Test
  void saturationShows() {
    BloomFilter filter = BloomFilter.forKeys(10_000, 0.01);
    LongStream.range(0, 10_000).forEach(filter::add);
    assertThat(filter.fillRatio()).isCloseTo(0.52, within(0.01));
    assertThat(filter.estimatedCount()).isBetween(9_800L, 10_200L);
    LongStream.range(0, 500_000).forEach(filter::add);
    assertThat(filter.currentRate()).isEqualTo(1);
    assertThat(filter.estimatedCount()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aUnionIsTheFilterOfBothSets() {
    BloomFilter even = BloomFilter.of(999, 3);
    BloomFilter odd = BloomFilter.of(999, 3);
    BloomFilter all = BloomFilter.of(999, 3);
    LongStream.range(0, 100)
        .forEach(key -> List.of(all, key % 2 == 0 ? even : odd).forEach(filter -> filter.add(key)));
    assertThat(even.union(odd).toBitString())
        .isEqualTo(all.toBitString())
        .isNotEqualTo(even.toBitString());
    assertThatThrownBy(() -> even.union(BloomFilter.of(1000, 3))).hasMessageContaining("one shape");
  }

  @Test
  void aScalableFilterHoldsItsRateAfterGrowingAThousandfold() {
    ScalableBloomFilter filter = ScalableBloomFilter.withRate(0.01);
    long firstBits = filter.bits();
    IntStream.range(0, 2_000_000).mapToObj(KeyShape.COUNTER::key).forEach(filter::add);
    assertThat(filter.bits()).isGreaterThan(1000 * firstBits);
    assertThat(Filters.measuredRate(filter, KeyShape.COUNTER, 300_000)).isBetween(0.005, 0.01);
  }
}
