package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.base.PrefixExtractor;
import dev.varve.base.PrefixRule;
import dev.varve.base.StoredKey;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A policy's prefix rules by keyspace id. It is told the ids of the keyspaces that the policy
 * names.
 */
public final class PrefixRules implements PrefixExtractor.Rules {
  private final FilterPolicy policy;
  private final Map<String, Integer> ids = new ConcurrentHashMap<>();

  PrefixRules(FilterPolicy policy) {
    this.policy = policy;
  }

  /** It must come before the keyspace's first write. */
  public void noteKeyspace(String name, int id) {
    if (policy.keyspacePrefixes().containsKey(name)) {
      ids.put(name, id);
    }
  }

  /** A store without prefixes then spends nothing on them. */
  public PrefixExtractor.Rules orNone() {
    return policy.prefixes().isEmpty() && policy.keyspacePrefixes().isEmpty() ? NONE : this;
  }

  @Override
  public @Nullable PrefixRule of(int keyspace) {
    return ids.entrySet().stream()
        .filter(named -> named.getValue() == keyspace)
        .findAny()
        .map(named -> policy.keyspacePrefixes().get(named.getKey()))
        .or(policy::prefixes)
        .filter(unused -> keyspace != StoredKey.NAMES_KEYSPACE)
        .map(rule -> new PrefixRule(PrefixRule.Kind.valueOf(rule.kind().name()), rule.parameter()))
        .orElse(null);
  }
}
