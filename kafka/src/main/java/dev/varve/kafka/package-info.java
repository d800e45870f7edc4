/**
 * Varve as the key-value state store of Kafka Streams. Start at {@link
 * dev.varve.kafka.VarveStores}.
 */
@NullMarked
package dev.varve.kafka;

import org.jspecify.annotations.NullMarked;
