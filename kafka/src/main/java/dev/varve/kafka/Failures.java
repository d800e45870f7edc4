package dev.varve.kafka;

import dev.varve.error.VarveException;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Turns Varve's exceptions into those that Kafka Streams and its users expect of a store. */
final class Failures {
  private Failures() {}

  static RuntimeException forKafka(String store, RuntimeException failure) {
    String message = "Store " + store + ": " + failure.getMessage();
    if (failure instanceof IllegalStateException) {
      // It is closed. A query that raced a rebalance is retried on this one.
      return new InvalidStateStoreException(message, failure);
    } else if (failure instanceof VarveException || failure instanceof IllegalArgumentException) {
      // The layer above formats the message of this one with the key.
      return new ProcessorStateException(message.replace("%", "%%"), failure);
    }
    return failure;
  }
}
