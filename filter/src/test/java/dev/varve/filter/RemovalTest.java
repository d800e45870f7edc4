package dev.varve.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemovalTest {
  @Property(seed = "1", tries = 200)
  void whatWasAddedAndNotRemovedIsNeverDenied(@ForAll long seed, @ForAll boolean cuckoo) {
    Random random = new Random(seed);
    // Both are too small, so that counters saturate and buckets fill.
    RemovableFilter filter =
        cuckoo
            ? CuckooFilter.forKeys(1 + random.nextInt(60), 0.01)
            : CountingBloomFilter.of(1 + random.nextInt(60), 3);
    List<Integer> held = new ArrayList<>();
    for (int step = 0; step < 600; step++) {
      if (!held.isEmpty() && random.nextInt(4) < (step < 300 ? 1 : 3)) {
        assertThat(filter.remove((int) held.remove(random.nextInt(held.size())))).isTrue();
      } else {
        int key = random.nextInt(100);
        if (!(catchThrowable(() -> filter.add(key)) instanceof FilterFullException)) {
          held.add(key);
        }
      }
      assertThat(held.stream().filter(key -> !filter.mightContain(key))).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"COUNTING", "CUCKOO"})
  void removingEverythingEmptiesTheFilter(FilterType type) {
    RemovableFilter filter = (RemovableFilter) Filters.of(type, 5000, 0.01, KeyShape.TEXT::key);
    IntStream.range(0, 5000).mapToObj(KeyShape.TEXT::key).forEach(filter::remove);
    assertThat(filter.currentRate()).isCloseTo(0, within(1e-15));
    assertThat(filter.remove(KeyShape.TEXT.key(1))).isFalse();
  }

  @Test
  void aSaturatedCounterStaysUp() {
    CountingBloomFilter filter = CountingBloomFilter.of(1, 1);
    LongStream.range(0, 20).forEach(filter::add);
    LongStream.range(0, 19).forEach(filter::remove);
    assertThat(filter.saturatedCounters()).isEqualTo(1);
    assertThat(filter.mightContain(19)).isTrue();
  }

  @Test
  void aFullCuckooFilterSaysSoAndIsUnchanged() throws IOException {
    CuckooFilter filter = CuckooFilter.forKeys(20_000, 0.001);
    assertThatThrownBy(() -> LongStream.range(0, 30_000).forEach(filter::add))
        .isInstanceOf(FilterFullException.class);
    long held = filter.count();
    byte[] before = Filters.bytesOf(filter);
    assertThatThrownBy(() -> filter.add(held)).hasMessageContaining("no place for the key");
    assertThat(Filters.bytesOf(filter)).isEqualTo(before);
    assertThat(held).isGreaterThan(20_000);
    assertThat(LongStream.range(0, held).allMatch(filter::mightContain)).isTrue();
  }
}
