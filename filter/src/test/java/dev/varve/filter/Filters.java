package dev.varve.filter;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

final class Filters {
  private Filters() {}

  static MutableFilter empty(FilterType type, int count, double rate) {
    return switch (type) {
      case BLOOM -> BloomFilter.forKeys(count, rate);
      case BLOCKED -> BlockedBloomFilter.forKeys(count, rate);
      case SECTORIZED -> SectorizedBloomFilter.forKeys(count, rate);
      case COUNTING -> CountingBloomFilter.forKeys(count, rate);
      case SCALABLE -> ScalableBloomFilter.withRate(rate);
      case CUCKOO -> CuckooFilter.forKeys(count, rate);
      case RIBBON, FUSE -> throw new IllegalArgumentException();
    };
  }

  /** A filter of keys 0 to {@code count - 1}. */
  static Filter of(FilterType type, int count, double rate, IntFunction<byte[]> keys) {
    if (type == FilterType.RIBBON) {
      RibbonFilter.Builder builder = RibbonFilter.builder(rate);
      IntStream.range(0, count).mapToObj(keys).forEach(builder::add);
      return builder.build();
    }
    if (type == FilterType.FUSE) {
      BinaryFuseFilter.Builder builder = BinaryFuseFilter.builder(rate);
      IntStream.range(0, count).mapToObj(keys).forEach(builder::add);
      return builder.build();
    }
    MutableFilter filter = empty(type, Math.max(1, count), rate);
    IntStream.range(0, count).mapToObj(keys).forEach(filter::add);
    return filter;
  }

  /** The share of {@code probes} other keys that get a "maybe". */
  static double measuredRate(Filter filter, KeyShape shape, int probes) {
    return (double)
            IntStream.rangeClosed(1, probes).filter(i -> filter.mightContain(shape.key(-i))).count()
        / probes;
  }

  /** Four standard errors of such a measurement. */
  static double samplingError(double rate, int probes) {
    return 4 * Math.sqrt(rate * (1 - rate) / probes);
  }

  static byte[] bytesOf(Filter filter) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    filter.writeTo(out);
    return out.toByteArray();
  }
}
