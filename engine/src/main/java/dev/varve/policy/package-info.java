/**
 * Decides what to compact. It is pure: it sees the sizes and the key ranges of tables and opens no
 * file, so the same code runs in a store and in the simulator. Start at {@link
 * dev.varve.policy.CompactionPicker}.
 */
@NullMarked
package dev.varve.policy;

import org.jspecify.annotations.NullMarked;
