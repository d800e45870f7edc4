package dev.varve.api;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The filter that new tables get. Each table describes its own filter, so a store may be reopened
 * with another policy at any time.
 */
public final class FilterPolicy {
  /** The kinds of filter. */
  public enum Type {
    /** No filter. */
    NONE,
    /** A Bloom filter that keeps all the bits of a key in 64 bytes. */
    BLOOM
  }

  private static final int MAX_BITS_PER_KEY = 64;
  private static final FilterPolicy NONE = new FilterPolicy(Type.NONE, 0);

  private final Type type;
  private final double bitsPerKey;

  private FilterPolicy(Type type, double bitsPerKey) {
    this.type = type;
    this.bitsPerKey = bitsPerKey;
  }

  /** No filters: a get reads a block of every table whose key range covers the key. */
  public static FilterPolicy none() {
    return NONE;
  }

  /**
   * Bloom filters. The default is 10 bits per key, which lets about 1% of absent keys through.
   *
   * @throws IllegalArgumentException unless {@code bitsPerKey} is from 1 to 64
   */
  public static FilterPolicy bloom(double bitsPerKey) {
    if (!(bitsPerKey >= 1 && bitsPerKey <= MAX_BITS_PER_KEY)) {
      throw new IllegalArgumentException(
          "bitsPerKey must be from 1 to " + MAX_BITS_PER_KEY + ", not " + bitsPerKey);
    }
    return new FilterPolicy(Type.BLOOM, bitsPerKey);
  }

  /** The kind of filter. */
  public Type type() {
    return type;
  }

  /** The bits of filter for each key; 0 for {@link #none()}. */
  public double bitsPerKey() {
    return bitsPerKey;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FilterPolicy that && type == that.type && bitsPerKey == that.bitsPerKey;
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, bitsPerKey);
  }

  @Override
  public String toString() {
    return type.name().toLowerCase(Locale.ROOT) + "(" + (type == Type.NONE ? "" : bitsPerKey) + ")";
  }
}
