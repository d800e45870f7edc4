package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.base.Limits;
import dev.varve.filter.kernel.RangePartition;
import dev.varve.util.Printable;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The filter that new tables get. A store remembers its policy. Each table describes its own
 * filter, so a store may be reopened with another policy at any time.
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
  private static final FilterPolicy NONE = new FilterPolicy(Type.NONE, 0, false, null, Map.of(), 0);

  private final Type type;
  private final double bitsPerKey;
  private final boolean uniform;
  private final @Nullable Prefixes prefixes;
  private final Map<String, Prefixes> keyspacePrefixes;
  private final double rangeBitsPerKey;

  private FilterPolicy(
      Type type,
      double bitsPerKey,
      boolean uniform,
      @Nullable Prefixes prefixes,
      Map<String, Prefixes> keyspacePrefixes,
      double rangeBitsPerKey) {
    this.rangeBitsPerKey = rangeBitsPerKey;
    this.prefixes = prefixes;
    this.keyspacePrefixes = keyspacePrefixes;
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
   * Ribbon filters. At 10 bits per key they let through an eighth of what Bloom filters do, and
   * take longer to build and to ask.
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
    return new FilterPolicy(type, bitsPerKey, false, null, Map.of(), 0);
  }

  /** This policy with the same bits per key in every table, for comparison. */
  public FilterPolicy uniform() {
    return type == Type.NONE
        ? this
        : new FilterPolicy(type, bitsPerKey, true, prefixes, keyspacePrefixes, rangeBitsPerKey);
  }

  /**
   * This policy with the prefixes of all keys in the filters too. A scan, cursor or transaction
   * whose range lies within one prefix then skips the tables and memtables that lack it. Each
   * distinct prefix of a table takes as many bits as a key.
   *
   * <p>It changes no answer. Each table records the rule that it was written with, so the rule may
   * change at any opening, and a range that is wider than one prefix is read as it would be
   * without.
   *
   * @throws IllegalArgumentException if this policy is {@link #none()}
   */
  public FilterPolicy withPrefixes(Prefixes rule) {
    checkHasFilter();
    return new FilterPolicy(
        type, bitsPerKey, uniform, requireNonNull(rule, "rule"), keyspacePrefixes, rangeBitsPerKey);
  }

  /**
   * The same for the keyspace of this name alone, which need not exist yet. There it takes the
   * place of a rule for the whole store. A store that has no such keyspace logs a warning when it
   * opens, or if it is new, when it closes.
   */
  public FilterPolicy withPrefixes(String keyspace, Prefixes rule) {
    checkHasFilter();
    Limits.checkName("keyspace", Codecs.STRING.encode(requireNonNull(keyspace, "keyspace")));
    Map<String, Prefixes> more = new TreeMap<>(keyspacePrefixes);
    more.put(keyspace, requireNonNull(rule, "rule"));
    return new FilterPolicy(
        type, bitsPerKey, uniform, prefixes, Collections.unmodifiableMap(more), rangeBitsPerKey);
  }

  /**
   * This policy with a range filter in each table too. A scan, cursor or transaction with a short
   * range then skips most of the tables that have no key in it. It needs no rule, and changes no
   * answer.
   *
   * <p>At 10 bits per key, about 0.5% of short empty scans get through a table's filter if its keys
   * are spread evenly, as ids and hashes are, and more if they come in clusters. A table leaves the
   * filter out if most would. These bits come on top of the policy's own, and are the same in every
   * table.
   *
   * @throws IllegalArgumentException unless {@code bitsPerKey} is from 4 to 32
   */
  public FilterPolicy withRanges(double bitsPerKey) {
    return new FilterPolicy(
        type,
        this.bitsPerKey,
        uniform,
        prefixes,
        keyspacePrefixes,
        RangePartition.checkBitsPerKey(bitsPerKey));
  }

  /** The bits of the range filter for each key; 0 if there is none. */
  public double rangeBitsPerKey() {
    return rangeBitsPerKey;
  }

  private void checkHasFilter() {
    if (type == Type.NONE) {
      throw new IllegalArgumentException(
          "prefixes need a filter to go into; start from bloom or ribbon, not none");
    }
  }

  /** The rule for the whole store, if there is one. */
  public Optional<Prefixes> prefixes() {
    return Optional.ofNullable(prefixes);
  }

  /** The rules of single keyspaces, by name. */
  public Map<String, Prefixes> keyspacePrefixes() {
    return keyspacePrefixes;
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
        && uniform == that.uniform
        && rangeBitsPerKey == that.rangeBitsPerKey
        && Objects.equals(prefixes, that.prefixes)
        && keyspacePrefixes.equals(that.keyspacePrefixes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, bitsPerKey, uniform, prefixes, keyspacePrefixes, rangeBitsPerKey);
  }

  @Override
  public String toString() {
    return type.name().toLowerCase(Locale.ROOT)
        + "("
        + (type == Type.NONE ? "" : bitsPerKey)
        + ")"
        + (uniform ? ".uniform()" : "")
        + (rangeBitsPerKey > 0 ? ".withRanges(" + rangeBitsPerKey + ")" : "")
        + (prefixes == null ? "" : ".withPrefixes(" + prefixes + ")")
        + keyspacePrefixes.entrySet().stream()
            .map(
                rule ->
                    ".withPrefixes("
                        + Printable.quoted(rule.getKey().getBytes(UTF_8))
                        + ", "
                        + rule.getValue()
                        + ")")
            .collect(Collectors.joining());
  }
}
