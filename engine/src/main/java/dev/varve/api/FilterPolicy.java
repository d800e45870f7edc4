package dev.varve.api;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The filter that new tables get. Each table describes its own filter, so a store may be reopened
 * with another policy at any time.
 *
 * <p>The bits per key are a budget for the whole store. Small sorted runs get more and the largest
 * a little less, which wastes far fewer reads than the same bits spread evenly. The store may be 5%
 * over the budget, and each table's filter takes at least about 64 bytes.
 */
public final class FilterPolicy {
  /** The kinds of filter. */
  public enum Type {
    /** No filter. */
    NONE,
    /** A Bloom filter that keeps all the bits of a key in 64 bytes. */
    BLOOM,
    /** A Ribbon filter. */
    RIBBON
  }

  private static final int MAX_BITS_PER_KEY = 64;
  private static final FilterPolicy NONE = new FilterPolicy(Type.NONE, 0, false);

  private final Type type;
  private final double bitsPerKey;
  private final boolean uniform;

  private FilterPolicy(Type type, double bitsPerKey, boolean uniform) {
    this.uniform = uniform;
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
    return of(Type.BLOOM, bitsPerKey);
  }

  /**
   * Ribbon filters. At 10 bits per key they let through a sixth of what Bloom filters do, and take
   * longer to build and to ask.
   *
   * @throws IllegalArgumentException unless {@code bitsPerKey} is from 1 to 64
   */
  public static FilterPolicy ribbon(double bitsPerKey) {
    return of(Type.RIBBON, bitsPerKey);
  }

  private static FilterPolicy of(Type type, double bitsPerKey) {
    if (!(bitsPerKey >= 1 && bitsPerKey <= MAX_BITS_PER_KEY)) {
      throw new IllegalArgumentException(
          "bitsPerKey must be from 1 to " + MAX_BITS_PER_KEY + ", not " + bitsPerKey);
    }
    return new FilterPolicy(type, bitsPerKey, false);
  }

  /** This policy with the same bits per key in every table, for comparison. */
  public FilterPolicy uniform() {
    return type == Type.NONE ? this : new FilterPolicy(type, bitsPerKey, true);
  }

  /** Whether this is a {@link #uniform()} policy. */
  public boolean isUniform() {
    return uniform;
  }

  /** The kind of filter. */
  public Type type() {
    return type;
  }

  /** The budget of filter bits for each key; 0 for {@link #none()}. */
  public double bitsPerKey() {
    return bitsPerKey;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FilterPolicy that
        && type == that.type
        && bitsPerKey == that.bitsPerKey
        && uniform == that.uniform;
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, bitsPerKey, uniform);
  }

  @Override
  public String toString() {
    return type.name().toLowerCase(Locale.ROOT)
        + "("
        + (type == Type.NONE ? "" : bitsPerKey)
        + ")"
        + (uniform ? ".uniform()" : "");
  }
}
