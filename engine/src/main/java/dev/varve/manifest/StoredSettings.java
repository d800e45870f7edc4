package dev.varve.manifest;

import dev.varve.api.Codecs;
import dev.varve.api.Compression;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.base.PrefixRule;
import dev.varve.base.StoredKey;
import dev.varve.base.TaggedFields;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterKind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a store remembers. They shape its files, so an opener who knows nothing of
 * them, such as a maintenance tool, would otherwise undo them at its first compaction.
 */
public record StoredSettings(FilterPolicy filter, Compression compression) {
  public static final StoredSettings DEFAULT =
      new StoredSettings(FilterPolicy.bloom(10), Compression.LZ4);

  // The tags of the fields.
  private static final int COMPRESSION = 2;
  private static final int FILTER_KIND = 4;
  private static final int BITS_PER_KEY = 6;
  private static final int UNIFORM = 8;
  private static final int PREFIX_RULE = 10;
  private static final int RANGE_BITS_PER_KEY = 12;

  /** Stands for the whole store in a prefix rule. No keyspace can have this name. */
  private static final String WHOLE_STORE = "";

  /** These settings, with whichever of the two an opener has chosen anew. */
  public StoredSettings with(@Nullable FilterPolicy newFilter, @Nullable Compression newType) {
    return new StoredSettings(
        newFilter != null ? newFilter : filter, newType != null ? newType : compression);
  }

  /**
   * For a store that has none recorded: what its newest table shows. That table's bits per key are
   * only its share of the budget, so the budget is the default.
   *
   * @param names gives the keyspaces' names by id. It is asked only if a rule needs a name
   */
  public static StoredSettings shownBy(
      Stream<TableProperties> newestFirst, Supplier<Map<Integer, String>> names) {
    // A table of range tombstones alone has no filter, whatever the policy was.
    TableProperties table = newestFirst.filter(each -> each.keys() > 0).findFirst().orElse(null);
    if (table == null) {
      return DEFAULT;
    }
    FilterPolicy policy = policyOf(table.filter().kind(), DEFAULT.filter.bitsPerKey());
    policy =
        table.rangeFilter().isPresent() || table.rangeFilter().wasLeftOut()
            ? policy.withRanges(DEFAULT.filter.bitsPerKey())
            : policy;
    // The default keyspace has no name, so its rule can only have been that of the whole store.
    Map<Integer, PrefixRule> rules = new HashMap<>(table.prefixes().rules());
    PrefixRule general = rules.get(StoredKey.DEFAULT_KEYSPACE);
    if (general != null) {
      policy = withRule(policy, WHOLE_STORE, general);
      rules.values().removeIf(general::equals);
    }
    if (!rules.isEmpty()) {
      for (Map.Entry<Integer, String> named : names.get().entrySet()) {
        PrefixRule rule = rules.get(named.getKey());
        policy = rule == null ? policy : withRule(policy, named.getValue(), rule);
      }
    }
    return new StoredSettings(policy, Compression.valueOf(table.compression().name()));
  }

  public CompressionType compressionType() {
    return CompressionType.valueOf(compression.name());
  }

  /** Returns these settings, or throws if this program lacks the library that they need. */
  public StoredSettings checkUsable(Path store) {
    if (!compressionType().isAvailable()) {
      throw new UnsupportedFormatException(
          "the store in " + store + " compresses with Zstd, and " + CompressionType.ZSTD_NEEDS);
    }
    return this;
  }

  /** Their size in a manifest. */
  public int encodedBytes() {
    ByteWriter out = new ByteWriter(64);
    encode(out);
    return out.length();
  }

  void encode(ByteWriter out) {
    TaggedFields.putNumber(out, COMPRESSION, compressionType().code());
    TaggedFields.putNumber(out, FILTER_KIND, FilterKind.valueOf(filter.type().name()).code());
    TaggedFields.put(
        out, BITS_PER_KEY, field -> field.putLong(Double.doubleToLongBits(filter.bitsPerKey())));
    TaggedFields.putUnless(0, out, UNIFORM, filter.isUniform() ? 1 : 0);
    TaggedFields.putUnless(
        0, out, RANGE_BITS_PER_KEY, Double.doubleToLongBits(filter.rangeBitsPerKey()));
    filter.prefixes().ifPresent(rule -> encodeRule(out, WHOLE_STORE, rule));
    filter.keyspacePrefixes().forEach((name, rule) -> encodeRule(out, name, rule));
  }

  private static void encodeRule(ByteWriter out, String keyspace, Prefixes rule) {
    TaggedFields.put(
        out,
        PREFIX_RULE,
        field -> {
          field.putSized(Codecs.STRING.encode(keyspace));
          new PrefixRule(PrefixRule.Kind.valueOf(rule.kind().name()), rule.parameter())
              .encode(field);
        });
  }

  static StoredSettings decode(ByteReader in) {
    TaggedFields fields = new TaggedFields(in);
    CompressionType type = CompressionType.of(fields.one(COMPRESSION, f -> f.getVarint(255)));
    try {
      FilterPolicy policy =
          policyOf(
              FilterKind.of(fields.one(FILTER_KIND, f -> f.getVarint(255))),
              Double.longBitsToDouble(fields.one(BITS_PER_KEY, ByteReader::getLong)));
      policy = fields.numberOr(0, UNIFORM) == 0 ? policy : policy.uniform();
      long rangeBits = fields.numberOr(0, RANGE_BITS_PER_KEY);
      policy = rangeBits == 0 ? policy : policy.withRanges(Double.longBitsToDouble(rangeBits));
      for (Map.Entry<String, PrefixRule> rule :
          fields.all(
              PREFIX_RULE,
              field ->
                  Map.entry(Codecs.STRING.decode(field.getSized()), PrefixRule.decode(field)))) {
        policy = withRule(policy, rule.getKey(), rule.getValue());
      }
      fields.checkRestIsOptional();
      return new StoredSettings(policy, Compression.valueOf(type.name()));
    } catch (IllegalArgumentException e) {
      throw new MalformedException("the filter policy is wrong: " + e.getMessage());
    }
  }

  private static FilterPolicy policyOf(FilterKind kind, double bitsPerKey) {
    return switch (kind) {
      case NONE -> FilterPolicy.none();
      case BLOOM -> FilterPolicy.bloom(bitsPerKey);
      case RIBBON -> FilterPolicy.ribbon(bitsPerKey);
    };
  }

  private static FilterPolicy withRule(FilterPolicy policy, String keyspace, PrefixRule rule) {
    Prefixes prefixes =
        switch (rule.kind()) {
          case DELIMITER -> Prefixes.upTo((byte) rule.parameter());
          case LENGTH -> Prefixes.ofLength(rule.parameter());
          case TUPLE_PARTS -> Prefixes.ofTupleParts(rule.parameter());
        };
    return keyspace.equals(WHOLE_STORE)
        ? policy.withPrefixes(prefixes)
        : policy.withPrefixes(keyspace, prefixes);
  }
}
