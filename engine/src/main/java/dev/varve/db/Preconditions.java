package dev.varve.db;

import dev.varve.base.ValueType;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.wal.BatchReader;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What must hold at the moment of commit for a batch to be written. It is checked under the write
 * lock, runs no user code, and is not logged.
 *
 * @param keyspaces none of these may have been dropped
 */
record Preconditions(List<KeyspaceHandle> keyspaces, List<Expected> values) {
  static final Preconditions NONE = new Preconditions(List.of(), List.of());
  static final long ANY_DEADLINE = -1;

  /** That a key has this value, or is absent if the value is null. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Expected(KeyspaceHandle keyspace, byte[] key, byte @Nullable [] value, long deadline) {
    boolean holds() {
      DbReader.Found found = keyspace.find(key);
      return Arrays.equals(found.value(), value)
          && (deadline == ANY_DEADLINE || deadline == found.deadline());
    }
  }

  /** Throws if a keyspace has been dropped. */
  boolean hold() {
    for (int i = 0; i < keyspaces.size(); i++) {
      keyspaces.get(i).checkNotDropped();
    }
    return values.isEmpty() || values.stream().allMatch(Expected::holds);
  }

  boolean readsKeys() {
    return !values.isEmpty();
  }

  /** Tests whether an encoded batch may change one of the expected keys. */
  Predicate<byte[]> affectedByBatch() {
    Set<Long> hashes =
        values.stream()
            .map(expected -> StoredKeyHash.of(expected.keyspace.id(), expected.key))
            .collect(Collectors.toSet());
    return batch -> {
      for (BatchReader write = new BatchReader(batch); write.next(); ) {
        if (write.type() == ValueType.DELETE_RANGE
            || hashes.contains(StoredKeyHash.of(batch, write.keyFrom(), write.keyLength()))) {
          return true;
        }
      }
      return false;
    };
  }
}
