package dev.varve.sstable.filter;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.PrefixRule;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a table's filter holds beside its keys.
 *
 * @param count the distinct prefixes
 * @param rules for each keyspace whose prefixes are all there, the rule that found them
 */
public record FilterPrefixes(long count, Map<Integer, PrefixRule> rules) {
  public static final FilterPrefixes NONE = new FilterPrefixes(0, Map.of());

  public void encode(ByteWriter out) {
    out.putVarint(count);
    new TreeMap<>(rules)
        .forEach(
            (keyspace, rule) -> {
              out.putVarint(keyspace & Integer.MAX_VALUE);
              rule.encode(out);
            });
  }

  public static FilterPrefixes decode(ByteReader in) {
    long count = in.getVarint();
    Map<Integer, PrefixRule> rules = new HashMap<>();
    while (in.hasMore()) {
      rules.put(in.getVarint(Integer.MAX_VALUE), PrefixRule.decode(in));
    }
    return new FilterPrefixes(count, Map.copyOf(rules));
  }
}
