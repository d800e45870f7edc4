package dev.varve.labs.api;

import dev.varve.filter.BloomFilter;
import dev.varve.filter.Filter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;

/** A finished Bloom filter for the table lab, so that it does not depend on the filter lab. */
public final class KeyFilter {
  private static final double RATE = 0.01;

  private final Filter filter;

  private KeyFilter(Filter filter) {
    this.filter = filter;
  }

  /** Builds a filter of these keys, and returns its bytes. It lets 1% of other keys through. */
  public static byte[] build(Collection<String> keys) {
    BloomFilter filter = BloomFilter.forKeys(Math.max(1, keys.size()), RATE);
    keys.forEach(filter::add);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      filter.writeTo(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Reads the bytes that {@link #build} returned. */
  public static KeyFilter read(byte[] bytes) {
    try {
      return new KeyFilter(Filter.readFrom(new ByteArrayInputStream(bytes)));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "these are not the bytes that KeyFilter.build returned", e);
    }
  }

  public boolean mightContain(String key) {
    return filter.mightContain(key);
  }
}
