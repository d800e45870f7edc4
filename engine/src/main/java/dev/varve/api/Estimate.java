package dev.varve.api;

/**
 * A rough size. Each live key counts once. The bytes include the overwritten and expired versions
 * that compaction has not yet removed, and their grain is a block of about 1 KiB in each table.
 *
 * @param keys the number of keys
 * @param bytes their size in tables, compressed, and in memtables
 */
public record Estimate(long keys, long bytes) {}
