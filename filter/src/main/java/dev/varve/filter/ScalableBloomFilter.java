package dev.varve.filter;

import dev.varve.filter.kernel.KeyHash;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * A Bloom filter that needs no size (Almeida et al., 2007). When its newest layer is full it adds
 * one of twice the capacity and a tighter rate. The layers' rates form a geometric series whose sum
 * is the rate that was asked for, however far it grows.
 *
 * <p>Safe for any number of threads. Adds take turns; queries take no lock.
 */
public final class ScalableBloomFilter implements MutableFilter {
  private static final long FIRST_CAPACITY = 1024;
  private static final double TIGHTENING = 0.85;
  private static final int MAX_LAYERS = 40;

  private final double rate;
  private volatile BloomFilter[] layers;
  private long keysInNewest;

  private ScalableBloomFilter(double rate, BloomFilter[] layers, long keysInNewest) {
    this.rate = rate;
    this.layers = layers;
    this.keysInNewest = keysInNewest;
  }

  /** An empty filter whose overall rate stays below {@code rate}. */
  public static ScalableBloomFilter withRate(double rate) {
    return new ScalableBloomFilter(rate, new BloomFilter[] {newLayer(Checks.rate(rate), 0)}, 0);
  }

  private static Sizing layerSizing(double rate, int layer) {
    return BloomFilter.sizing(
        FIRST_CAPACITY << layer, rate * (1 - TIGHTENING) * Math.pow(TIGHTENING, layer));
  }

  private static BloomFilter newLayer(double rate, int layer) {
    Sizing sizing = layerSizing(rate, layer);
    return BloomFilter.of(sizing.bits(), sizing.hashes());
  }

  static Sizing sizing(long keys, double rate) {
    long bits = 0;
    long capacity = 0;
    for (int layer = 0; ; layer++) {
      Sizing newest = layerSizing(rate, layer);
      bits += newest.bits();
      capacity += newest.keys();
      if (capacity >= keys) {
        return new Sizing(FilterType.SCALABLE, keys, rate, bits, newest.hashes());
      }
    }
  }

  @Override
  public boolean mightContainHash(long hash) {
    BloomFilter[] all = layers;
    long first = KeyHash.derive(hash, 0);
    long second = KeyHash.derive(hash, 1);
    long third = KeyHash.derive(hash, 2);
    long fourth = KeyHash.derive(hash, 3);
    for (int i = all.length - 1; i >= 0; i--) {
      if (all[i].mightContain(hash, first, second, third, fourth)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public synchronized boolean addHash(long hash) {
    if (mightContainHash(hash)) {
      return false;
    }
    int count = layers.length;
    if (keysInNewest >= FIRST_CAPACITY << (count - 1)) {
      BloomFilter[] more = Arrays.copyOf(layers, count + 1);
      more[count] = newLayer(rate, count);
      layers = more;
      keysInNewest = 0;
    }
    keysInNewest++;
    return layers[layers.length - 1].addHash(hash);
  }

  /** The layers so far. A query of an absent key asks them all. */
  public int layers() {
    return layers.length;
  }

  @Override
  public double currentRate() {
    return 1
        - Arrays.stream(layers)
            .mapToDouble(layer -> 1 - layer.currentRate())
            .reduce(1, (a, b) -> a * b);
  }

  @Override
  public long bits() {
    return Arrays.stream(layers).mapToLong(BloomFilter::bits).sum();
  }

  @Override
  public FilterType type() {
    return FilterType.SCALABLE;
  }

  @Override
  public synchronized void writeTo(OutputStream out) throws IOException {
    FilterOutput output =
        FilterOutput.begin(out, type(), Double.doubleToLongBits(rate), layers.length, keysInNewest);
    for (BloomFilter layer : layers) {
      output.nested(layer);
    }
    output.end();
  }

  static ScalableBloomFilter read(FilterInput in, long rateBits, long count, long keysInNewest)
      throws IOException {
    double rate = Checks.rate(Double.longBitsToDouble(rateBits));
    BloomFilter[] layers =
        new BloomFilter[(int) Checks.range("the number of layers", count, 1, MAX_LAYERS)];
    for (int i = 0; i < layers.length; i++) {
      layers[i] = in.nested(BloomFilter.class);
      // Or a few bytes could make the next add allocate a huge layer.
      long expected = layerSizing(rate, i).bits();
      Checks.range("the bits of a layer", layers[i].bits(), expected - 1, expected + 1);
    }
    return new ScalableBloomFilter(rate, layers, keysInNewest);
  }

  @Override
  public String toString() {
    return "ScalableBloomFilter[" + layers() + " layers, " + bits() + " bits, rate " + rate + "]";
  }
}
