package dev.varve.base;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the prefixes of the keys that go into one table or memtable, and records the rule that it
 * used for each keyspace. A scan goes by that record and never by the current settings, so a change
 * of rule cannot change an answer. One thread at a time extracts, and any may read the record.
 */
public final class PrefixExtractor {
  /** The rule that the settings give each keyspace. */
  public interface Rules {
    Rules NONE = keyspace -> null;

    @Nullable PrefixRule of(int keyspace);
  }

  private final Rules rules;
  private final Map<Integer, Optional<PrefixRule>> used;
  private int lastKeyspace = -1;
  private @Nullable PrefixRule lastRule;

  public PrefixExtractor(Rules rules) {
    this.rules = rules;
    this.used = rules == Rules.NONE ? Map.of() : new ConcurrentHashMap<>();
  }

  /** As {@link PrefixRule#lengthIn}, by the rule of the key's keyspace. */
  public int extract(byte[] bytes, int from, int length) {
    if (rules == Rules.NONE) {
      return -1;
    }
    int keyspace = StoredKey.keyspace(bytes, from, StoredKey.prefixBytes(bytes, from, length));
    if (keyspace != lastKeyspace) {
      lastRule =
          used.computeIfAbsent(keyspace, id -> Optional.ofNullable(rules.of(id))).orElse(null);
      lastKeyspace = keyspace;
    }
    return lastRule == null ? -1 : lastRule.lengthIn(bytes, from, length);
  }

  /**
   * The rule that all the keyspace's keys so far were given. Null if that was none, or there are no
   * such keys.
   */
  public @Nullable PrefixRule usedFor(int keyspace) {
    return used.getOrDefault(keyspace, Optional.empty()).orElse(null);
  }

  public Map<Integer, PrefixRule> allUsed() {
    Map<Integer, PrefixRule> all = new HashMap<>();
    used.forEach((keyspace, rule) -> rule.ifPresent(known -> all.put(keyspace, known)));
    return Map.copyOf(all);
  }
}
