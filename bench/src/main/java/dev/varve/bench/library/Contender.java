package dev.varve.bench.library;

import com.google.common.hash.Funnels;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Proportion;
import dev.varve.filter.BinaryFuseFilter;
import dev.varve.filter.BlockedBloomFilter;
import dev.varve.filter.BloomFilter;
import dev.varve.filter.CountingBloomFilter;
import dev.varve.filter.CuckooFilter;
import dev.varve.filter.Filter;
import dev.varve.filter.FilterType;
import dev.varve.filter.MutableFilter;
import dev.varve.filter.RibbonFilter;
import dev.varve.filter.ScalableBloomFilter;
import dev.varve.filter.SectorizedBloomFilter;
import dev.varve.filter.Sizing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.fastfilter.bloom.BlockedBloom;
import org.fastfilter.bloom.Bloom;
import org.fastfilter.xor.Xor8;
import org.jspecify.annotations.Nullable;

/**
 * A filter of some library. Keys are longs, which all of them take and each hashes in its own way.
 */
public enum Contender {
  GUAVA("Guava BloomFilter", null),
  BLOOM("Varve classic Bloom", FilterType.BLOOM),
  BLOCKED("Varve blocked Bloom", FilterType.BLOCKED),
  SECTORIZED("Varve sectorized Bloom", FilterType.SECTORIZED),
  COUNTING("Varve counting Bloom", FilterType.COUNTING),
  SCALABLE("Varve scalable Bloom", FilterType.SCALABLE),
  CUCKOO("Varve cuckoo", FilterType.CUCKOO),
  RIBBON("Varve Ribbon", FilterType.RIBBON),
  FUSE("Varve binary fuse", FilterType.FUSE),
  FAST_BLOOM("FastFilter Bloom", null),
  BLOOM_AS_FAST("Varve classic Bloom, at its rate", FilterType.BLOOM),
  FAST_BLOCKED("FastFilter BlockedBloom", null),
  BLOCKED_AS_FAST("Varve blocked Bloom, at its rate", FilterType.BLOCKED),
  SECTORIZED_AS_FAST("Varve sectorized Bloom, at its rate", FilterType.SECTORIZED),
  FAST_XOR("FastFilter Xor8", null),
  FUSE_AS_FAST("Varve binary fuse, at its rate", FilterType.FUSE);

  /** A filter that holds some keys. */
  record Built(LongPredicate mightContain, @Nullable Filter ours, long bits) {
    /** Asks about so many absent keys. */
    Proportion falsePositives(int probes) {
      return new Proportion(
          LongStream.range(-probes, 0).map(Mix::of).filter(mightContain).count(), probes, 1);
    }
  }

  final String label;
  final @Nullable FilterType type;

  Contender(String label, @Nullable FilterType type) {
    this.label = label;
    this.type = type;
  }

  /**
   * FastFilter takes no rate: its Bloom filters get the bits of ours, and its xor filter has 8 for
   * each slot.
   */
  Built build(long[] keys, double rate) {
    return switch (this) {
      case GUAVA -> guava(keys, rate);
      case BLOOM, BLOOM_AS_FAST -> filled(BloomFilter.forKeys(keys.length, rate), keys);
      case BLOCKED, BLOCKED_AS_FAST -> filled(BlockedBloomFilter.forKeys(keys.length, rate), keys);
      case SECTORIZED, SECTORIZED_AS_FAST ->
          filled(SectorizedBloomFilter.forKeys(keys.length, rate), keys);
      case COUNTING -> filled(CountingBloomFilter.forKeys(keys.length, rate), keys);
      case SCALABLE -> filled(ScalableBloomFilter.withRate(rate), keys);
      case CUCKOO -> filled(CuckooFilter.forKeys(keys.length, rate), keys);
      case RIBBON -> {
        RibbonFilter.Builder builder = RibbonFilter.builder(rate);
        Arrays.stream(keys).forEach(builder::add);
        yield varve(builder.build());
      }
      case FUSE, FUSE_AS_FAST -> {
        BinaryFuseFilter.Builder builder = BinaryFuseFilter.builder(rate);
        Arrays.stream(keys).forEach(builder::add);
        yield varve(builder.build());
      }
      case FAST_BLOOM -> fast(Bloom.construct(keys, bitsPerKey(FilterType.BLOOM, keys, rate)));
      case FAST_BLOCKED ->
          fast(
              BlockedBloom.construct(
                  keys, (int) Math.ceil(bitsPerKey(FilterType.BLOCKED, keys, rate))));
      case FAST_XOR -> fast(Xor8.construct(keys));
    };
  }

  private static double bitsPerKey(FilterType type, long[] keys, double rate) {
    return Sizing.ofKeysAndRate(type, keys.length, rate).bitsPerKey();
  }

  private static Built filled(MutableFilter filter, long[] keys) {
    Arrays.stream(keys).forEach(filter::add);
    return varve(filter);
  }

  private static Built varve(Filter filter) {
    return new Built(filter::mightContain, filter, filter.bits());
  }

  private static Built fast(org.fastfilter.Filter filter) {
    return new Built(filter::mayContain, null, filter.getBitCount());
  }

  private static Built guava(long[] keys, double rate) {
    var filter = com.google.common.hash.BloomFilter.create(Funnels.longFunnel(), keys.length, rate);
    Arrays.stream(keys).forEach(filter::put);
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try {
      filter.writeTo(stored);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Built(filter::mightContain, null, 8L * stored.size());
  }
}
