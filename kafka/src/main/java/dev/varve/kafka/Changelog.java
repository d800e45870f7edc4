package dev.varve.kafka;

import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;

/** Whether the running topology gives a store a topic that Kafka can restore it from. */
enum Changelog {
  /** The store of a task, with logging enabled. */
  TASK,
  /** A global store, which is restored from its source topic. */
  GLOBAL,
  /** Logging is disabled, so the store holds the only copy of its data. */
  NONE,
  /** The context is not Kafka's own, as in a unit test with a mock. */
  UNKNOWN;

  /**
   * Kafka's public API does not tell, so this asks the internal context, as Kafka's own stores do.
   * Stored offsets would be a poor guide: a store has none before its first commit, and still has
   * them after the application turns logging off.
   */
  static Changelog of(StateStoreContext context, String store) {
    if (!(context instanceof InternalProcessorContext<?, ?> internal)) {
      return UNKNOWN;
    } else if (internal.changelogFor(store) == null) {
      return NONE;
    }
    // The global task has the partition -1.
    return context.taskId().partition() < 0 ? GLOBAL : TASK;
  }
}
