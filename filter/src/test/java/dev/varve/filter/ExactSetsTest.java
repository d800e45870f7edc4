package dev.varve.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** Where an exact set of integers is smaller than a filter, and where it is not. */
class ExactSetsTest {
  private static final int KEYS = 1_000_000;

  private static double hashSetBitsPerKey(RoaringBitmap keys) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    int[] values = keys.toArray();
    long before = threads.getCurrentThreadAllocatedBytes();
    Set<Integer> set = new HashSet<>(KEYS * 4 / 3 + 1);
    for (int value : values) {
      set.add(value);
    }
    return 8.0 * (threads.getCurrentThreadAllocatedBytes() - before) / set.size();
  }

  @ParameterizedTest
  @CsvSource({"1,true", "4,true", "8,true", "16,false", "2000,false"})
  void aBitmapWinsOnDenseIntegersAndAFilterOnSparseOnes(int spacing, boolean bitmapIsSmaller) {
    Random random = new Random(1);
    RoaringBitmap exact = new RoaringBitmap();
    BloomFilter filter = BloomFilter.forKeys(KEYS, 0.01);
    IntStream.range(0, KEYS).map(i -> i * spacing + random.nextInt(spacing)).forEach(exact::add);
    exact.runOptimize();
    exact.stream().forEach(filter::add);

    double bitmapBits = 8.0 * exact.serializedSizeInBytes() / KEYS;
    double filterBits = (double) filter.bits() / KEYS;
    double hashSetBits = hashSetBitsPerKey(exact);
    System.out.printf(
        Locale.ROOT,
        "[figures] one in %d: bitmap %.3f, Bloom %.1f, HashSet %.0f bits a key%n",
        spacing,
        bitmapBits,
        filterBits,
        hashSetBits);
    assertThat(exact.stream().allMatch(filter::mightContain)).isTrue();
    assertThat(bitmapBits < filterBits).isEqualTo(bitmapIsSmaller);
    assertThat(hashSetBits).isGreaterThan(20 * Math.max(bitmapBits, filterBits));
  }
}
