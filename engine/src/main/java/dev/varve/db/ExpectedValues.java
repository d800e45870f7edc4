package dev.varve.db;

import dev.varve.base.ValueType;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.wal.BatchReader;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values that keys must have for a conditional write to go ahead. */
final class ExpectedValues implements Preconditions.Reads {
  static final long ANY_DEADLINE = -1;

  /** That a key has this value, or is absent if the value is null. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Expected(DbReader reader, byte[] key, byte @Nullable [] value, long deadline) {
    boolean holds() {
      DbReader.Found found = reader.find(key);
      return Arrays.equals(found.value(), value)
          && (deadline == ANY_DEADLINE || deadline == found.deadline());
    }
  }

  private final List<Expected> values;
  private final Set<Long> hashes = new HashSet<>();
  private int held;

  ExpectedValues(List<Expected> values) {
    this.values = values;
    values.forEach(each -> hashes.add(StoredKeyHash.of(each.reader.keyspace.id, each.key)));
  }

  @Override
  public boolean stillHold() {
    while (held < values.size() && values.get(held).holds()) {
      held++;
    }
    return held == values.size();
  }

  /** After a check that failed: the index of the first value that was not as expected. */
  int firstFailure() {
    return held;
  }

  @Override
  public boolean areAffectedBy(byte[] batch) {
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      if (write.type() == ValueType.DELETE_RANGE
          || hashes.contains(StoredKeyHash.of(batch, write.keyFrom(), write.keyLength()))) {
        return true;
      }
    }
    return false;
  }
}
