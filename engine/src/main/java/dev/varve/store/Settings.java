package dev.varve.store;

import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a store is opened with, defaults filled in.
 *
 * @param fileAccess how tables are read
 * @param jmxName the name to publish statistics under, if any
 */
public record Settings(
    Durability durability,
    FilterPolicy filter,
    long memtableBytes,
    MemoryPool memory,
    FileAccess fileAccess,
    boolean manualCompaction,
    boolean readOnly,
    Duration lockTimeout,
    @Nullable Consumer<Event> listener,
    @Nullable String jmxName) {

  boolean compactsByItself() {
    return !manualCompaction && !readOnly;
  }

  /** How large the active memtable may now be. */
  long memtableLimit() {
    return Math.min(memtableBytes, memory.share());
  }
}
