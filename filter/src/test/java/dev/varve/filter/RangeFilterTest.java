package dev.varve.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.filter.kernel.RangePartition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RangeFilterTest {
  enum Family {
    RANDOM(0.01, random -> ByteBuffer.allocate(8).putLong(random.nextLong()).array()),
    UUIDS(0.01, random -> utf8(new UUID(random.nextLong(), random.nextLong()))),
    PADDED_IDS(0.01, random -> utf8("user%012d".formatted(random.nextLong(1_000_000_000_000L)))),
    PLAIN_IDS(0.01, random -> utf8(random.nextInt(1_000_000_000))),
    DENSE_IDS(0.01, random -> utf8("id:" + (100_000 + random.nextInt(200_000)))),
    PATHS(
        0.2,
        random -> utf8("/" + word(random, 20) + "/" + word(random, 300) + "/" + word(random, 50)));

    final double mostRate;

    @SuppressWarnings("ImmutableEnumChecker") // It has no state.
    final Function<Random, byte[]> keys;

    Family(double mostRate, Function<Random, byte[]> keys) {
      this.mostRate = mostRate;
      this.keys = keys;
    }
  }

  private static String word(Random random, int words) {
    return Long.toString(new Random(random.nextInt(words) * 7919L).nextLong(1L << 30), 36);
  }

  private static byte[] utf8(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  private static RangeFilter of(NavigableSet<byte[]> keys, double bits) {
    RangeFilter.Builder builder = RangeFilter.builder(bits);
    keys.forEach(builder::add);
    return builder.build();
  }

  private static NavigableSet<byte[]> sorted(Stream<byte[]> keys) {
    NavigableSet<byte[]> set = new TreeSet<>(Arrays::compareUnsigned);
    keys.forEach(set::add);
    return set;
  }

  @ParameterizedTest
  @EnumSource
  void fewEmptyScansGetThroughAtTenBits(Family family) {
    Random random = new Random(1);
    NavigableSet<byte[]> keys =
        sorted(Stream.generate(() -> family.keys.apply(random)).limit(40_000));
    RangeFilter filter = of(keys, 10);
    int empty = 0;
    int passed = 0;
    while (empty < 40_000) {
      byte[] prefix = family.keys.apply(random);
      byte[] next = keys.ceiling(prefix);
      if (next == null
          || (Arrays.mismatch(prefix, next) % (prefix.length + 1) < prefix.length
              && !Arrays.equals(prefix, next))) {
        empty++;
        passed += filter.mightContainPrefix(prefix) ? 1 : 0;
      }
    }
    assertThat((double) filter.bits() / keys.size()).isLessThan(10.2);
    assertThat((double) passed / empty).isLessThan(family.mostRate);
    if (family != Family.DENSE_IDS) {
      assertThat(filter.predictedRate()).isCloseTo((double) passed / empty, withinPercentage(50));
    }
  }

  /** Keys and bounds are made of few bytes, with the extreme ones, so that they nearly meet. */
  @Property(tries = 400, seed = "1")
  void noRangeThatHasAKeyIsDenied(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] symbols =
        Arrays.copyOf(new byte[] {0, -1, 1, -2, 'a', 'b', 'z', 127, -128}, 1 + random.nextInt(9));
    byte[] prefix = new byte[List.of(0, 1, 5, 250).get(random.nextInt(4))];
    Arrays.fill(prefix, symbols[random.nextInt(symbols.length)]);
    int shortest = random.nextInt(4);
    int longest = shortest + List.of(0, 3, 12, 40).get(random.nextInt(4));
    List<byte[]> made = new ArrayList<>(List.of(prefix));
    for (int i = List.of(1, 3, 100, 5000).get(random.nextInt(4)); i > 0; i--) {
      // Half of the keys branch off an earlier one, which makes clusters.
      byte[] stem = random.nextBoolean() ? prefix : made.get(random.nextInt(made.size()));
      byte[] key = Arrays.copyOf(stem, prefix.length + random.nextInt(shortest, longest + 1));
      for (int at = random.nextInt(prefix.length, stem.length + 1); at < key.length; at++) {
        key[at] = symbols[random.nextInt(symbols.length)];
      }
      made.add(key);
    }
    NavigableSet<byte[]> keys = sorted(made.stream().skip(1));
    RangeFilter filter = of(keys, random.nextDouble(4, 32));
    for (int i = 0; i < 2000; i++) {
      byte[] key = made.get(random.nextInt(1, made.size()));
      byte[] start = near(key, random);
      byte[] end = near(key, random);
      byte[] next = keys.ceiling(start);
      if (next != null && Arrays.compareUnsigned(next, end) < 0) {
        assertThat(filter.mightContain(start, end)).isTrue();
      }
      assertThat(filter.mightContain(key, Arrays.copyOf(key, key.length + 1))).isTrue();
      assertThat(filter.mightContainPrefix(Arrays.copyOf(key, random.nextInt(key.length + 1))))
          .isTrue();
    }
  }

  private static byte[] near(byte[] key, Random random) {
    byte[] near =
        Arrays.copyOf(
            key, Math.max(0, key.length + 2 - random.nextInt(random.nextBoolean() ? 4 : 20)));
    if (near.length > 0) {
      near[near.length - 1] = (byte) (near[near.length - 1] + random.nextInt(-2, 3));
    }
    return near;
  }

  @Test
  void longsHaveTheirUsualOrder() {
    RangeFilter.Builder builder = RangeFilter.builder(16);
    LongStream.rangeClosed(-5000, 5000).forEach(i -> builder.add(1000 * i).add(1000 * i));
    RangeFilter filter = builder.build();
    assertThat(filter.mightContainBetween(Long.MIN_VALUE, Long.MAX_VALUE)).isTrue();
    assertThat(filter.mightContainBetween(-1000, -1000)).isTrue();
    assertThat(filter.mightContainBetween(-1, 1)).isTrue();
    assertThat(filter.mightContainBetween(-2900, -2100)).isFalse();
    assertThat(filter.mightContainBetween(5_000_001, Long.MAX_VALUE)).isFalse();
    assertThat(filter.mightContainBetween(1000, 0)).isFalse();
    assertThatThrownBy(() -> builder.add(7)).hasMessageContaining("ascending order");
    assertThatThrownBy(() -> RangeFilter.builder(3)).hasMessageContaining("from 4 to 32");
    assertThat(RangeFilter.builder(10).build().mightContainPrefix("")).isFalse();
  }

  @Test
  void keysThatDifferOnlyFarFromTheirStartAreAllLetThroughAndItSaysSo() {
    String start = "x".repeat(300);
    RangeFilter filter = of(sorted(LongStream.range(100, 200).mapToObj(i -> utf8(start + i))), 10);
    assertThat(filter.mightContainPrefix(start + "9")).isTrue();
    assertThat(filter.predictedRate()).isGreaterThan(0.9);
  }

  @ParameterizedTest
  @EnumSource(names = {"UUIDS", "PATHS"})
  void aStoredFilterAnswersTheSameAndAnyDamageIsRefused(Family family) throws IOException {
    Random random = new Random(2);
    RangeFilter filter =
        of(sorted(Stream.generate(() -> family.keys.apply(random)).limit(2500)), 6);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    filter.writeTo(out);
    byte[] stored = out.toByteArray();
    RangeFilter copy = RangeFilter.readFrom(new ByteArrayInputStream(stored));
    Stream.generate(() -> family.keys.apply(random))
        .limit(5000)
        .forEach(
            key ->
                assertThat(copy.mightContainPrefix(key)).isEqualTo(filter.mightContainPrefix(key)));
    assertThat(copy.predictedRate()).isEqualTo(filter.predictedRate());
    assertThatThrownBy(() -> Filter.readFrom(new ByteArrayInputStream(stored)))
        .hasMessage("the filter is a RangeFilter, not a Filter");
    for (int at = 0; at < stored.length; at++) {
      byte[] damaged = stored.clone();
      damaged[at] = (byte) (damaged[at] ^ (1 << (at % 8)));
      for (byte[] bad : List.of(damaged, Arrays.copyOf(stored, at))) {
        assertThatThrownBy(() -> RangeFilter.readFrom(new ByteArrayInputStream(bad)))
            .isInstanceOf(FilterFormatException.class);
      }
    }
  }

  /** A file can be wrong and still have the right checksum. */
  @Test
  void aPartitionThatPassesTheCheckCanBeAskedAnything() {
    Random random = new Random(3);
    RangePartition.Builder builder = new RangePartition.Builder(10);
    byte[] previous = {};
    for (byte[] key : sorted(Stream.generate(() -> Family.RANDOM.keys.apply(random)).limit(600))) {
      builder.add(key, key.length, Arrays.mismatch(key, previous));
      previous = key;
    }
    long[] words = builder.build();
    int accepted = 0;
    for (int i = 0; i < 20_000; i++) {
      long[] changed = words.clone();
      int word = random.nextInt(40);
      changed[word] ^= 1L << random.nextInt(64);
      changed[word] ^= 1L << random.nextInt(64);
      if (RangePartition.isWellFormed(changed)) {
        accepted++;
        for (int query = 0; query < 20; query++) {
          byte[] start = Family.RANDOM.keys.apply(random);
          RangePartition.mightContain(changed, start, Arrays.copyOf(start, start.length + 1));
        }
      }
    }
    assertThat(accepted).isBetween(1000, 19_000);
  }
}
