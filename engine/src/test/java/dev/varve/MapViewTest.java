package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import dev.varve.api.Codec;
import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Pair;
import dev.varve.api.PairCodec;
import dev.varve.testkit.Samples;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MapViewTest {
  @Test
  void passesGuavasSuiteForConcurrentNavigableMaps() {
    TestStringSortedMapGenerator generator =
        new TestStringSortedMapGenerator() {
          @Override
          protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
            Varve db =
                new Rig().open(Varve.builder().durability(Durability.UNLOGGED).memtableBytes(4096));
            SortedMap<String, String> map = db.keyspace("map").asMap(Codecs.STRING, Codecs.STRING);
            Arrays.stream(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
            return map;
          }
        };
    TestSuite suite =
        ConcurrentNavigableMapTestSuiteBuilder.using(generator)
            .named("asMap")
            .withFeatures(
                MapFeature.GENERAL_PURPOSE,
                CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                CollectionFeature.KNOWN_ORDER,
                CollectionSize.ANY)
            .createTestSuite();
    List<junit.framework.Test> cases = casesOf(suite).toList();
    int stride = Effort.of(7, 1, 1);
    TestResult result = new TestResult();
    for (int i = 0; i < cases.size(); i += stride) {
      cases.get(i).run(result);
    }

    Effort.report("guava-testlib ran %d tests", result.runCount());
    assertThat(result.runCount()).isGreaterThan(30_000 / stride);
    assertThat(
            Stream.of(result.errors(), result.failures())
                .flatMap(each -> Collections.list(each).stream())
                .limit(5)
                .map(Object::toString))
        .isEmpty();
  }

  private static Stream<junit.framework.Test> casesOf(junit.framework.Test test) {
    return test instanceof TestSuite suite
        ? Collections.list(suite.tests()).stream().flatMap(MapViewTest::casesOf)
        : Stream.of(test);
  }

  @Test
  void anIteratorHoldsNothingBetweenSteps() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().durability(Durability.UNLOGGED))) {
      var map = db.asMap(Codecs.INTEGER, Codecs.STRING);
      IntStream.range(-2000, 2000).forEach(i -> map.put(i, "v" + i));
      int expected = 1999;
      for (int key : map.descendingKeySet()) {
        assertThat(key).isEqualTo(expected--);
        assertThat(db.stats().openScans()).isZero();
      }
      assertThat(expected).isEqualTo(-2001);
    }
  }

  private static <T> void assertKeepsOrder(Codec<T> codec, Comparator<T> order, T a, T b) {
    assertThat(codec.decode(codec.encode(a))).isEqualTo(a);
    assertThat(Integer.signum(Arrays.compareUnsigned(codec.encode(a), codec.encode(b))))
        .isEqualTo(Integer.signum(order.compare(a, b)));
  }

  @Property(seed = "1")
  void codecsKeepTheOrderOfNumbers(@ForAll long a, @ForAll long b, @ForAll long c) {
    assertKeepsOrder(Codecs.LONG, Long::compare, a, b);
    assertKeepsOrder(Codecs.INTEGER, Integer::compare, (int) a, (int) b);
    assertKeepsOrder(
        Codecs.DOUBLE, Double::compare, Double.longBitsToDouble(a), Double.longBitsToDouble(b));
    assertKeepsOrder(Codecs.UUID, UUID::compareTo, new UUID(a, b), new UUID(c % 2 == 0 ? a : b, c));
    assertKeepsOrder(
        Codecs.INSTANT,
        Instant::compareTo,
        Instant.ofEpochSecond(a >> 12, b % 1_000_000_000),
        Instant.ofEpochSecond(c >> 12, a % 1_000_000_000));
  }

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.strings().withChars('\0', '\1', 'a', 'ÿ').ofMaxLength(3);
  }

  @Property(seed = "1", tries = 3000)
  void pairsSortByTheirPartsAndAPrefixMatchesOnlyItsOwn(
      @ForAll("text") String a,
      @ForAll("text") String b,
      @ForAll("text") String c,
      @ForAll("text") String d) {
    PairCodec<String, String> codec = Codecs.pair(Codecs.STRING, Codecs.STRING);
    assertKeepsOrder(
        codec,
        Comparator.<Pair<String, String>, String>comparing(Pair::first).thenComparing(Pair::second),
        new Pair<>(a, b),
        new Pair<>(c, d));
    assertThat(codec.prefix(a).contains(codec.encode(new Pair<>(c, d)))).isEqualTo(a.equals(c));
  }

  @Test
  void whatWouldNotComeBackIsRefused() {
    assertThatThrownBy(() -> Codecs.STRING.encode("\uD800")).hasMessageContaining("surrogate");
    assertThatThrownBy(() -> Codecs.LONG.decode(new byte[3])).hasMessageContaining("is not a long");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void valuesInAnOlderEncodingCanBeReplacedAndRemoved() {
    Varve db = new Rig().open(Varve.builder());
    db.asMap(Codecs.INTEGER, Codecs.STRING).putAll(Map.of(1, "007", 2, "008"));
    Codec<Integer> decimal =
        Codecs.of(
            number -> Samples.utf8("" + number),
            bytes -> Integer.valueOf(new String(bytes, UTF_8)));
    var map = db.asMap(Codecs.INTEGER, decimal);
    assertThat(map.remove(1, 7)).isTrue();
    map.replaceAll((key, number) -> number + 1);
    assertThat(map).containsExactly(Map.entry(2, 9));
  }
}
