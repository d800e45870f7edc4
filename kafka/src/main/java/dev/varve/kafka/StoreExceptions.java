package dev.varve.kafka;

import dev.varve.error.VarveException;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Turns Varve's exceptions into those that Kafka Streams and its users expect of a store. */
final class StoreExceptions {
  private StoreExceptions() {}

  static RuntimeException forKafka(String store, RuntimeException failure) {
    String message = "Store " + store + ": " + failure.getMessage();
    if (failure instanceof IllegalStateException) {
      // The store is closed, as after a rebalance. Callers retry a query on this exception.
      return new InvalidStateStoreException(message, failure);
    } else if (failure instanceof VarveException || failure instanceof IllegalArgumentException) {
      // Kafka's metered store uses this message as a format string, so % must be escaped.
      return new ProcessorStateException(message.replace("%", "%%"), failure);
    }
    return failure;
  }
}
