package dev.varve.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What all the kinds have in common. */
class EveryFilterTest {
  private static Filter read(byte[] bytes) throws IOException {
    return Filter.readFrom(new ByteArrayInputStream(bytes));
  }

  @Property(seed = "1", tries = 400)
  void noKeyIsDeniedBeforeOrAfterAStream(
      @ForAll FilterType type,
      @ForAll KeyShape shape,
      @ForAll @IntRange(max = 7000) int count,
      @ForAll @IntRange(min = 1, max = 90) int exponent)
      throws IOException {
    Filter filter = Filters.of(type, count, Math.pow(10, -exponent / 10.0) * 1.0001, shape::key);
    byte[] bytes = Filters.bytesOf(filter);
    InputStream stream = new ByteArrayInputStream(Arrays.copyOf(bytes, bytes.length + 1));
    Filter copy = Filter.readFrom(stream);

    assertThat(IntStream.range(0, count).mapToObj(shape::key))
        .allMatch(key -> filter.mightContain(key) && copy.mightContain(key));
    assertThat(Filters.bytesOf(copy)).isEqualTo(bytes);
    assertThat(stream.available()).isEqualTo(1);
    byte[][] asked = IntStream.range(-300, 300).mapToObj(shape::key).toArray(byte[][]::new);
    boolean[] answers = filter.mightContainEach(asked);
    assertThat(IntStream.range(0, asked.length))
        .allMatch(i -> answers[i] == copy.mightContain(asked[i]));
  }

  @ParameterizedTest
  @EnumSource
  void holdsTheRateAskedForInTheSizePredicted(FilterType type) {
    int keys = 100_000;
    int probes = 400_000;
    for (double rate : new double[] {0.1, 0.01, 0.001}) {
      Filter filter = Filters.of(type, keys, rate, KeyShape.TEXT::key);
      double error = Filters.samplingError(rate, probes);
      assertThat(filter.currentRate()).isLessThan(1.03 * rate);
      assertThat(Filters.measuredRate(filter, KeyShape.TEXT, probes))
          .isCloseTo(filter.currentRate(), within(error));
      assertThat(filter.bits())
          .isCloseTo(Sizing.ofKeysAndRate(type, keys, rate).bits(), withinPercentage(3));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyFlipAndEveryCutIsRefused(FilterType type) throws IOException {
    byte[] intact = Filters.bytesOf(Filters.of(type, 50, 0.1, KeyShape.TEXT::key));
    for (int i = 0; i < intact.length; i++) {
      byte[] cut = Arrays.copyOf(intact, i);
      byte[] flipped = intact.clone();
      flipped[i] ^= (byte) (1 << (i % 8));
      assertThatThrownBy(() -> read(cut)).isInstanceOf(FilterFormatException.class);
      assertThatThrownBy(() -> read(flipped))
          .isInstanceOf(FilterFormatException.class)
          .hasMessageNotContaining("version");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHeaderThatLiesAboutItsSizeAllocatesLittle(FilterType type) throws IOException {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (long size : new long[] {-1, 0, 1L << 29, 1L << 33, Long.MAX_VALUE}) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      FilterOutput.begin(out, type, size, 8, 0).words(new long[100]).end();
      assertThatThrownBy(() -> read(out.toByteArray())).isInstanceOf(FilterFormatException.class);
      long before = threads.getCurrentThreadAllocatedBytes();
      assertThat(catchThrowable(() -> read(out.toByteArray()))).isNotNull();
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(200_000);
    }
  }

  @Test
  void aNewerVersionAndAWrongClassAreNamed() throws IOException {
    byte[] bytes = Filters.bytesOf(BloomFilter.of(10, 1));
    assertThatThrownBy(() -> Filter.readFrom(new ByteArrayInputStream(bytes), CuckooFilter.class))
        .hasMessage("the filter is a BloomFilter, not a CuckooFilter");
    bytes[8] = 3;
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, 40);
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(40, (int) crc.getValue());
    assertThatThrownBy(() -> read(bytes)).hasMessageContaining("format version 3");
  }

  /** Users keep filters in files, so what this version wrote must go on meaning the same. */
  @ParameterizedTest
  @CsvSource({
    "format-1/blocked, BLOCKED, 459240714",
    "format-1/bloom, BLOOM, 521270178",
    "format-1/counting, COUNTING, 521270178",
    "format-1/cuckoo, CUCKOO, 139851987",
    "format-1/ribbon, RIBBON, 418770189",
    "format-1/scalable, SCALABLE, 74848532",
    "format-2/fuse, FUSE, 312519897",
    "format-2/ribbon, RIBBON, 479163484",
    "format-2/sectorized, SECTORIZED, 449387741"
  })
  void storedFiltersKeepTheirAnswers(String file, FilterType type, long answers)
      throws IOException {
    Filter stored = read(Files.readAllBytes(Path.of("src/test/fixtures", file)));
    assertThat(stored.type()).isEqualTo(type);
    assertThat(IntStream.range(0, 1100).mapToObj(KeyShape.TEXT::key))
        .allMatch(stored::mightContain);
    assertThat(Filters.measuredRate(stored, KeyShape.TEXT, 10_000)).isLessThan(0.13);
    // The sum of the false positives, as the version that wrote the file found them.
    assertThat(LongStream.range(0, 100_000).filter(stored::mightContain).sum()).isEqualTo(answers);
  }

  @ParameterizedTest
  @EnumSource(
      names = {"RIBBON", "FUSE"},
      mode = EnumSource.Mode.EXCLUDE)
  void concurrentAddsLoseNothingAndCallEachKeyNewOnce(FilterType type) {
    int keys = 50_000;
    MutableFilter filter = Filters.empty(type, 8 * keys, 1e-7);
    AtomicLongArray timesNew = new AtomicLongArray(keys);
    Runnable addAll =
        () -> {
          for (int key = 0; key < keys; key++) {
            timesNew.addAndGet(key, filter.add(key) ? 1 : 0);
            assertThat(filter.mightContain(key)).isTrue();
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(addAll, task -> new Thread(task).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(
            IntStream.range(0, keys)
                .filter(key -> timesNew.get(key) != 1 || !filter.mightContain(key)))
        .isEmpty();
  }

  @Test
  void stringsAndLongsStandForTheirBytes() {
    assertThat(Filter.hash("é")).isEqualTo(Filter.hash(new byte[] {(byte) 0xC3, (byte) 0xA9}));
    BloomFilter filter = BloomFilter.forKeys(10, 1e-6);
    filter.add("a");
    filter.add(7);
    assertThat(filter.mightContainEach(new String[] {"b", "a"})).containsExactly(false, true);
    assertThat(filter.mightContainEach(new long[] {7, 8})).containsExactly(true, false);
    assertThat(Filter.hash(258)).isEqualTo(Filter.hash(new byte[] {2, 1, 0, 0, 0, 0, 0, 0}));
  }

  @ParameterizedTest
  @EnumSource
  void senselessParametersAreNamed(FilterType type) {
    for (double rate : new double[] {0, 1, 5, -0.1, Double.NaN}) {
      assertThatThrownBy(() -> Filters.of(type, 1, rate, KeyShape.TEXT::key))
          .hasMessageContaining("the rate must be");
    }
    assertThatThrownBy(() -> Sizing.ofKeysAndRate(type, 0, 0.1))
        .hasMessageContaining("number of keys");
  }

  @Test
  void whatCannotFitIsRefusedWithoutTrying() {
    assertThatThrownBy(() -> BloomFilter.forKeys(10_000_000_000L, 0.01))
        .hasMessageContaining("-Xmx");
    assertThatThrownBy(() -> BloomFilter.of(Long.MAX_VALUE, 1))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> BloomFilter.of(10, 0)).hasMessageContaining("number of hashes");
  }

  @ParameterizedTest
  @EnumSource
  void anyTwoOfKeysRateAndBitsGiveTheThird(FilterType type) {
    Sizing sizing = Sizing.ofKeysAndRate(type, 1_000_000_000, 0.001);
    Sizing byRate = Sizing.ofKeysAndBits(type, sizing.keys(), sizing.bits()).orElseThrow();
    Sizing byKeys = Sizing.ofRateAndBits(type, 0.001, sizing.bits()).orElseThrow();
    assertThat(byRate.rate()).isBetween(0.0009, 0.001001);
    assertThat(byKeys.keys()).isBetween(999_000_000L, 1_100_000_000L);
    assertThat(Sizing.ofKeysAndBits(type, sizing.keys(), 8)).isEmpty();
  }
}
