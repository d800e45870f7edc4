/**
 * Varve as a state backend of Apache Flink. Set {@code state.backend.type} to {@link
 * dev.varve.flink.VarveStateBackendFactory}.
 *
 * <p>Each keyed operator's subtask has one store, with a keyspace for each state and each queue of
 * timers. Keys and values have the bytes of Flink's canonical savepoints, and a key starts with its
 * key group, so a subtask's share of the state is one range of each keyspace. The store has no log:
 * after a failure, Flink restores a checkpoint and replays its input.
 */
@NullMarked
package dev.varve.flink;

import org.jspecify.annotations.NullMarked;
