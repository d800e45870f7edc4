package dev.varve.flink;

import dev.varve.api.KeyRange;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyGroupRange;

/**
 * The key groups of one subtask, and where they lie among the keys. Flink hashes each key to a key
 * group, and moves whole groups when it rescales.
 *
 * @param total the number of groups in the job
 */
record KeyGroups(KeyGroupRange range, int total) {
  /** How many bytes at the start of each key hold its group. */
  int prefixBytes() {
    return CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(total);
  }

  byte[] prefix(int group) {
    byte[] prefix = new byte[prefixBytes()];
    CompositeKeySerializationUtils.serializeKeyGroup(group, prefix);
    return prefix;
  }

  KeyRange keysOf(int group) {
    return KeyRange.prefix(prefix(group));
  }

  /** The keys of all its groups. A prefix never uses its highest bit, so the end has one too. */
  KeyRange keys() {
    return KeyRange.between(prefix(range.getStartKeyGroup()), prefix(range.getEndKeyGroup() + 1));
  }
}
