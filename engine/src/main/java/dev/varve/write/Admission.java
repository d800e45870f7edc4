package dev.varve.write;

import dev.varve.base.ValueType;
import dev.varve.batch.BatchReader;
import dev.varve.batch.Guard;
import dev.varve.read.Current;
import dev.varve.read.ReadPath;
import dev.varve.sstable.StoredKeyHash;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks a batch's {@link Guard} at commit, under the write lock. No user code runs here. */
final class Admission {
  private final ReadPath reads;

  Admission(ReadPath reads) {
    this.reads = reads;
  }

  /** Whether the batch is to be written. If not, it is done. */
  boolean admit(Pending pending) {
    Guard guard = pending.guard;
    try {
      for (int i = 0; i < guard.keyspaces().size(); i++) {
        guard.keyspaces().get(i).checkNotDropped();
      }
      pending.applied =
          guard.expectations().isEmpty() || guard.expectations().stream().allMatch(this::holds);
    } catch (RuntimeException e) {
      pending.refusal = e;
    }
    pending.done = !pending.applied || pending.batch.length == 0;
    return !pending.done;
  }

  private boolean holds(Guard.Expectation expected) {
    Current current = reads.current(expected.keyspace(), expected.key());
    return Arrays.equals(current.value(), expected.value())
        && (expected.deadline() == Guard.ANY_DEADLINE || expected.deadline() == current.deadline());
  }

  /**
   * Whether the candidate's conditions may depend on the group, whose writes cannot be read yet.
   */
  static boolean mustWaitFor(Pending group, Pending candidate) {
    if (candidate.guard.expectations().isEmpty()) {
      return false;
    }
    Set<Long> expected =
        candidate.guard.expectations().stream()
            .map(each -> StoredKeyHash.of(each.keyspace().number(), each.key()))
            .collect(Collectors.toSet());
    for (Pending member = group; member != null; member = member.next) {
      for (BatchReader write = new BatchReader(member.batch); write.next(); ) {
        if (write.kind() == ValueType.DELETE_RANGE
            || expected.contains(
                StoredKeyHash.of(member.batch, write.keyFrom(), write.keyLength()))) {
          return true;
        }
      }
    }
    return false;
  }
}
