package dev.varve.write;

import dev.varve.base.Limits;
import dev.varve.base.ValueType;
import dev.varve.read.KeyspaceReader;
import dev.varve.read.Lookup;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.wal.BatchReader;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What keys must hold for a conditional write to go ahead. */
public final class Conditions implements Preconditions.Reads {
  /** A test of one key, which is looked up only as far as the test needs. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Condition(
      KeyspaceReader reader,
      byte[] key,
      Lookup.Wanted wanted,
      Predicate<KeyspaceReader.Found> test) {}

  private final List<Condition> conditions;
  private final Set<Long> hashes = new HashSet<>();
  private int held;

  public Conditions(List<Condition> conditions) {
    this.conditions = conditions;
    conditions.forEach(each -> hashes.add(StoredKeyHash.of(each.reader.keyspace.id, each.key)));
  }

  /** That the key has this value, or is absent if the value is null. */
  public static Condition hasValue(KeyspaceReader reader, byte[] key, byte @Nullable [] value) {
    Limits.checkKey(key);
    byte[] expected = value == null ? null : value.clone();
    return new Condition(
        reader,
        key.clone(),
        expected == null ? Lookup.Wanted.PRESENCE : Lookup.Wanted.VALUE,
        found -> Arrays.equals(found.value(), expected));
  }

  static Condition isPresent(KeyspaceReader reader, byte[] key) {
    return new Condition(
        reader, key.clone(), Lookup.Wanted.PRESENCE, found -> found.value() != null);
  }

  /** The deadline counts too, or a renewal with the same value would be undone. */
  static Condition isUnchanged(KeyspaceReader reader, byte[] key, KeyspaceReader.Found old) {
    Condition same = hasValue(reader, key, old.value());
    return new Condition(
        reader, same.key, same.wanted, same.test.and(found -> found.deadline() == old.deadline()));
  }

  @Override
  public boolean stillHold(LongSupplier commitTime) {
    for (; held < conditions.size(); held++) {
      Condition next = conditions.get(held);
      if (!next.test.test(next.reader.find(next.key, next.wanted, commitTime))) {
        return false;
      }
    }
    return true;
  }

  /** After a check that failed: the index of the first condition that did not hold. */
  public int firstFailure() {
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
