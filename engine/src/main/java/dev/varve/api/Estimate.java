package dev.varve.api;

/**
 * A rough size. A key that was overwritten or has expired counts for each version that compaction
 * has not yet removed, and the grain is a block of about 1 KiB in each table.
 *
 * @param keys the number of keys
 * @param bytes their size in tables, compressed, and in memtables
 */
public record Estimate(long keys, long bytes) {}
