package dev.varve.flink;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.Keyspace;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.InternalPriorityQueueTestBase;
import org.apache.flink.runtime.state.heap.KeyGroupPartitionedPriorityQueue;
import org.junit.jupiter.api.AfterEach;

/**
 * Flink's own tests of a priority queue, with a cache so small that it is refilled all the time.
 */
class QueueSuiteTest extends InternalPriorityQueueTestBase {
  private final Varve db = Varve.builder().durability(Durability.UNLOGGED).openInMemory();

  @AfterEach
  void close() {
    db.close();
  }

  @Override
  protected InternalPriorityQueue<TestElement> newPriorityQueue(int capacity) {
    KeyGroups groups = new KeyGroups(KEY_GROUP_RANGE, KEY_GROUP_RANGE.getNumberOfKeyGroups());
    Keyspace keyspace = db.keyspace("queue " + db.keyspaces().size());
    return new KeyGroupPartitionedPriorityQueue<TestElement, KeyGroupQueue<TestElement>>(
        KEY_EXTRACTOR_FUNCTION,
        TEST_ELEMENT_PRIORITY_COMPARATOR,
        (group, total, keys, order) ->
            new KeyGroupQueue<>(keyspace, groups.prefix(group), TestElementSerializer.INSTANCE, 8),
        groups.range(),
        groups.total());
  }

  @Override
  protected boolean testSetSemanticsAgainstDuplicateElements() {
    return true;
  }
}
