package dev.varve.db;

import dev.varve.api.Compression;
import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import dev.varve.compaction.TargetSizes;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a store is opened with.
 *
 * @param filter null to keep the one that the store remembers
 * @param compression likewise
 * @param memtableBytes the largest that a memtable may be; the sizes of tables and levels follow
 *     from it
 * @param memtableIsFixed whether it keeps that size however many stores share the budget
 * @param jmxName the name to publish statistics under, if any
 */
public record Options(
    Durability durability,
    @Nullable FilterPolicy filter,
    @Nullable Compression compression,
    long memtableBytes,
    boolean memtableIsFixed,
    MemoryBudget memory,
    FileAccess fileAccess,
    boolean rowCache,
    boolean manualCompaction,
    boolean readOnly,
    boolean mustExist,
    Duration lockTimeout,
    @Nullable Consumer<Event> listener,
    @Nullable String jmxName) {
  public TargetSizes sizes() {
    return new TargetSizes(memtableBytes);
  }

  boolean compactsByItself() {
    return !manualCompaction && !readOnly;
  }
}
