package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.base.PrefixExtractor;
import dev.varve.base.PrefixRule;
import dev.varve.base.StoredKey;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The prefix rules by keyspace id: the policy's, and those that were set since opening. Each
 * memtable and table records the rule that it used, so a rule may change at any time.
 */
public final class PrefixRules implements PrefixExtractor.Rules {
  private final FilterPolicy policy;
  private final Map<Integer, Prefixes> byKeyspace = new ConcurrentHashMap<>();

  PrefixRules(FilterPolicy policy) {
    this.policy = policy;
  }

  /** It must come before the keyspace's first write. */
  public void noteKeyspace(String name, int id) {
    Prefixes rule = policy.keyspacePrefixes().get(name);
    if (rule != null) {
      byKeyspace.putIfAbsent(id, rule);
    }
  }

  public void set(int keyspace, Prefixes rule) {
    byKeyspace.put(keyspace, rule);
  }

  /** A store without prefixes then spends nothing on them. */
  public PrefixExtractor.Rules orNone() {
    return policy.prefixes().isEmpty()
            && policy.keyspacePrefixes().isEmpty()
            && byKeyspace.isEmpty()
        ? NONE
        : this;
  }

  @Override
  public @Nullable PrefixRule of(int keyspace) {
    return Optional.ofNullable(byKeyspace.get(keyspace))
        .or(policy::prefixes)
        .filter(unused -> keyspace != StoredKey.NAMES_KEYSPACE)
        .map(rule -> new PrefixRule(PrefixRule.Kind.valueOf(rule.kind().name()), rule.parameter()))
        .orElse(null);
  }
}
